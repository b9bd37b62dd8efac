"""The time according to Redis, so that all hosts agree on when a deadline has passed."""

import time

from eonlog.events.redis.connection import Redis

_MEASURE_EVERY_SECONDS = 10.0


class RedisClock:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._offset = 0.0
        self._measure_at = float("-inf")

    def __call__(self) -> int:
        """Milliseconds since 1970. It errs behind Redis by part of a round trip, so that no timeout is early."""
        if time.monotonic() >= self._measure_at:
            seconds, microseconds = self._redis.time()
            self._offset = seconds + microseconds / 1e6 - time.monotonic()
            self._measure_at = time.monotonic() + _MEASURE_EVERY_SECONDS
        return int((time.monotonic() + self._offset) * 1000)
