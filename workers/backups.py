"""Keeps the backup of `--backup-to` up to date."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import structlog
from redis.exceptions import OutOfMemoryError, RedisError

from eonlog.events.signing.keyring import KeyringError
from eonlog.logs import fault
from eonlog.service.admin.backups.cuts import DamagedBackup
from eonlog.service.admin.backups.files import Backup
from eonlog.service.admin.backups.pruning import prune
from eonlog.service.admin.backups.rows import BadBackup
from eonlog.service.admin.backups.turns import CUT, CUT_EVERY_SECONDS, Turn
from eonlog.service.wiring import Service

log = structlog.get_logger()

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
        self._is_damaged = False
        self._prune_every = CUT_EVERY_SECONDS
        self._causes: dict[str, str | None] = {}

    def keep_cutting(self) -> NoReturn:
        os.nice(_NICENESS)  # On Linux it is this thread's alone.
        with suppress(RedisError):
            self._status.began(self._location)
        self._take_turns(CUT, self.cut, lambda: CUT_EVERY_SECONDS)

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
        newest = self._service.backup_maker.update(
            self._backup,
            days=self._service.settings.backup_days,
            whole=self._is_damaged,
            try_faults_again=tries_faults,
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
        turn = Turn(self._service.redis, self._backup, job)
        while True:
            began, pause = time.monotonic(), _LOOK_EVERY_SECONDS
            with suppress(RedisError):
                if _is_ours(turn, every()):
                    with turn.kept(every()):
                        work()
                    pause = max(0, began + every() + 0.05 - time.monotonic())  # Until just after the turn.
            time.sleep(pause)


def _is_ours(turn: Turn, seconds: float) -> bool:
    try:
        return turn.take_if_free(seconds)
    except OutOfMemoryError:  # A store that is full needs its backup all the more.
        return True
