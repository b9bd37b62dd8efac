"""The subscription that wakes a process's streams and long polls. A wake-up carries no state, and may be lost."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context
from typing import Any

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.subscribing import listen
from eonlog.service.accounts.records import Accounts
from eonlog.service.live.watcher import Watcher

_CHANNELS = (redis_keys.APPENDS_CHANNEL, redis_keys.ACCOUNTS_CHANNEL)
_ACCOUNTS_CHANNEL = redis_keys.ACCOUNTS_CHANNEL.encode()


class Listener:
    """Hears of appends and revocations, and wakes the watchers of each. It is used only on the event loop."""

    def __init__(self, redis: Redis, accounts: Accounts) -> None:
        self._redis = redis
        self._accounts = accounts
        self._watchers: dict[str, set[Watcher]] = {}
        self._listening: asyncio.Task[Any] | None = None
        self._following: asyncio.Task[Any] | None = None
        self.closing = False

    def follow_ended_tokens(self) -> None:
        """Subscribe to revocations alone, so that a process with no stream also refuses an ended token at once."""
        following = listen(self._redis, [redis_keys.ACCOUNTS_CHANNEL], lambda *_: self._accounts.distrust())
        self._following = asyncio.create_task(following, context=Context())

    @contextmanager
    def watch(self, topic: str, account_id: str | None = None) -> Iterator[Watcher]:
        """A watcher of `topic`: a stream's name, or a player's id for all their matches.

        The account's revocations wake it too.
        """
        task, loop = self._listening, asyncio.get_running_loop()
        if not self.closing and (task is None or task.done() or task.get_loop() is not loop):  # As after a fork.
            listening = listen(self._redis, _CHANNELS, self._hear, self._wake_all)
            self._listening = loop.create_task(listening, context=Context())
        watcher = Watcher()
        topics = [topic, *([_revocations_of(account_id)] if account_id else [])]
        for each in topics:
            self._watchers.setdefault(each, set()).add(watcher)
        try:
            yield watcher
        finally:
            watcher.close()
            for each in topics:
                self._watchers[each].discard(watcher)
                if not self._watchers[each]:
                    del self._watchers[each]

    async def close(self) -> None:
        """End every stream and long poll; their clients resume elsewhere."""
        self.closing = True
        self._wake_all()
        for task in filter(None, (self._listening, self._following)):
            task.cancel()

    def _hear(self, channel: bytes, data: bytes) -> None:
        if channel == _ACCOUNTS_CHANNEL:
            self._accounts.distrust()
            for watcher in self._watchers.get(_revocations_of(data.decode(errors="replace")), ()):
                watcher.wake()
            return
        stream, _, rest = data.decode(errors="replace").partition(" ")
        seq, *players = rest.split(" ")
        for topic in (stream, *players) if seq.isdecimal() else ():
            for watcher in self._watchers.get(topic, ()):
                watcher.tell(stream, int(seq))

    def _wake_all(self) -> None:
        for watchers in self._watchers.values():
            for watcher in watchers:
                watcher.wake()


def _revocations_of(account_id: str) -> str:
    return f"revoked {account_id}"
