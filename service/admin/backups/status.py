"""How the backups are doing, as those who make them last said. It is kept in Redis, so that every process knows."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from redis.exceptions import ResponseError

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import Space
from eonlog.logs import without_secrets

_AUTOMATIC, _BY_HAND = (Space("workers").key("backup", kind) for kind in ("automatic", "by-hand"))
"""Hashes of JSON: the `target`, `since` when it has been that, the last `success`, and a `failure` since then."""
_PRUNING = Space("workers").key("backup", "pruning-error")

# A storage URL's password may hold slashes, and its query a signature.
_URL_SECRETS = re.compile(r"(?<=://)\S+(?=@)|(?<=\S\?)[^\s=]+=\S+")


@dataclass(frozen=True)
class BackupStatus:
    redis: Redis
    now: Callable[[], int]

    def began(self, target: str) -> None:
        """A worker will keep a backup there."""
        self._note(_AUTOMATIC, target)

    def succeeded(self, target: str, at: int, *, automatic: bool, faults: int) -> None:
        """The backup holds all up to `at`, but for `faults` logs that are damaged or left out."""
        success = {"target": _shown(target), "at": at, "faults": faults}
        self._note(_AUTOMATIC if automatic else _BY_HAND, target, success=success, failure=None)

    def failed(self, target: str, cause: str, *, automatic: bool) -> None:
        self._note(_AUTOMATIC if automatic else _BY_HAND, target, failure=_blanked(cause))

    def pruning_failed(self, cause: str | None) -> None:
        """None says that it has worked again."""
        with suppress(ResponseError):
            if cause is None:
                self.redis.delete(_PRUNING)
            else:
                self.redis.set(_PRUNING, _blanked(cause))

    def has_succeeded(self, target: str) -> bool:
        """Whether the workers' last backup was made there."""
        return bool(self._read(_AUTOMATIC).get("success", {}).get("target") == _shown(target))

    def _read(self, key: str) -> dict[str, Any]:
        return {name.decode(): orjson.loads(value) for name, value in self.redis.hgetall(key).items()}

    def _note(self, key: str, target: str, **fields: Any) -> None:
        if self._read(key).get("target") != _shown(target):
            fields = {"target": _shown(target), "since": self.now(), "failure": None} | fields
        with suppress(ResponseError):  # A store that is too full to take the note needs its backup all the more.
            if fields:
                self.redis.hset(key, mapping={name: orjson.dumps(value) for name, value in fields.items()})


def _shown(target: str) -> str:
    """The same for every way to spell a folder, and after a password has changed."""
    path = target.removeprefix("file://").removeprefix("local://")
    return _blanked(target).rstrip("/") if "://" in path else str(Path(path).expanduser().absolute())


def _blanked(text: str) -> str:
    return without_secrets(_URL_SECRETS.sub("***", text))
