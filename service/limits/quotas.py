"""Sign-ups, webhook calls and unfinished matches, counted in Redis so that they hold across processes."""

import secrets

from eonlog.events.redis.connection import Script
from eonlog.events.redis.redis_keys import LIMITS
from eonlog.referee.match import Status
from eonlog.service import limits
from eonlog.service.ids import id_from
from eonlog.service.limits import Rate, RateLimited, scaled
from eonlog.service.wiring import Service

_TAKE = Script(__file__, "bucket")
_RESERVE = Script(__file__, "reserve")

_UNSETTLED_FOR_MS = 600_000
"""A place that is this old belongs to a process that died, and is given back."""
_KEPT_FOR_MS = 60 * 24 * 3600 * 1000
_PRUNE_EVERY = 50
_RETRY_SECONDS = 10


def _bucket(limit: str, holder: str) -> str:
    """String: when this allowance will be whole again. It expires then."""
    return LIMITS.key(limit, holder)


def _created_by(account: str) -> str:
    """Sorted set: the account's matches that may be unfinished, by when they were created."""
    return LIMITS.key("created", account)


class Quotas:
    def __init__(self, service: Service, factor: float) -> None:
        self._service = service
        self._sign_ups = limits.SIGN_UPS.times(factor)
        self._webhook_calls = limits.WEBHOOK_CALLS.times(factor)
        self._most_matches = scaled(limits.UNFINISHED_MATCHES, factor)

    def count_sign_up(self, address: str) -> None:
        self._take("sign_ups", address, self._sign_ups, "Your address has signed up too many players.")

    def count_webhook_call(self, account: str) -> None:
        self._take("webhooks", account, self._webhook_calls, "You have set or tested your webhook too often.")

    def reserve_match(self, account: str, idempotency_key: str | None) -> str | None:
        """A place for one more match, to be settled. None if the request repeats one that has its place."""
        if idempotency_key and self._service.store.read(id_from("m", f"{account}\n{idempotency_key}"), 10**9):
            return None
        place = f"place_{secrets.token_hex(8)}"
        count = self._reserve(account, place)
        if count % _PRUNE_EVERY == 0:
            self._prune(account)
        if not (count or self._reserve(account, place)):
            detail = f"You have created {self._most_matches} matches that are unfinished. Finish or cancel one."
            raise RateLimited("matches", detail, _RETRY_SECONDS)
        return place

    def settle(self, account: str, place: str, match_id: str | None) -> None:
        """Give the place to the match that was created, or back if none was."""
        pipeline = self._service.redis.pipeline(transaction=False)
        if match_id:
            pipeline.zadd(_created_by(account), {match_id: self._service.now()})
        pipeline.zrem(_created_by(account), place).execute()

    def _take(self, limit: str, holder: str, rate: Rate, detail: str) -> None:
        cost = max(1, round(1000 / rate.per_second))
        arguments = self._service.now(), cost, cost * (rate.burst - 1)
        if wait := _TAKE(self._service.redis, [_bucket(limit, holder)], arguments):
            raise RateLimited(limit, detail, wait / 1000)

    def _reserve(self, account: str, place: str) -> int:
        """How many places the account then holds, or 0 if there was no room."""
        arguments = place, self._service.now(), self._most_matches, _KEPT_FOR_MS
        return int(_RESERVE(self._service.redis, [_created_by(account)], arguments))

    def _prune(self, account: str) -> None:
        redis, key, stale = self._service.redis, _created_by(account), self._service.now() - _UNSETTLED_FOR_MS
        held = {name.decode(): at for name, at in redis.zrange(key, 0, -1, withscores=True)}
        over = [
            name
            for name, summary in zip(held, self._service.lobby.summaries(list(held)), strict=True)
            if (summary["status"] == Status.FINISHED if summary else name.startswith("place_") and held[name] < stale)
        ]
        if over:
            redis.zrem(key, *over)
