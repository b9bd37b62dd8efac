"""Titles, and players' reasons for cancelling. They are in no log, so that they can be erased with their author."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from eonlog.events.redis.connection import Command, Redis, write_all, write_if
from eonlog.events.redis.redis_keys import TABLES
from eonlog.parallel import in_batches
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import ACCOUNTS_VERSION

TITLES = TABLES["titles"]
"""Hash: each title, by the match or tournament that was given it.

A match's log names that match in its term `title_of`.
"""


def reason_key(match_id: str) -> str:
    """The key under which a creator's reason for cancelling is kept, as if it were a title."""
    return f"{match_id} cancelled"


def _removal_key(key: str) -> str:
    """The key under which an operator's `reason` for removing a title is kept for good, with its time `at`."""
    return f"{key} removed"


class Titles:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def keep(self, match_id: str, title: str) -> None:
        """Store a title. Do so before creating the match, so nobody sees it without one. A retry changes nothing."""
        write_if(self._redis, TITLES, _removal_key(match_id), "", [("HSETNX", TITLES, match_id, title)])

    def of(self, match_ids: Iterable[str | None]) -> dict[str | None, str]:
        wanted = list(set(filter(None, match_ids)))
        found = self._redis.hmget(TITLES, wanted) if wanted else []
        return {match_id: title.decode() for match_id, title in zip(wanted, found, strict=True) if title}

    def shown(self, keys: Iterable[str | None]) -> dict[str | None, dict[str, Any]]:
        """For each key, the fields of a reply: `title`, and `title_removed` if an operator has removed it."""
        wanted = set(keys)
        found = self.of(field for key in wanted if key for field in (key, _removal_key(key)))
        shown: dict[str | None, dict[str, Any]] = {key: {"title": found.get(key)} for key in wanted}
        for key in filter(None, wanted):
            if row := found.get(_removal_key(key)):
                grounds = orjson.loads(row)
                shown[key] = {"title": None, "title_removed": grounds | {"at": timestamp(grounds["at"])}}
        return shown

    def fits(self, key: str | None, title: str | None) -> bool:
        """Whether a request that is sent again may be the one that gave this title."""
        shown = self.shown([key])[key]
        return "title_removed" in shown or shown["title"] == (title or None)

    def is_removed(self, key: str) -> bool:
        return bool(self._redis.hexists(TITLES, _removal_key(key)))

    def remove(self, key: str, grounds: dict[str, Any], along_with: Sequence[Command] = ()) -> None:
        """Remove a title for good. Nothing is written if an `EXPECT` in `along_with` fails."""
        removal: list[Command] = [("HDEL", TITLES, key), ("HSETNX", TITLES, _removal_key(key), orjson.dumps(grounds))]
        write_all(self._redis, [*removal, ("SET", ACCOUNTS_VERSION, secrets.token_hex(8)), *along_with])

    def erase(self, match_ids: Iterable[str]) -> None:
        for some in in_batches(match_ids, 1000):
            if gone := [*filter(None, self.of(some))]:
                write_all(self._redis, [("HDEL", TITLES, *gone)])
