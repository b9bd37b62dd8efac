"""One stream's or long poll's place to sleep until there is news."""

import asyncio
from typing import TypeAlias

from eonlog.loop import settle, until_settled

News: TypeAlias = dict[str, int]
"""The newest `seq` that was heard of, for each stream."""


class Watcher:
    __slots__ = ("_asleep", "_news")

    def __init__(self) -> None:
        self._news: News | None = {}
        self._asleep: asyncio.Future[None] | None = None

    def tell(self, stream: str, seq: int) -> None:
        if self._news is not None:
            self._news[stream] = max(seq, self._news.get(stream, 0))
        if self._asleep:
            settle(self._asleep)

    def wake(self) -> None:
        """For when news may have been lost."""
        self._news = None
        if self._asleep:
            settle(self._asleep)

    async def wait(self, seconds: float) -> News | None:
        """What was heard since the last wait. None if something may have been missed: then ask the store."""
        if self._news == {}:
            self._asleep = asyncio.get_running_loop().create_future()
            await until_settled(self._asleep, seconds)
        news, self._news = self._news, {}
        return news
