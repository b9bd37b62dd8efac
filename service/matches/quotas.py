"""How many unfinished matches an account may have created, counted in Redis so that it holds across processes."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from redis.exceptions import RedisClusterException, RedisError

from eonlog.events.redis.connection import Redis, Script
from eonlog.projections.match_index import MatchIndex
from eonlog.referee.match import Status
from eonlog.service.limits import UNFINISHED_MATCHES, RateLimited, scaled
from eonlog.service.limits.allowances import LIMITS

_RESERVE = Script(__file__, "reserve")

_UNSETTLED_FOR_MS = 600_000
"""A place that is this old belongs to a process that died, and is given back."""
_KEPT_FOR_MS = 60 * 24 * 3600 * 1000
_PRUNE_EVERY = 50
_RETRY_SECONDS = 10


def _created_by(account: str) -> str:
    """Sorted set: the account's matches that may be unfinished, by when they were created."""
    return LIMITS.key("created", account)


class MatchQuota:
    def __init__(self, redis: Redis, now: Callable[[], int], index: MatchIndex, factor: float | None) -> None:
        self._redis = redis
        self._now = now
        self._index = index
        self._most = scaled(UNFINISHED_MATCHES, factor) if factor else None

    @contextmanager
    def place_for(self, account: str, match_id: str) -> Iterator[None]:
        """Holds a place while the match is created. The match keeps it, unless creating it fails."""
        if self._most is None:
            yield
            return
        place, was_created = self.reserve(account), False
        try:
            yield
            was_created = True
        finally:
            with suppress(RedisError, RedisClusterException):  # The match stands, and the place comes back by itself.
                pipeline = self._redis.pipeline(transaction=False)
                if was_created:
                    pipeline.zadd(_created_by(account), {match_id: self._now()})
                pipeline.zrem(_created_by(account), place).execute()

    def reserve(self, account: str) -> str:
        place = f"place_{secrets.token_hex(8)}"
        count = self._try_to_reserve(account, place)
        if count % _PRUNE_EVERY == 0:
            self._prune(account)
        if not (count or self._try_to_reserve(account, place)):
            detail = f"You have created {self._most} matches that are unfinished. Finish or cancel one."
            raise RateLimited("matches", detail, _RETRY_SECONDS)
        return place

    def give_back(self, account: str, match_id: str) -> None:
        """At once, where it would otherwise wait for the match index."""
        if self._most is not None:
            with suppress(RedisError, RedisClusterException):
                self._redis.zrem(_created_by(account), match_id)

    def _try_to_reserve(self, account: str, place: str) -> int:
        """How many places the account then holds, or 0 if there was no room."""
        return int(_RESERVE(self._redis, [_created_by(account)], (place, self._now(), self._most or 0, _KEPT_FOR_MS)))

    def _prune(self, account: str) -> None:
        key, stale = _created_by(account), self._now() - _UNSETTLED_FOR_MS
        held = {name.decode(): at for name, at in self._redis.zrange(key, 0, -1, withscores=True)}
        over = [
            name
            for name, summary in zip(held, self._index.summaries(list(held)), strict=True)
            if (summary["status"] == Status.FINISHED if summary else name.startswith("place_") and held[name] < stale)
        ]
        if over:
            self._redis.zrem(key, *over)
