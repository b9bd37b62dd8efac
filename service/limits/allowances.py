"""How often something may be done, counted in Redis so that it holds across processes."""

from collections.abc import Callable
from dataclasses import dataclass

from eonlog.events.redis.connection import Redis, Script
from eonlog.events.redis.redis_keys import Space
from eonlog.service.limits import Rate, RateLimited, is_local

LIMITS = Space("limits")

_TAKE = Script(__file__, "bucket")


@dataclass(frozen=True)
class Allowances:
    redis: Redis
    now: Callable[[], int]
    factor: float | None
    """None if the limits are off."""

    def take(self, limit: str, holder: str, rate: Rate, detail: str) -> None:
        """Count one use, or raise `RateLimited`.

        The Redis key holds the time when the allowance is full again, and expires then.
        """
        if self.factor is None:
            return
        rate = rate.times(self.factor, is_local.get())
        cost = max(1, round(1000 / rate.per_second))
        if wait := _TAKE(self.redis, [LIMITS.key(limit, holder)], (self.now(), cost, cost * (rate.burst - 1))):
            raise RateLimited(limit, detail, wait / 1000)
