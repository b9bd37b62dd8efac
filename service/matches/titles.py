"""Titles, and players' reasons for cancelling. They are in no log, so that they can be erased with their author."""

from collections.abc import Iterable

from eonlog.events.redis.connection import Redis, write_all
from eonlog.events.redis.redis_keys import TABLES
from eonlog.parallel import in_batches

TITLES = TABLES["titles"]
"""Hash: by the match that was given the title. A log names that match in its term `title_of`."""


def reason_key(match_id: str) -> str:
    """Under which its creator's reason for cancelling is kept, as if it were a title."""
    return f"{match_id} cancelled"


class Titles:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def keep(self, match_id: str, title: str) -> None:
        """Before the match is created, so that nobody sees it without its title. The first one stays."""
        write_all(self._redis, [("HSETNX", TITLES, match_id, title)])

    def of(self, match_ids: Iterable[str | None]) -> dict[str | None, str]:
        wanted = list(set(filter(None, match_ids)))
        found = self._redis.hmget(TITLES, wanted) if wanted else []
        return {match_id: title.decode() for match_id, title in zip(wanted, found, strict=True) if title}

    def erase(self, match_ids: Iterable[str]) -> None:
        for some in in_batches(match_ids, 1000):
            if gone := [*filter(None, self.of(some))]:
                write_all(self._redis, [("HDEL", TITLES, *gone)])
