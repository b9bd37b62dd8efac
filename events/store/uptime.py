"""When players could reach the service. API processes keep a pulse in Redis, and a gap in it is an outage."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import orjson
import structlog
from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis, Word, write_if
from eonlog.events.redis.redis_keys import Space

log = structlog.get_logger()

_UPTIME = Space("workers").key("uptime")
"""Hash: `seen_at`, the last beat; `outages`, as JSON; how many `changes` there were, and how many are `announced`;
and when all processes will have `settled` on the newest."""

_BEAT_EVERY_SECONDS = 0.5
_SILENT_AFTER_MS = 1500
_SETTLED_AFTER_MS = 2000
"""Until then, a process that has not yet seen the clock go back may still schedule work by the old time."""
_MOST_OUTAGES = 32
"""So many of the newest are kept, and so many of the longest."""


@dataclass(frozen=True, slots=True)
class Pulse:
    seen_at: int | None = None
    """None where no process keeps a pulse, and so nothing is known of outages."""
    past: tuple[tuple[int, int], ...] = ()
    changes: int = 0
    """Outages that ended, and times that the clock was set back."""
    announced: int = 0
    settled_at: int = 0

    def has_news(self, now: int) -> bool:
        return self.changes != self.announced and now >= self.settled_at

    def is_silent(self, now: int) -> bool:
        """It may be the start of an outage."""
        return self.seen_at is not None and now - self.seen_at > _SILENT_AFTER_MS


class Uptime:
    def __init__(self, redis: Redis, now: Callable[[], int], set_clock: Callable[[], None], shortest_ms: int) -> None:
        """`set_clock` makes `now` agree with Redis at once. A gap of `shortest_ms` or less is no outage."""
        self._redis = redis
        self._now = now
        self._set_clock = set_clock
        self._shortest_ms = shortest_ms
        self._read = Pulse(), float("-inf")

    def look(self) -> Pulse:
        stored = self._redis.hgetall(_UPTIME)
        self._set_clock()  # Afterwards, so that the clock is never from before a jump that the pulse shows.
        pulse = Pulse(
            int(stored[b"seen_at"]) if b"seen_at" in stored else None,
            tuple((start, until) for start, until in orjson.loads(stored.get(b"outages", b"[]"))),
            int(stored.get(b"changes", 0)),
            int(stored.get(b"announced", 0)),
            int(stored.get(b"settled", 0)),
        )
        self._read = pulse, self._now()
        return pulse

    def pulse(self, at_most_ms_old: int) -> Pulse:
        pulse, read_at = self._read
        return pulse if abs(self._now() - read_at) <= at_most_ms_old else self.look()

    def outages(self, pulse: Pulse, now: int) -> list[tuple[int, int]]:
        """Up to now, oldest first, with one that has not ended."""
        spans = pulse.past if pulse.seen_at is None else (*pulse.past, (pulse.seen_at, now))
        return [(start, min(until, now)) for start, until in spans if min(until, now) - start > self._shortest_ms]

    def expect_beats(self) -> None:
        """For workers. A store that has had no pulse, such as a restored one, is then away until the first beat."""
        self._redis.hsetnx(_UPTIME, "seen_at", 0)

    def beat(self) -> None:
        """It is a write, so it also stops while the store can only be read."""
        before = self.look()
        now, seen_at = self._now(), before.seen_at or 0
        after = replace(before, seen_at=now)
        fields: list[Word] = ["seen_at", now]
        if has_changed := abs(now - seen_at) > self._shortest_ms:
            outages = _worth_keeping(self.outages(replace(before, seen_at=seen_at), now))
            after = replace(after, past=outages, changes=before.changes + 1)
            fields += "outages", orjson.dumps(outages), "changes", after.changes
            fields += "settled", now + _SETTLED_AFTER_MS if now < seen_at else 0
        expected: Word = "" if before.seen_at is None else seen_at
        if write_if(self._redis, _UPTIME, "seen_at", expected, [("HSET", _UPTIME, *fields)]):
            self._read = after, now
            if has_changed and seen_at:
                log.warning("outage_ended" if now > seen_at else "clock_set_back", seconds=abs(now - seen_at) / 1000)

    def keep_beating(self) -> None:
        """For a process that serves players."""
        self._try_to_beat()
        threading.Thread(target=self._beat_for_ever, name="pulse", daemon=True).start()

    def mark_announced(self, changes: int) -> None:
        self._redis.hset(_UPTIME, "announced", changes)

    def _beat_for_ever(self) -> None:
        while True:
            time.sleep(_BEAT_EVERY_SECONDS)
            self._try_to_beat()

    def _try_to_beat(self) -> None:
        with suppress(RedisError, OSError):
            self.beat()


def last_pulse(redis: Redis) -> int:
    return int(redis.hget(_UPTIME, "seen_at") or 0)


def _worth_keeping(outages: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    longest = sorted(outages, key=lambda span: span[0] - span[1])[:_MOST_OUTAGES]
    return tuple(sorted({*longest, *outages[-_MOST_OUTAGES:]}))
