"""Long polls and streams of any kind. A route names the topic that it waits on, and says what to send."""

import math
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import NamedTuple, TypeAlias, TypeVar

from eonlog.loop import try_on_loop
from eonlog.service.live.listener import Listener
from eonlog.service.live.watcher import News
from eonlog.service.matches.access import Caller
from eonlog.service.matches.parts import joined

T = TypeVar("T")

COMMENT_EVERY_SECONDS = 10.0
_COMMENT = b": waiting\n\n"

Stream: TypeAlias = AsyncGenerator[bytes, None]


class Frames(NamedTuple):
    """What a stream has to send at one moment, which may be nothing."""

    data: bytes = b""
    has_more: bool = False
    is_last: bool = False


class Waiting:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    async def poll(
        self,
        topic: str,
        caller: Caller,
        seconds: float,
        look: Callable[[], Awaitable[T]],
        is_news: Callable[[T], bool],
        longest_wait: Callable[[], float] = lambda: math.inf,
    ) -> T:
        """What `look` gives, as soon as that is news or the time is up.

        If nothing wakes it, it looks after `longest_wait`.
        """
        give_up_at = time.monotonic() + seconds
        with self._listener.watch(topic, caller.id) as watcher:
            while True:
                found = await look()
                left = give_up_at - time.monotonic()
                if is_news(found) or left <= 0 or self._listener.closing:
                    return found
                await watcher.wait(min(left, longest_wait()))

    async def stream(
        self,
        topic: str,
        authenticate: Callable[[], Caller],
        frames_for: Callable[[Caller, News | None], Awaitable[Frames]],
        longest_wait: Callable[[], float] = lambda: math.inf,
    ) -> Stream:
        """Send what `frames_for` gives at each wake-up.

        It gets None for the news when it must ask the store, as at first.

        The token is checked before every write, since it can be revoked.
        """
        caller = await try_on_loop(authenticate)
        with self._listener.watch(topic, caller.id) as watcher:
            news: News | None = None
            comment_at = time.monotonic()
            while not self._listener.closing:
                caller = await try_on_loop(authenticate)
                data, has_more, is_last = await frames_for(caller, news)
                # Send the keep-alive comment early with a frame, which spares a busy stream a wake-up for it.
                if time.monotonic() >= comment_at - (COMMENT_EVERY_SECONDS * 0.75 if data else 0):
                    comment_at, data = time.monotonic() + COMMENT_EVERY_SECONDS, joined([_COMMENT, data])
                if data:
                    yield data
                if is_last:
                    return
                del data  # Otherwise every idle stream would keep its last frame.
                news = {} if has_more else (await watcher.wait(min(comment_at - time.monotonic(), longest_wait())))
