"""The time according to Redis, so that all hosts agree on when a deadline has passed."""

import time

from eonlog.events.redis.connection import Redis

_MEASURE_EVERY_SECONDS = 1.0


class RedisClock:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._offset = 0.0
        self._measure_at = float("-inf")

    def __call__(self) -> int:
        """Milliseconds since 1970. It errs behind Redis by part of a round trip, so that no timeout is early."""
        if time.monotonic() >= self._measure_at:
            self.measure()
        return int((time.monotonic() + self._offset) * 1000)

    def measure(self) -> None:
        asked_at = time.monotonic()
        seconds, microseconds = self._redis.time()
        told, answered_at = seconds + microseconds / 1e6, time.monotonic()
        # A slow answer is imprecise. Keep the old offset if it fits the answer, so that the clock is not set back.
        if not told - answered_at <= self._offset <= told - asked_at:
            self._offset = told - answered_at
        self._measure_at = answered_at + _MEASURE_EVERY_SECONDS
