"""Those who write to one backup take turns. Two at once do no harm, but a long copy would lose to every quick cut."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import Space
from eonlog.service.admin.backups.files import Backup

CUT = "cut"
CUT_EVERY_SECONDS = 3.0
"""A turn lasts this long too, so another worker takes over from a killed one within the 10 s that are promised."""


class Turn:
    def __init__(self, redis: Redis, backup: Backup, job: str) -> None:
        self._redis = redis
        self._key = Space("workers").key("backup", job, sha256(backup.name.encode()).hexdigest()[:16])

    def take_if_free(self, seconds: float) -> bool:
        if self._redis.set(self._key, 1, px=round(1000 * seconds), nx=True):
            return True
        # Cap the expiry: after Redis's clock is set back, a turn would otherwise last until the clock had caught up.
        self._redis.pexpire(self._key, round(1000 * seconds), lt=True)
        return False

    def take(self, seconds: float) -> None:
        with suppress(RedisError):
            self._redis.set(self._key, 1, px=round(1000 * seconds))

    @contextmanager
    def kept(self, seconds: float) -> Iterator[None]:
        """Keep renewing the turn for as long as the work lasts."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(seconds * 2 / 3):
                self.take(seconds)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()
