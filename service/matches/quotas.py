"""How many matches an account may create and leave unfinished, counted in Redis so that it holds across processes."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from redis.exceptions import RedisError

from eonlog.events.redis.connection import Script
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.store.streams import Store
from eonlog.loop import in_thread, try_on_loop
from eonlog.projections.match_index import MatchIndex
from eonlog.referee.match import Status
from eonlog.service.limits import (
    MATCHES_BY_ACCOUNT,
    MATCHES_BY_ADDRESS,
    UNFINISHED_MATCHES,
    RateLimited,
    caller_address,
    is_local,
)
from eonlog.service.limits.allowances import LIMITS, Allowances

T = TypeVar("T")

_RESERVE = Script(__file__, "reserve")

_UNSETTLED_FOR_MS = 600_000
"""A reservation that is this old and has no match belongs to a process that died, and is given back."""
_KEPT_FOR_MS = 60 * 24 * 3600 * 1000
_PRUNE_EVERY = 50
_RETRY_SECONDS = 10


def _created_by(account: str) -> str:
    """Sorted set: the account's matches that may be unfinished, by when they were created."""
    return LIMITS.key("created", account)


class MatchQuota:
    def __init__(self, store: Store, now: Callable[[], int], index: MatchIndex, allowances: Allowances) -> None:
        self._store = store
        self._redis = store.redis
        self._now = now
        self._index = index
        self._allowances = allowances

    async def within(self, account: str, match_id: str, create: Callable[[], Awaitable[T]]) -> T:
        """Reserve room in the account's quota, and then create the match. If that fails, the room is given back."""
        await self.reserve(account, match_id)
        try:
            if not is_local.get() and self._allowances.factor:
                await in_thread(self._count_creation, account)
            return await create()
        except Exception:
            await in_thread(self.give_back, account, match_id)
            raise

    async def reserve(self, account: str, match_id: str) -> None:
        if (factor := self._allowances.factor) is None:
            return
        most = UNFINISHED_MATCHES.for_caller(factor)
        count = await self._try_to_reserve(account, match_id, most)
        if count % _PRUNE_EVERY == 0:
            await in_thread(self._prune, account)
        if not (count or (await self._try_to_reserve(account, match_id, most))):
            detail = f"You have created {most} matches that are unfinished. Finish or cancel one."
            raise RateLimited("matches", detail, _RETRY_SECONDS)

    def give_back(self, account: str, match_id: str) -> None:
        """Free a match's room in the quota now, without waiting for the match index to show that it has finished."""
        if self._allowances.factor is not None:
            with suppress(RedisError):
                self._redis.zrem(_created_by(account), match_id)

    def _count_creation(self, account: str) -> None:
        """Limit the rate of creations too: a cancelled match leaves the quota, but stays in the store for good."""
        self._allowances.take("creations", account, MATCHES_BY_ACCOUNT, "You have created too many matches.")
        detail = "Your address has created too many matches."
        self._allowances.take("creations", caller_address.get(), MATCHES_BY_ADDRESS, detail)

    async def _try_to_reserve(self, account: str, match_id: str, most: int) -> int:
        """How many reservations the account then holds, or 0 if there was no room."""
        words = match_id, (await try_on_loop(self._now)), most, _KEPT_FOR_MS
        return int(await self._store.batcher.run(_RESERVE, [_created_by(account)], words))

    def _prune(self, account: str) -> None:
        key, stale = _created_by(account), self._now() - _UNSETTLED_FOR_MS
        held = {name.decode(): at for name, at in self._redis.zrange(key, 0, -1, withscores=True)}
        over = [
            name
            for name, summary in zip(held, self._index.summaries(list(held)), strict=True)
            if (summary["status"] == Status.FINISHED if summary else held[name] < stale and self._is_unused(name))
        ]
        if over:
            self._redis.zrem(key, *over)

    def _is_unused(self, place: str) -> bool:
        return not (is_match(place) and self._store.head(place).seq)
