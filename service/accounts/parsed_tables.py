"""Saves reading and parsing a whole table again for every page and search of it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis

Parsed = TypeVar("Parsed")


class ParsedTable(Generic[Parsed]):
    """What `read` makes of one of `redis_keys.TABLES`. It is read again once any process has changed a record.

    Every write to a table leaves a note for the backup, so the newest note says whether there has been one.
    """

    def __init__(self, redis: Redis, table: str, read: Callable[[], Parsed]) -> None:
        self._redis = redis
        self._changes = redis_keys.changes(table)
        self._read = read
        self._kept: tuple[Any, Parsed] | None = None

    def current(self) -> Parsed:
        """It is shared: do not change it."""
        newest, kept = self._redis.xrevrange(self._changes, count=1), self._kept
        if not (newest and kept and kept[0] == newest):
            kept = self._kept = newest, self._read()
        return kept[1]
