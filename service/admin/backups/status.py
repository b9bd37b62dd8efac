"""How the backups are doing, as those who make them last said. It is kept in Redis, so that every process knows."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import orjson
from redis.exceptions import ResponseError

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store.places import Place
from eonlog.logs import without_secrets

_AUTOMATIC, _BY_HAND = (Space("workers").key("backup", kind) for kind in ("automatic", "by-hand"))
"""Hashes of JSON: the `target`, `since` when it has been that, the last `success`, and a `failure` since then."""
_PRUNING = Space("workers").key("backup", "pruning-error")

# A storage URL's password may hold slashes, and its query a signature.
_URL_SECRETS = re.compile(r"(?<=://)\S+(?=@)|(?<=\S\?)[^\s=]+=\S+")

_AUTOMATIC_LATE_SECONDS = 60
_FIRST_COPY_LATE_SECONDS = 3600
_BY_HAND_LATE_SECONDS = 26 * 3600
"""A daily job has two hours to spare."""
_ADVICE = "Start the workers with --backup-to and a folder or a URL."


class State(StrEnum):
    NONE = "none"
    FIRST_COPY = "first_copy"
    CURRENT = "current"
    LATE = "late"


@dataclass(frozen=True)
class BackupReport:
    state: State
    automatic: bool = False
    target: str | None = None
    at: int | None = None
    age_seconds: float | None = None
    faults: int = 0
    error: str | None = None
    pruning_error: str | None = None

    @property
    def summary(self) -> str:
        if self.state is State.NONE:
            return f"No backup is set up, so a lost disk loses everything. {_ADVICE}"
        if self.state is State.FIRST_COPY:
            return f"The first copy to {self.target} is not finished."
        if self.age_seconds is None:
            return f"No backup to {self.target} has succeeded."
        how = "" if self.automatic else ", made by hand,"
        late = "late: it is " if self.state is State.LATE else ""
        return f"The backup at {self.target}{how} is {late}{_span(self.age_seconds)} old."

    @property
    def problems(self) -> list[str]:
        """What needs attention, in sentences, for `eonlog doctor` and the operations page."""
        found = [
            self.state in (State.NONE, State.LATE) and self.summary,
            self.error and f"The last try to back up failed: {self.error.rstrip('.')}.",
            self.faults and f"Logs that are damaged in the backup, or left out: {self.faults}. See `eonlog damaged`.",
            self.pruning_error and f"What is too old stays in the backup: {self.pruning_error.rstrip('.')}.",
        ]
        return [each for each in found if isinstance(each, str) and each]

    @property
    def figures(self) -> dict[str, float]:
        """Numbers for the metrics. Anyone can read those, so they have neither the target nor a cause."""
        return {
            "set_up": self.state is not State.NONE,
            "age_seconds": math.inf if self.age_seconds is None else self.age_seconds,
            "late": self.state is State.LATE,
            "failing": bool(self.error or self.pruning_error),
            "faults": self.faults,
        }


@dataclass(frozen=True)
class BackupStatus:
    redis: Redis
    now: Callable[[], int]

    def began(self, target: str) -> None:
        """Note that a worker will keep a backup at this target."""
        self._note(_AUTOMATIC, target)

    def switched_off(self) -> None:
        """Note that a worker has started with no target. Any other that still has one notes it again within seconds."""
        with suppress(ResponseError):
            self.redis.hdel(_AUTOMATIC, "target")

    def succeeded(self, target: str, at: int, *, automatic: bool, faults: int) -> None:
        """The backup holds all up to `at`, but for `faults` logs that are damaged or left out."""
        success = {"target": shown(target), "at": at, "faults": faults}
        self._note(_AUTOMATIC if automatic else _BY_HAND, target, success=success, failure=None)

    def failed(self, target: str, cause: str, *, automatic: bool) -> None:
        self._note(_AUTOMATIC if automatic else _BY_HAND, target, failure=_blanked(cause))

    def pruning_failed(self, cause: str | None) -> None:
        """Note why pruning failed, or with None that it has worked again."""
        with suppress(ResponseError):
            if cause is None:
                self.redis.delete(_PRUNING)
            else:
                self.redis.set(_PRUNING, _blanked(cause))

    def has_succeeded(self, target: str) -> bool:
        """Whether the workers' last backup was made there."""
        return bool(self._read(_AUTOMATIC).get("success", {}).get("target") == shown(target))

    def report(self) -> BackupReport:
        """The state of the workers' backup if they keep one, or else of the last that was made by hand."""
        automatic = "target" in (noted := self._read(_AUTOMATIC))
        if not automatic and not (noted := self._read(_BY_HAND)):
            return BackupReport(State.NONE)
        target, success, error, now = noted["target"], noted.get("success"), noted["failure"], self.now()
        pruning_error = (self.redis.get(_PRUNING) or b"").decode() or None
        if not success or (automatic and success["target"] != target):
            patience = _AUTOMATIC_LATE_SECONDS if error else _FIRST_COPY_LATE_SECONDS
            state = State.FIRST_COPY if automatic and now - noted["since"] <= patience * 1000 else State.LATE
            return BackupReport(state, automatic, target, error=error)
        age = max(0, now - success["at"]) / 1000
        state = State.LATE if age > (_AUTOMATIC_LATE_SECONDS if automatic else _BY_HAND_LATE_SECONDS) else State.CURRENT
        return BackupReport(state, automatic, **success, age_seconds=age, error=error, pruning_error=pruning_error)

    def _read(self, key: str) -> dict[str, Any]:
        return {name.decode(): orjson.loads(value) for name, value in self.redis.hgetall(key).items()}

    def _note(self, key: str, target: str, **fields: Any) -> None:
        if self._read(key).get("target") != shown(target):
            fields = {"target": shown(target), "since": self.now(), "failure": None} | fields
        with suppress(ResponseError):  # A store that is too full to take the note needs its backup all the more.
            if fields:
                self.redis.hset(key, mapping={name: orjson.dumps(value) for name, value in fields.items()})


def shown(target: str) -> str:
    """A target as it is shown and compared: the same however a folder is spelled, and with no password."""
    location = Place(target, "backup").location
    return _blanked(location).rstrip("/") if "://" in location else location


def _blanked(text: str) -> str:
    return without_secrets(_URL_SECRETS.sub("***", text))


def _span(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
