"""One subscription a process, which wakes its streams and long polls. A wake-up carries no state, and may be lost."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from redis.exceptions import RedisError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.service.accounts.records import Accounts
from eonlog.service.live.watcher import Watcher
from eonlog.service.matches.writer import Writer

_PING_EVERY_SECONDS = 2.0
_ACCOUNTS_CHANNEL = redis_keys.ACCOUNTS_CHANNEL.encode()


class Listener:
    def __init__(self, redis: Redis, accounts: Accounts, writer: Writer) -> None:
        self._redis = redis
        self._accounts = accounts
        self._writer = writer
        self._watchers: dict[str, set[Watcher]] = {}
        self._changing = threading.Lock()
        self._has_started = False
        self.closing = False

    @contextmanager
    def watch(self, topic: str, account_id: str | None = None) -> Iterator[Watcher]:
        """`topic` is a stream's name, or a player's id for all their matches. The account's revocations wake it too."""
        watcher = Watcher()
        topics = [topic, *([_revocations_of(account_id)] if account_id else [])]
        with self._changing:
            for each in topics:
                self._watchers.setdefault(each, set()).add(watcher)
            is_first, self._has_started = not self._has_started, True
        try:
            if is_first:
                threading.Thread(target=self._listen, name="listener", daemon=True).start()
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
            with suppress(RedisError, OSError), self._redis.pubsub(push_handler_func=list) as subscription:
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

    def _hear(self, kind: bytes, channel: bytes, data: bytes) -> None:
        if kind == b"subscribe":
            self._wake_all()
        elif channel == _ACCOUNTS_CHANNEL:
            self._accounts.distrust()
            for watcher in self._watching(_revocations_of(data.decode())):
                watcher.wake()
        else:
            stream, seq, *players = data.decode().split(" ")
            topics = [stream, *players]
            if not self._watchers.keys().isdisjoint(topics):
                self._writer.once_settled(stream, partial(self._tell, topics, stream, int(seq)))

    def _tell(self, topics: list[str], stream: str, seq: int) -> None:
        for topic in topics:
            for watcher in self._watching(topic):
                watcher.tell(stream, seq)

    def _watching(self, topic: str) -> list[Watcher]:
        return list(self._watchers.get(topic, ()))

    def _all_watchers(self) -> list[Watcher]:
        return [watcher for topic in list(self._watchers) for watcher in self._watching(topic)]

    def _wake_all(self) -> None:
        for watcher in self._all_watchers():
            watcher.wake()


def _revocations_of(account_id: str) -> str:
    return f"revoked {account_id}"
