"""Deliveries that wait. Each player has a queue of their own, so that one's backlog is never in another's way."""

from dataclasses import dataclass, replace

import msgspec

from eonlog.events.redis.connection import Command, Redis, Script
from eonlog.events.redis.redis_keys import Space
from eonlog.service.webhooks.messages import Delivery

TURN_SPACE = Space("webhooks")
ENDING_SPACE = Space("webhook-endings")
NOTICE_SPACE = Space("notices")
"""A projection's position is saved with its output, so each has a space, and an outbox in it."""

MOST_WAITING = 1000
LEASE_MS = 30_000

_TAKE = Script(__file__, "take_delivery")


@dataclass(frozen=True)
class Taken:
    delivery: Delivery
    stored: bytes


@dataclass(frozen=True)
class Outbox:
    redis: Redis
    space: Space

    @property
    def _players(self) -> str:
        """Sorted set: players, by when their next delivery is due."""
        return self.space.key("players")

    def _queue(self, player: str) -> str:
        """Sorted set: a player's deliveries, by when each is due."""
        return self.space.key("queue", player)

    def adding(self, delivery: Delivery, due: int) -> list[Command]:
        """Commands that queue a delivery. In a full queue, the one that is due last is dropped."""
        queue = self._queue(delivery.player)
        return [
            ("ZADD", queue, due, msgspec.json.encode(delivery)),
            ("ZREMRANGEBYRANK", queue, MOST_WAITING, -1),
            ("ZADD", self._players, "LT", due, delivery.player),
        ]

    def add(self, delivery: Delivery, due: int) -> None:
        for command in self.adding(delivery, due):
            self.redis.execute_command(*command)

    def players_due(self, now: int, most: int) -> list[str]:
        return [player.decode() for player in self.redis.zrangebyscore(self._players, "-inf", now, 0, most)]

    def take(self, player: str, now: int) -> Taken | None:
        stored = _TAKE(self.redis, [self._players, self._queue(player)], [player, now, now + LEASE_MS])
        return Taken(msgspec.json.decode(stored, type=Delivery), stored) if stored else None

    def settle(self, taken: Taken, again_at: int | None = None) -> None:
        """End an attempt, with a retry at `again_at` if given.

        The retry is queued first, so a crash repeats and never loses.
        """
        if again_at is not None:
            self.add(replace(taken.delivery, attempts=taken.delivery.attempts + 1), again_at)
        self.redis.zrem(self._queue(taken.delivery.player), taken.stored)

    def give_back(self, taken: Taken) -> None:
        """Put a delivery back at the front of its queue, without counting the attempt."""
        self.redis.zadd(self._queue(taken.delivery.player), {taken.stored: 0}, xx=True)
        self.redis.zadd(self._players, {taken.delivery.player: 0}, lt=True)

    def put_off(self, player: str, until: int) -> None:
        """No worker looks at the player's queue before then, unless a delivery is added."""
        self.redis.zadd(self._players, {player: until}, xx=True, gt=True)

    def bring_forward(self, now: int) -> None:
        """Make due, in their order, the first attempts that were queued before the clock was set back."""
        for player in self.redis.zrange(self._players, 0, -1):
            queue = self._queue(player.decode())
            later = self.redis.zrangebyscore(queue, now + LEASE_MS, "+inf")
            if untried := [each for each in later if not msgspec.json.decode(each, type=Delivery).attempts]:
                self.redis.zadd(queue, {each: now + rank for rank, each in enumerate(untried)}, xx=True)
                self.redis.zadd(self._players, {player: now}, lt=True)

    def waiting(self, player: str) -> int:
        return int(self.redis.zcard(self._queue(player)))

    def clear(self, player: str) -> None:
        self.redis.delete(self._queue(player))


def outboxes(redis: Redis) -> list[Outbox]:
    return [Outbox(redis, space) for space in (TURN_SPACE, ENDING_SPACE, NOTICE_SPACE)]
