"""One subscription a process, which wakes its streams and long polls. A wake-up carries no state, and may be lost."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis.exceptions import RedisError

from eonlog.events import redis_keys
from eonlog.service.core import Service

_PING_EVERY_SECONDS = 2.0


class Watcher:
    def __init__(self) -> None:
        self._asleep = threading.Lock()  # Released to wake it: a fifth of the cost of an Event.
        self._asleep.acquire()
        self._news: dict[str, int] = {}
        self.missed_news = False
        """Set when wake-ups may have been lost, so that the store must be asked."""

    def tell(self, match_id: str, seq: int) -> None:
        self._news[match_id] = seq
        self._rouse()

    def wake(self) -> None:
        self.missed_news = True
        self._rouse()

    def wait(self, seconds: float) -> dict[str, int]:
        """The newest `seq` heard of for each match since the last wait."""
        self._asleep.acquire(timeout=seconds)
        news = {}
        while self._news:
            match_id, seq = self._news.popitem()
            news[match_id] = seq
        return news

    def _rouse(self) -> None:
        if self._asleep.locked():
            with suppress(RuntimeError):  # Another thread has just done it.
                self._asleep.release()


class Listener:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._watchers: dict[str, set[Watcher]] = {}
        self._changing = threading.Lock()
        self._thread: threading.Thread | None = None
        self.closing = False

    @contextmanager
    def watch(self, topic: str, account_id: str | None = None) -> Iterator[Watcher]:
        """`topic` is a match's id, or a player's for all their matches. The account's revocations wake it too."""
        watcher = Watcher()
        topics = [topic, *([_revocations_of(account_id)] if account_id else [])]
        with self._changing:
            for each in topics:
                self._watchers.setdefault(each, set()).add(watcher)
            if self._thread is None:
                self._thread = threading.Thread(target=self._listen, name="listener", daemon=True)
                self._thread.start()
        try:
            yield watcher
        finally:
            with self._changing:
                for each in topics:
                    self._watchers[each].discard(watcher)
                    if not self._watchers[each]:
                        del self._watchers[each]

    def close(self) -> None:
        """End every stream and long poll; their clients resume elsewhere."""
        self.closing = True
        self._wake_all()

    def _listen(self) -> None:
        while not self.closing:
            with suppress(RedisError, OSError), self._service.redis.pubsub() as subscription:
                subscription.subscribe(redis_keys.APPENDS_CHANNEL, redis_keys.ACCOUNTS_CHANNEL)
                silences = 0
                while not self.closing and silences < 3:  # A server that answers no ping is gone.
                    if message := subscription.get_message(timeout=_PING_EVERY_SECONDS):
                        silences = 0
                        self._hear(message["type"], message["channel"], message["data"])
                    else:
                        silences += 1
                        subscription.ping()
            time.sleep(0.2)

    def _hear(self, kind: str, channel: bytes, data: bytes) -> None:
        if kind == "subscribe":
            self._wake_all()
        elif kind == "message" and channel.decode() == redis_keys.ACCOUNTS_CHANNEL:
            self._service.accounts.distrust()
            for watcher in self._watching(_revocations_of(data.decode())):
                watcher.wake()
        elif kind == "message":
            match_id, seq, *players = data.decode().split(" ")
            for topic in (match_id, *players):
                for watcher in self._watching(topic):
                    watcher.tell(match_id, int(seq))

    def _watching(self, topic: str) -> list[Watcher]:
        return list(self._watchers.get(topic, ()))

    def _wake_all(self) -> None:
        for topic in list(self._watchers):
            for watcher in self._watching(topic):
                watcher.wake()


def _revocations_of(account_id: str) -> str:
    return f"revoked {account_id}"
