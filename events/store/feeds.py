"""The partitions' feeds, and how a read model follows one: it saves its position together with its output."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from redis.exceptions import OutOfMemoryError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis, write_if

CHANGES = "changes"
"""A match's summary, each time its status or seats change."""
TURNS = "turns"
"""`{"match", "game", "seq", "prompts": [{"player", "seat", "id", "deadline"}]}`, when players are newly waited for."""

_BATCH = 200


@dataclass(frozen=True)
class Batch:
    partition: int
    after: str
    """The follower's position, which is empty at first."""
    last: str
    entries: list[dict[str, Any]]


@dataclass(frozen=True)
class Follower:
    """Reads a feed for the read model in `space`. Several may run at once: each batch is committed once."""

    redis: Redis
    feed: str
    space: redis_keys.Space

    def positions(self, *, confirmed: bool = False) -> list[str]:
        """Ask for `confirmed` ones before dropping what they have passed: a failover cannot set those back."""
        saved = self.redis.execute_command("HMGET", self.space.positions, *redis_keys.PARTITIONS, confirmed=confirmed)
        return [position.decode() if position else "" for position in saved]

    def unread(self, most: int = _BATCH) -> list[Batch]:
        positions = self.positions()
        pipeline = self.redis.pipeline(transaction=False)
        for partition, position in enumerate(positions):
            pipeline.xrange(redis_keys.feed(partition, self.feed), f"({position}" if position else "-", "+", most)
        return [
            Batch(partition, positions[partition], found[-1][0].decode(), [orjson.loads(e[b"entry"]) for _, e in found])
            for partition, found in enumerate(pipeline.execute())
            if found
        ]

    def is_behind(self) -> bool:
        return bool(self.unread(1))

    def commit(self, batch: Batch, output: Iterable[Command]) -> bool:
        """False, with nothing written, if another follower has passed this batch."""
        move = ("HSET", self.space.positions, batch.partition, batch.last)
        return write_if(self.redis, self.space.positions, batch.partition, batch.after, [*output, move])

    def follow(self, fold: Callable[[list[dict[str, Any]]], Iterable[Command]]) -> bool:
        """Fold one batch of each partition. True if there may be more."""
        return self.follow_batches(lambda batch: fold(batch.entries))

    def follow_batches(self, fold: Callable[[Batch], Iterable[Command]]) -> bool:
        batches = self.unread()
        try:
            committed = [self.commit(batch, fold(batch)) for batch in batches]
        except OutOfMemoryError:  # The read model lags until there is room, and can still be read.
            return False
        return not all(committed) or any(len(batch.entries) == _BATCH for batch in batches)


def order_of(position: str) -> tuple[int, int]:
    time, _, number = (position or "0-0").partition("-")
    return int(time), int(number)


def newest_position(redis: Redis, feed: str, partition: int) -> str:
    """Empty if every follower has passed all that the feed ever had."""
    newest = redis.xrevrange(redis_keys.feed(partition, feed), count=1)
    return str(newest[0][0].decode()) if newest else ""


def trim(redis: Redis, feed: str, followers: Sequence[Follower]) -> None:
    """Drop the entries that all of a feed's followers have passed."""
    positions = [follower.positions(confirmed=True) for follower in followers]
    pipeline = redis.pipeline(transaction=False)
    for partition in redis_keys.PARTITIONS:
        key, reached = redis_keys.feed(partition, feed), [each[partition] for each in positions]
        if not reached:
            pipeline.xtrim(key, maxlen=0, approximate=False)
        elif all(reached):
            time, number = min(map(order_of, reached))
            pipeline.xtrim(key, minid=f"{time}-{number + 1}", approximate=False)
    pipeline.execute()
