"""Keeps the backup of `--backup-to` up to date. Twins take turns, and two at once would only waste their work."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import NoReturn

import structlog
from redis.exceptions import OutOfMemoryError, RedisError

from eonlog.events.redis.redis_keys import Space
from eonlog.events.signing.keyring import KeyringError
from eonlog.logs import fault
from eonlog.service.admin.backups.cuts import DamagedBackup
from eonlog.service.admin.backups.files import Backup
from eonlog.service.admin.backups.pruning import prune
from eonlog.service.admin.backups.rows import BadBackup
from eonlog.service.wiring import Service

log = structlog.get_logger()

CUT_EVERY_SECONDS = 3.0
"""A turn lasts as long, so a twin takes over from a worker that is killed within the 10 s that are promised."""
_NICENESS = 5
"""On top of its process's. On a busy machine it then still gets a tenth of a core, which is more than it needs."""
_LOOK_EVERY_SECONDS = 0.5
_SELDOM_SECONDS = 600.0
_EXPECTED = (BadBackup, RedisError, KeyringError, OSError)


class BackupKeeper:
    def __init__(self, service: Service, location: str) -> None:
        self._service = service
        self._status = service.backup_status
        self._location = location
        self._backup = Backup(location, service.keyring)
        self._faults_tried_at = float("-inf")
        self._renewed_at = 0.0
        self._is_damaged = False
        self._prune_every = CUT_EVERY_SECONDS
        self._causes: dict[str, str | None] = {}

    def keep_cutting(self) -> NoReturn:
        os.nice(_NICENESS)  # On Linux it is this thread's alone.
        with suppress(RedisError):
            self._status.began(self._location)
        self._take_turns("cut", self.cut, lambda: CUT_EVERY_SECONDS)

    def keep_pruning(self) -> NoReturn:
        self._take_turns("prune", self.prune, lambda: self._prune_every)

    def cut(self) -> None:
        if cause := self._attempt("backup_failed", self._update):
            self._status.failed(self._location, cause, automatic=True)

    def prune(self) -> None:
        self._status.pruning_failed(self._attempt("pruning_failed", self._prune))

    def _prune(self) -> None:
        try:
            prune(self._backup, self._service.now())
        except DamagedBackup:
            self._is_damaged = True
            raise

    def _update(self) -> None:
        if self._status.has_succeeded(self._location) and self._backup.manifest() is None:
            raise BadBackup(
                f"The backup at {self._backup.name} is gone. Mount its disk again, or begin a new one there with "
                "`eonlog backup`."
            )
        if tries_faults := time.monotonic() - self._faults_tried_at > _SELDOM_SECONDS:
            self._faults_tried_at = time.monotonic()
        self._renewed_at = time.monotonic()
        newest = self._service.backup_maker.update(
            self._backup,
            days=self._service.settings.backup_days,
            whole=self._is_damaged,
            try_faults_again=tries_faults,
            advance=self._renew,
        )
        self._is_damaged &= not newest.whole
        self._prune_every = min(max(newest.slack_ms / 2000, CUT_EVERY_SECONDS), 3 * _SELDOM_SECONDS)
        faults = len(newest.left_out) + len(newest.damaged)
        self._status.succeeded(self._location, newest.at, automatic=True, faults=faults)

    def _attempt(self, event: str, work: Callable[[], None]) -> str | None:
        """Gives the cause if it fails, which is logged once. No fault of a backup may stop the other workers."""
        cause, details = None, {}
        try:
            work()
        except _EXPECTED as error:
            cause = str(error)
        except Exception as error:
            cause, details = f"It raised {type(error).__name__}.", fault(error)
        if cause and cause != self._causes.get(event):
            log.error(event, cause=cause, **details)
        self._causes[event] = cause
        return cause

    def _take_turns(self, job: str, work: Callable[[], None], every: Callable[[], float]) -> NoReturn:
        while True:
            with suppress(RedisError):
                began = time.monotonic()
                if self._hold(job, every(), nx=True):
                    work()
                    time.sleep(max(0, began + every() + 0.05 - time.monotonic()))  # Until just after the turn.
                    continue
                # Once Redis's clock is set back, a turn would last until it had caught up.
                self._service.redis.pexpire(self._turn(job), round(1000 * every()), lt=True)
            time.sleep(_LOOK_EVERY_SECONDS)

    def _renew(self) -> None:
        """During a long copy."""
        if time.monotonic() - self._renewed_at > 2:
            self._renewed_at = time.monotonic()
            self._hold("cut", CUT_EVERY_SECONDS)

    def _hold(self, job: str, seconds: float, nx: bool = False) -> bool:
        try:
            return bool(self._service.redis.set(self._turn(job), 1, px=round(seconds * 1000), nx=nx))
        except OutOfMemoryError:  # A store that is full needs its backup all the more.
            time.sleep(seconds if nx else 0)
            return True

    def _turn(self, job: str) -> str:
        return Space("workers").key("backup", job, sha256(self._backup.name.encode()).hexdigest()[:16])
