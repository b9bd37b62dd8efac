"""When each match next needs a worker. The append writes this, so an event's work is as durable as the event.

Each lane (kind of worker) has a sorted set of matches. A match's score there, its place, is the time at which it is
due. Work that is due now gets a negative place, so it sorts before every deadline and waits for no clock.

The negative places are split into ranges, called lines, each in order of arrival. The moves of bots that play alone go
into the line of the account that created their match, and those lines take turns. All else goes into the people's line.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import orjson

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis, Script, write_if

CLOCK_LANE = "clock"
BOTS_LANE = "bots"
EXPERTS_LANE = "experts"
"""No append schedules this lane. The bots' lane hands matches over to it, so that an action costs no more for it."""
MATCH_LANES = (CLOCK_LANE, BOTS_LANE, EXPERTS_LANE)

_CLAIM = Script(__file__, "claim")
_FIRST_BACKOFF_MS = 1000
_LONGEST_BACKOFF_MS = 300_000
_LINE = 2**42
"""The width of a line: more than any time in ms before the year 2109. Every place is still exact in a double."""
_SHARED_LINES = 2039
_END_OF_PEOPLES_LINE = -_SHARED_LINES * _LINE - 1
_MS_BETWEEN_VISITS = 32
"""The gap between a partition's matches that are brought forward, so that what is really due is not kept waiting."""


def at_once(since: int, account: str | None = None) -> int:
    """The place of work that is due now: in the people's line, or in the one (perhaps shared) for an account's bots."""
    line = _SHARED_LINES if account is None else crc32(account.encode()) % _SHARED_LINES
    return since % _LINE - (line + 1) * _LINE


@dataclass(frozen=True)
class Schedule:
    redis: Redis

    def next_due(
        self, lane: str, partitions: Iterable[int] = redis_keys.PARTITIONS, deadlines_only: bool = False
    ) -> list[int | None]:
        """For each partition, the lowest place of its matches, or None."""
        lowest = 0 if deadlines_only else "-inf"
        pipeline = self.redis.pipeline(transaction=False)
        for partition in partitions:
            pipeline.zrangebyscore(redis_keys.due(partition, lane), lowest, "+inf", 0, 1, withscores=True)
        return [int(first[0][1]) if first else None for first in pipeline.execute()]

    def claim(self, lane: str, partitions: Iterable[int], now: int, lease_end: int, most: int) -> list[str]:
        """Lease up to `most` due matches of each partition. Matches in the accounts' lines are left to `claim_turn`."""
        return self._claim(lane, partitions, lease_end, most, "-inf", _END_OF_PEOPLES_LINE, 0, now)

    def claim_turn(self, lane: str, after: int, lease_end: int) -> tuple[int, list[str]]:
        """Lease the first match of the next account's line after the place `after`, starting again after the last line.

        Gives the end of that line, for the next call, and the match.
        """
        for start in (max(after, _END_OF_PEOPLES_LINE), _END_OF_PEOPLES_LINE):
            pipeline = self.redis.pipeline(transaction=False)
            for partition in redis_keys.PARTITIONS:
                pipeline.zrangebyscore(redis_keys.due(partition, lane), start + 1, -1, 0, 1, withscores=True)
            if firsts := [(int(found[0][1]), at) for at, found in enumerate(pipeline.execute()) if found]:
                place, partition = min(firsts)
                return place - place % _LINE + _LINE - 1, self._claim(lane, [partition], lease_end, 1, place, place)
        return after, []

    def bring_forward(self, lane: str, now: int) -> None:
        """Make every match due soon, those with the nearest deadlines first."""
        for partition in redis_keys.PARTITIONS:
            key = redis_keys.due(partition, lane)
            if later := self.redis.zrangebyscore(key, now, "+inf"):
                places = {match: now + rank * _MS_BETWEEN_VISITS for rank, match in enumerate(later)}
                self.redis.zadd(key, places, xx=True, lt=True)

    def put_off(self, lane: str, match: str, head: Head, until: int | None, hold: bytes = b"") -> None:
        """Move a match to `until`, or off the schedule, after a job that found nothing to do.

        Nothing changes if the log has grown since, as that append has scheduled it. For a match that is on hold, `hold`
        is its entry in the hash of stuck matches.
        """
        partition = redis_keys.partition_of(match)
        due, stuck = redis_keys.due(partition, lane), redis_keys.stuck(partition)
        commands: list[Command] = [
            ("ZREM", due, match) if until is None else ("ZADD", due, until, match),
            ("HSET", stuck, match, hold) if hold else ("HDEL", stuck, match),
        ]
        write_if(self.redis, redis_keys.heads(partition), match, f"{head.seq}:{head.hash}", commands)

    def hand_to_experts(self, match: str, head: Head, place: int) -> None:
        """Move a match from the bots' lane to the experts', unless its log has grown.

        If it is due there earlier, that stays.
        """
        partition = redis_keys.partition_of(match)
        commands: list[Command] = [
            ("ZADD", redis_keys.due(partition, EXPERTS_LANE), "LT", place, match),
            ("ZREM", redis_keys.due(partition, BOTS_LANE), match),
            ("PUBLISH", redis_keys.wake_channel(EXPERTS_LANE), partition),
        ]
        write_if(self.redis, redis_keys.heads(partition), match, f"{head.seq}:{head.hash}", commands)

    def forget(self, lane: str, match: str) -> None:
        """Drop what is due for a match that does not exist."""
        partition = redis_keys.partition_of(match)
        write_if(self.redis, redis_keys.heads(partition), match, "", [("ZREM", redis_keys.due(partition, lane), match)])

    def back_off(self, lane: str, match: str, now: int, error: str) -> None:
        partition = redis_keys.partition_of(match)
        known = self.redis.hget(redis_keys.stuck(partition), match)
        before = orjson.loads(known) if known else {"failures": 0, "since": now}
        retry_at = now + min(_LONGEST_BACKOFF_MS, _FIRST_BACKOFF_MS << min(before["failures"], 16))
        entry = before | {"lane": lane, "error": error, "failures": before["failures"] + 1, "retry_at": retry_at}
        self.redis.hset(redis_keys.stuck(partition), match, orjson.dumps(entry))
        self.redis.zadd(redis_keys.due(partition, lane), {match: retry_at}, xx=True)

    def stuck(self) -> dict[str, dict[str, Any]]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.hgetall(redis_keys.stuck(partition))
        return {match.decode(): orjson.loads(entry) for found in pipeline.execute() for match, entry in found.items()}

    def longest_wait(self, lane: str, now: int) -> int:
        """For how many milliseconds the oldest unclaimed match has been due."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.zrangebyscore(redis_keys.due(partition, lane), "-inf", -1, withscores=True)
            pipeline.zrangebyscore(redis_keys.due(partition, lane), 0, now, 0, 1, withscores=True)
        return now - min([now, *(int(place) % _LINE for found in pipeline.execute() for _, place in found)])

    def backlog(self, lane: str, now: int) -> int:
        """How many matches are due, and not yet claimed."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.zcount(redis_keys.due(partition, lane), "-inf", now)
        return int(sum(pipeline.execute()))

    def _claim(self, lane: str, partitions: Iterable[int], lease_end: int, most: int, *ranges: int | str) -> list[str]:
        calls = [([redis_keys.due(partition, lane)], [lease_end, most, *ranges]) for partition in partitions]
        return [match.decode() for claimed in _CLAIM.for_each(self.redis, calls) for match in claimed]
