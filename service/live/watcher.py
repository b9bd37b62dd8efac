"""One stream's or long poll's place to sleep until there is news."""

import asyncio
import math
import time
from typing import TypeAlias

from eonlog.loop import settle

News: TypeAlias = dict[str, int]
"""The newest `seq` that was heard of, for each stream."""


class Watcher:
    __slots__ = ("_alarm", "_alarm_at", "_asleep", "_news", "_wake_at")

    def __init__(self) -> None:
        self._news: News | None = {}
        self._asleep: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        """The timer stays set from one wait to the next, since news ends nearly all of them, and timers are costly."""
        self._alarm_at = self._wake_at = math.inf

    def tell(self, stream: str, seq: int) -> None:
        if self._news is not None:
            self._news[stream] = max(seq, self._news.get(stream, 0))
        if self._asleep:
            settle(self._asleep)

    def wake(self) -> None:
        """Wake the waiter to ask the store, since news may have been lost."""
        self._news = None
        if self._asleep:
            settle(self._asleep)

    async def wait(self, seconds: float) -> News | None:
        """What was heard since the last wait. None if something may have been missed: then ask the store."""
        if self._news == {}:
            self._asleep, self._wake_at = asyncio.Future(), time.monotonic() + seconds
            if self._wake_at < self._alarm_at:
                self._set_alarm()
            await self._asleep
        news, self._news = self._news, {}
        return news

    def close(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm, self._alarm_at = None, math.inf

    def _set_alarm(self) -> None:
        self.close()
        self._alarm_at = self._wake_at
        self._alarm = asyncio.get_running_loop().call_later(self._wake_at - time.monotonic(), self._ring)

    def _ring(self) -> None:
        if self._wake_at > self._alarm_at:
            self._set_alarm()
        elif self._asleep:
            self.close()
            settle(self._asleep)
