"""The feed's long polls and streams.

No append wakes them. Those that are caught up look again on a common beat, and one of them reads and renders for all,
so an event costs a process the same however many follow it.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import orjson

from eonlog.loop import Turns, in_thread, try_on_loop
from eonlog.service.feed.cursor import Beginning, Cursor, CursorExpired
from eonlog.service.feed.pages import Ends, Page, Pages
from eonlog.service.live.waiting import Frames, Stream, Waiting
from eonlog.service.live.watcher import News
from eonlog.service.matches.access import Caller

BEAT_SECONDS = 0.2

_TOPIC = "the feed"
"""No stream or player has this name, so only a revocation or a shutdown cuts a wait short."""
_CURSOR_EVERY_SECONDS = 5.0
_ITEMS_A_WRITE = 1000


@dataclass
class _Look:
    """One look at the feed's ends, with the pages up to them that live readers have needed."""

    began_at: float
    ends: Ends
    pages: dict[tuple[Cursor, int], Page] = field(default_factory=dict)


class FeedReaders:
    def __init__(self, pages: Pages, waiting: Waiting, now: Callable[[], int], cursor_lasts_ms: int) -> None:
        self._pages = pages
        self._waiting = waiting
        self._now = now
        self._cursor_lasts_ms = cursor_lasts_ms
        self._latest: _Look | None = None
        self._turns = Turns()

    async def page(
        self, caller: Caller, given: Cursor | None, beginning: Beginning, limit: int, seconds: float
    ) -> Page:
        """The next page, as soon as it has an item or the time is up."""
        cursor = await try_on_loop(self._begin, given, beginning)
        looked_at = time.monotonic()
        give_up_at = looked_at + seconds
        if seconds and cursor.caught_up and (await try_on_loop(self._now)) - cursor.since < BEAT_SECONDS * 1000:
            await asyncio.sleep(min(seconds, _until_next_beat()))  # Otherwise the reader would be back for every event.

        async def look() -> Page:
            nonlocal cursor, looked_at
            page, looked_at = await self._next_page(cursor, limit, looked_at)
            cursor = page.cursor
            return page

        def is_news(page: Page) -> bool:
            return bool(page.items) or not page.cursor.caught_up

        left = give_up_at - time.monotonic()
        return await self._waiting.poll(_TOPIC, caller, left, look, is_news, _until_next_beat)

    def stream(
        self, authenticate: Callable[[], Caller], given: Callable[[], Cursor | None], beginning: Beginning
    ) -> Stream:
        """The feed as a stream.

        `given` parses the cursor inside it, so that a frame can say that the cursor has expired.
        """
        cursor: Cursor | None = None
        looked_at = send_cursor_at = 0.0

        async def frames_for(caller: Caller, news: News | None) -> Frames:
            nonlocal cursor, looked_at, send_cursor_at
            try:
                if cursor is None:
                    cursor = await try_on_loop(self._begin, given(), beginning)
                    looked_at = time.monotonic()
                was_caught_up = cursor.caught_up
                page, looked_at = await self._next_page(cursor, _ITEMS_A_WRITE, looked_at)
            except CursorExpired as expired:
                data = orjson.dumps({"code": expired.code, "detail": str(expired)})
                return Frames(b"event: expired\ndata: %b\n\n" % data, is_last=True)
            cursor = page.cursor
            if was_caught_up and cursor.caught_up and not page.items and looked_at < send_cursor_at:
                return Frames()
            send_cursor_at = looked_at + _CURSOR_EVERY_SECONDS
            return Frames(page.frames, has_more=not cursor.caught_up)

        return self._waiting.stream(_TOPIC, authenticate, frames_for, _until_next_beat)

    def _begin(self, given: Cursor | None, beginning: Beginning) -> Cursor:
        if given is None:
            return self._pages.first_cursor(beginning)
        if self._now() - given.since > self._cursor_lasts_ms:
            raise CursorExpired("This cursor is older than the service's --feed-days.")
        return given

    async def _next_page(self, cursor: Cursor, limit: int, later_than: float) -> tuple[Page, float]:
        """The next page, up to where the feed ended at some moment after `later_than`, and that moment."""
        look = await self._look(later_than)
        key = cursor, limit
        if cursor.caught_up and key not in look.pages:
            await self._turns.do_or_wait((id(look), key), partial(self._keep, look, key))
        return look.pages.get(key) or (await in_thread(self._pages.after, cursor, look.ends, limit)), look.began_at

    async def _keep(self, look: _Look, key: tuple[Cursor, int]) -> None:
        cursor, limit = key
        look.pages[key] = await in_thread(self._pages.after, cursor, look.ends, limit)

    async def _look(self, later_than: float) -> _Look:
        if not (self._latest and self._latest.began_at > later_than):
            await self._turns.do_or_wait("look", self._look_now)
        if self._latest and self._latest.began_at > later_than:
            return self._latest
        return await self._look_now()  # The shared look began too soon, or has failed.

    async def _look_now(self) -> _Look:
        began_at = time.monotonic()
        look = _Look(began_at, (await in_thread(self._pages.ends)))
        if not self._latest or self._latest.began_at < began_at:
            self._latest = look
        return look


def _until_next_beat() -> float:
    """Seconds until the next beat, and a millisecond more, since the event loop's timers round down."""
    return BEAT_SECONDS - time.monotonic() % BEAT_SECONDS + 0.001
