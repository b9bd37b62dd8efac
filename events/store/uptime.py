"""When players could reach the service. API processes write a beat to Redis, the pulse. A gap in it is an outage."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import orjson
import structlog
from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis, Word, confirm_everywhere, write_if
from eonlog.events.redis.redis_keys import Space

log = structlog.get_logger()

_UPTIME = Space("workers").key("uptime")
"""Hash: `seen_at`, the last beat; `outages`, as JSON; how many `changes` there were, and how many are `announced`;
when all processes will have `settled` on the newest; and whether a process has `stopped` since the last beat."""

_BEAT_EVERY_SECONDS = 0.5
_SILENT_AFTER_MS = 1500
_OUTAGE_AFTER_MS = 2000
"""A longer gap of unknown cause, such as a Redis that hangs, is an outage. A stop of the service always is one."""
_SETTLED_AFTER_MS = 2000
"""For this long after the clock is set back, a process that has not seen that may schedule work by the old time."""
_MOST_OUTAGES = 32
"""This many of the newest outages are kept, and this many of the longest."""


@dataclass(frozen=True, slots=True)
class Pulse:
    seen_at: int | None = None
    """The time of the last beat. None where no process keeps a pulse, and so nothing is known of outages."""
    past: tuple[tuple[int, int], ...] = ()
    changes: int = 0
    """How many outages have ended, plus how often the clock was set back."""
    announced: int = 0
    settled_at: int = 0
    has_stopped: bool = False

    def has_news(self, now: int) -> bool:
        return self.changes != self.announced and now >= self.settled_at

    def is_silent(self, now: int) -> bool:
        """Whether the pulse has stopped or is late, which may be the start of an outage."""
        return self.seen_at is not None and (self.has_stopped or now - self.seen_at > _SILENT_AFTER_MS)

    @property
    def longest_gap(self) -> int:
        """The longest gap in the pulse, in milliseconds, that is not an outage."""
        return 0 if self.has_stopped else _OUTAGE_AFTER_MS


class Uptime:
    def __init__(self, redis: Redis, now: Callable[[], int], set_clock: Callable[[], None]) -> None:
        """`set_clock` makes `now` agree with Redis at once."""
        self._redis = redis
        self._now = now
        self._set_clock = set_clock
        self._is_starting = False
        self._found_at_start: int | None = None
        self._stopping, self._beating = threading.Event(), threading.Lock()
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
            stored.get(b"stopped") == b"1",
        )
        self._read = pulse, self._now()
        return pulse

    def pulse(self, at_most_ms_old: int) -> Pulse:
        pulse, read_at = self._read
        return pulse if abs(self._now() - read_at) <= at_most_ms_old else self.look()

    def outages(self, pulse: Pulse, now: int) -> list[tuple[int, int]]:
        """The start and end of each outage, oldest first. One that has not ended is given up to `now`."""
        spans = [(start, min(until, now)) for start, until in pulse.past if start < now]
        if pulse.seen_at is not None and now - pulse.seen_at > pulse.longest_gap:
            spans.append((pulse.seen_at, now))
        return spans

    def is_away(self, at_most_ms_old: int) -> bool:
        """Whether players may be unable to play at this moment."""
        pulse = self.pulse(at_most_ms_old)
        return pulse.is_silent(self._now()) or (pulse.seen_at is not None and pulse.seen_at == self._found_at_start)

    def expect_beats(self) -> None:
        """As a worker starts: count the service as away until the next beat, since it may have just been killed."""
        self._redis.hsetnx(_UPTIME, "seen_at", 0)  # A restored store has had no beat.
        self._found_at_start = last_pulse(self._redis)

    def beat(self) -> None:
        """Record that the service is up. This is a write, so the pulse stops while the store can only be read."""
        confirm_everywhere(self._redis)  # First, since the primary keeps a write that no replica confirms.
        before = self.look()
        now, seen_at = self._now(), before.seen_at or 0
        if self._is_starting and now - seen_at > _BEAT_EVERY_SECONDS * 1000:  # So no other process is beating.
            before = replace(before, has_stopped=True)
        after = replace(before, seen_at=now, has_stopped=False)
        fields: list[Word] = ["seen_at", now, "stopped", 0]
        if has_changed := not -_OUTAGE_AFTER_MS <= now - seen_at <= before.longest_gap:
            outages = _worth_keeping(self.outages(replace(before, seen_at=seen_at), now))
            after = replace(after, past=outages, changes=before.changes + 1)
            fields += "outages", orjson.dumps(outages), "changes", after.changes
            fields += "settled", now + _SETTLED_AFTER_MS if now < seen_at else 0
        expected: Word = "" if before.seen_at is None else seen_at
        if write_if(self._redis, _UPTIME, "seen_at", expected, [("HSET", _UPTIME, *fields)]):
            self._read, self._is_starting = (after, now), False
            if has_changed and seen_at:
                log.warning("outage_ended" if now > seen_at else "clock_set_back", seconds=abs(now - seen_at) / 1000)

    def keep_beating(self) -> None:
        """Beat now, and from a thread until stopped. It is for a process that serves players."""
        self._is_starting = True
        self._try_to_beat()
        threading.Thread(target=self._beat_until_stopped, name="pulse", daemon=True).start()

    def stop_beating(self) -> None:
        """Nobody times out from now until the next beat, whichever process gives it."""
        self._stopping.set()
        with self._beating, suppress(RedisError, OSError):
            self._redis.hset(_UPTIME, "stopped", 1)

    def mark_announced(self, changes: int) -> None:
        self._redis.hset(_UPTIME, "announced", changes)

    def _beat_until_stopped(self) -> None:
        while not self._stopping.wait(_BEAT_EVERY_SECONDS):
            self._try_to_beat()

    def _try_to_beat(self) -> None:
        with self._beating, suppress(RedisError, OSError):
            if not self._stopping.is_set():
                self.beat()


def last_pulse(redis: Redis) -> int:
    return int(redis.hget(_UPTIME, "seen_at") or 0)


def _worth_keeping(outages: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    longest = sorted(outages, key=lambda span: span[0] - span[1])[:_MOST_OUTAGES]
    return tuple(sorted({*longest, *outages[-_MOST_OUTAGES:]}))
