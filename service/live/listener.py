"""One subscription a process, which wakes its streams and long polls. A wake-up carries no state, and may be lost."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import inf

from redis.exceptions import RedisError

from eonlog.events.locks import BriefLock
from eonlog.events.redis import redis_keys
from eonlog.service.wiring import Service

_PING_EVERY_SECONDS = 2.0
_TICK_SECONDS = 0.5
_ACCOUNTS_CHANNEL = redis_keys.ACCOUNTS_CHANNEL.encode()


class Watcher:
    def __init__(self) -> None:
        self._asleep = threading.Lock()  # Released to wake it: a fifth of the cost of an Event.
        self._asleep.acquire()
        self._news: dict[str, int] = {}
        self.missed_news = False
        """Set when wake-ups may have been lost, so that the store must be asked."""
        self.alarm = inf
        """By `time.monotonic`. The listener ends a `doze` soon after it."""

    def tell(self, match_id: str, seq: int) -> None:
        self._news[match_id] = max(seq, self._news.get(match_id, 0))
        self.rouse()

    def wake(self) -> None:
        self.missed_news = True
        self.rouse()

    def wait(self, seconds: float) -> dict[str, int]:
        """The newest `seq` heard of for each match since the last wait."""
        self._asleep.acquire(timeout=seconds)
        return self._take_news()

    def doze(self, until: float) -> dict[str, int]:
        """Like `wait`, but it may be a tick late, and so needs no timer of its own."""
        self.alarm = until
        self._asleep.acquire()
        return self._take_news()

    def _take_news(self) -> dict[str, int]:
        news = {}
        while self._news:
            match_id, seq = self._news.popitem()
            news[match_id] = seq
        return news

    def rouse(self) -> None:
        try:  # noqa: SIM105 - `suppress` would cost more than the release.
            self._asleep.release()
        except RuntimeError:  # It has been roused already.
            pass


class Listener:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._watchers: dict[str, set[Watcher]] = {}
        self._changing = BriefLock()
        self._has_started = False
        self.closing = False

    @contextmanager
    def watch(self, topic: str, account_id: str | None = None) -> Iterator[Watcher]:
        """`topic` is a match's id, or a player's for all their matches. The account's revocations wake it too."""
        watcher = Watcher()
        topics = [topic, *([_revocations_of(account_id)] if account_id else [])]
        with self._changing:
            for each in topics:
                self._watchers.setdefault(each, set()).add(watcher)
            is_first, self._has_started = not self._has_started, True
        try:
            if is_first:
                threading.Thread(target=self._listen, name="listener", daemon=True).start()
                threading.Thread(target=self._tick, name="ticker", daemon=True).start()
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
            # redis-py's own handler only logs each message, and `get_message` only counts and renames it.
            with suppress(RedisError, OSError), self._service.redis.pubsub(push_handler_func=list) as subscription:
                subscription.subscribe(redis_keys.APPENDS_CHANNEL, redis_keys.ACCOUNTS_CHANNEL)
                silences = 0
                while not self.closing and silences < 3:  # A server that answers no ping is gone.
                    if message := subscription.parse_response(block=False, timeout=_PING_EVERY_SECONDS):
                        silences = 0
                        if message[0] in (b"subscribe", b"message"):
                            self._hear(*message)
                    else:
                        silences += 1
                        subscription.ping()
            time.sleep(0.2)

    def _tick(self) -> None:
        while not self.closing:
            time.sleep(_TICK_SECONDS)
            now = time.monotonic()
            for watcher in self._all_watchers():
                if watcher.alarm <= now:
                    watcher.alarm = inf
                    watcher.rouse()

    def _hear(self, kind: bytes, channel: bytes, data: bytes) -> None:
        if kind == b"subscribe":
            self._wake_all()
        elif channel == _ACCOUNTS_CHANNEL:
            self._service.accounts.distrust()
            for watcher in self._watching(_revocations_of(data.decode())):
                watcher.wake()
        else:
            match_id, seq, *players = data.decode().split(" ")
            topics = [match_id, *players]
            if not self._watchers.keys().isdisjoint(topics):
                self._service.writer.once_settled(match_id, partial(self._tell, topics, match_id, int(seq)))

    def _tell(self, topics: list[str], match_id: str, seq: int) -> None:
        for topic in topics:
            for watcher in self._watching(topic):
                watcher.tell(match_id, seq)

    def _watching(self, topic: str) -> list[Watcher]:
        return list(self._watchers.get(topic, ()))

    def _all_watchers(self) -> list[Watcher]:
        return [watcher for topic in list(self._watchers) for watcher in self._watching(topic)]

    def _wake_all(self) -> None:
        for watcher in self._all_watchers():
            watcher.wake()


def _revocations_of(account_id: str) -> str:
    return f"revoked {account_id}"
