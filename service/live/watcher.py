"""One stream's or long poll's place to sleep until there is news."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from eonlog.steps import Steps

News: TypeAlias = dict[str, int]
"""The newest `seq` that was heard of, for each stream."""


class Watcher:
    """Any thread may tell or wake it."""

    __slots__ = ("_missed_news", "_news", "_ring")

    def __init__(self) -> None:
        self._news: News = {}
        self._missed_news = False
        self._ring: Callable[[], object] | None = None

    def tell(self, stream: str, seq: int) -> None:
        self._news[stream] = max(seq, self._news.get(stream, 0))
        self._rouse()

    def wake(self) -> None:
        """For when news may have been lost."""
        self._missed_news = True
        self._rouse()

    def wait(self, seconds: float) -> Steps[News | None]:
        """What was heard since the last wait. None if something may have been missed: then ask the store."""
        yield _Sleep(self, seconds)
        self._ring, news = None, {}
        while self._news:
            stream, seq = self._news.popitem()
            news[stream] = seq
        if self._missed_news:
            self._missed_news = False
            return None
        return news

    def ring_with(self, ring: Callable[[], object]) -> bool:
        """False if there is news already. The ring is set first, so that news which comes meanwhile is not lost."""
        self._ring = ring
        return not (self._news or self._missed_news)

    def _rouse(self) -> None:
        if ring := self._ring:
            with suppress(RuntimeError):  # Its loop has closed.
                ring()


@dataclass(slots=True)
class _Sleep:
    watcher: Watcher
    seconds: float

    def in_thread(self) -> None:
        rung = threading.Event()
        if self.watcher.ring_with(rung.set):
            rung.wait(self.seconds)

    async def on_loop(self) -> None:
        loop = asyncio.get_running_loop()
        rung = loop.create_future()
        if self.watcher.ring_with(partial(loop.call_soon_threadsafe, _settle, rung)):
            alarm = loop.call_later(self.seconds, _settle, rung)
            try:
                await rung
            finally:
                alarm.cancel()


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
