"""Each process counts in memory, and adds its counts to totals in Redis, which outlive it and span hosts."""

import atexit
import secrets
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis, Script, Word
from eonlog.events.redis.redis_keys import Space

Series: TypeAlias = tuple[str, ...]
"""A metric's name, then the values of its labels. None of them may be a caller's own text."""

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
BUCKET_NAMES = (*map(str, BUCKETS), "+Inf")
MICROSECONDS = "sum"

METRICS = Space("metrics")
_TOTALS = METRICS.key("totals")
"""Hash: each series, joined by tabs, to its count."""
_STREAMS = METRICS.key("streams")
"""Hash: each process that has streams, to `COUNT TIME`."""

_COUNT = Script(__file__, "count")
_FLUSH_EVERY_SECONDS = 0.5
_RESTATE_AFTER_MS = 5000
_SILENT_AFTER_MS = 15_000


class Metrics:
    def __init__(self, redis: Redis, now: Callable[[], int], *, flushes_itself: bool) -> None:
        self._redis = redis
        self._now = now
        self._counting = threading.Lock()
        self._counts: defaultdict[Series, int] = defaultdict(int)
        self._sent: dict[Series, int] = {}
        self._batch: list[Word] = []
        self._batches = 0
        self._flushing = threading.Lock()
        self._needs_thread = flushes_itself
        self._process = secrets.token_hex(8)
        self._streams_stated = (0, 0)
        self._streams = 0

    def count(self, series: Series, more: int = 1) -> None:
        with self._counting:
            self._counts[series] += more
            if self._needs_thread:
                self._start()

    def count_streams(self, more: int) -> None:
        with self._counting:
            self._streams += more

    def observe(self, name: str, label: str, seconds: float) -> None:
        self.count((name, label, MICROSECONDS), int(seconds * 1e6))
        self.count((name, label, BUCKET_NAMES[bisect_left(BUCKETS, seconds)]))

    def flush(self) -> None:
        with self._flushing:
            self._send_batch()  # First resend, unchanged, a batch that got no answer, so that Redis can tell a repeat.
            counts = self._counts.copy()
            for series, count in counts.items():
                if added := count - self._sent.get(series, 0):
                    self._batch += "\t".join(series), added
            self._sent = counts
            self._send_batch()
            self._state_streams()

    def _send_batch(self) -> None:
        if self._batch:
            _COUNT(self._redis, [_TOTALS, METRICS.key("batch", self._process)], [self._batches, *self._batch])
            self._batch, self._batches = [], self._batches + 1

    def _state_streams(self) -> None:
        streams, (stated, stated_at) = self._streams, self._streams_stated
        if streams or stated:
            now = self._now()
            if not streams:
                self._redis.hdel(_STREAMS, self._process)
            elif streams != stated or abs(now - stated_at) >= _RESTATE_AFTER_MS:
                self._redis.hset(_STREAMS, self._process, f"{streams} {now}")
            else:
                return
            self._streams_stated = streams, now

    def _start(self) -> None:
        """Start the thread that flushes. This is done at the first count, and so after any fork."""
        self._needs_thread = False
        self._process = secrets.token_hex(8)
        threading.Thread(target=self._keep_flushing, name="metrics", daemon=True).start()
        atexit.register(self.try_to_flush)

    def _keep_flushing(self) -> None:
        while True:
            time.sleep(_FLUSH_EVERY_SECONDS)
            self.try_to_flush()

    def try_to_flush(self) -> None:
        with suppress(RedisError, OSError):
            self.flush()


def totals(redis: Redis) -> dict[Series, int]:
    return {tuple(series.decode().split("\t")): int(count) for series, count in redis.hgetall(_TOTALS).items()}


def open_streams(redis: Redis, now: int) -> int:
    total = 0
    for process, stated in redis.hgetall(_STREAMS).items():
        count, at = map(int, stated.split())
        if abs(now - at) < _SILENT_AFTER_MS:
            total += count
        else:
            with suppress(RedisError):
                redis.hdel(_STREAMS, process)
    return total
