"""Makes a page of the feed from a cursor."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

from msgspec.structs import replace

from eonlog.events.redis.redis_keys import PARTITIONS, partition_of
from eonlog.events.store.bookmarks import Bookmark, Bookmarked, BookmarkGone, Bookmarks, bookmarked
from eonlog.events.store.feed import Note, streams_in
from eonlog.service.feed.cursor import MOST_REPORTED, Beginning, Cursor, CursorExpired
from eonlog.service.feed.items import Items, OpenMatches, Unreadable
from eonlog.service.matches.parts import NO_SECRETS, parted

_FIRST_NOTES = 64
"""How many notes of each partition are read at first, in the one round trip that is all a live reader needs."""
_MATCHES_AT_ONCE = 20
_MOST_NOTES_A_PAGE = 5000
_LISTINGS_KEPT = 8


@dataclass(frozen=True)
class Ends:
    """The end of each partition of the feed, as read just after the time `at`."""

    at: int
    bookmarks: tuple[Bookmark, ...]


@dataclass(frozen=True)
class Page:
    """A page of the feed. Live readers share one, so its JSON and its frames are each made once."""

    items: Sequence[bytes]
    cursors: Sequence[Cursor]
    """The cursor after each item."""
    cursor: Cursor

    @cached_property
    def json(self) -> bytes:
        return b'{"items":[%b],%b' % (b",".join(self.items), self._place[1:])

    @cached_property
    def frames(self) -> bytes:
        frames = [
            b"id: %b\nevent: event\ndata: %b\n\n" % (str(cursor).encode(), item)
            for item, cursor in zip(self.items, self.cursors, strict=True)
        ]
        frames.append(b"id: %b\nevent: cursor\ndata: %b\n\n" % (str(self.cursor).encode(), self._place))
        return parted((NO_SECRETS, b"".join(frames)))

    @property
    def _place(self) -> bytes:
        caught_up = b"true" if self.cursor.caught_up else b"false"
        return b'{"cursor":"%b","caught_up":%b}' % (str(self.cursor).encode(), caught_up)


class Pages:
    def __init__(self, bookmarks: Bookmarks, items: Items, now: Callable[[], int]) -> None:
        self._bookmarks = bookmarks
        self._items = items
        self._now = now
        # Cached by bookmark: a list made while a bookmark stood has every match of which its reader will get no note.
        self._streams = lru_cache(_LISTINGS_KEPT)(lambda partition, _bookmark: streams_in(bookmarks.redis, partition))

    def ends(self) -> Ends:
        return Ends(self._now(), self._bookmarks.ends())

    def first_cursor(self, beginning: Beginning) -> Cursor:
        ends = self.ends()
        bookmarks = ends.bookmarks if beginning.all_logs else ends.bookmarks[: len(PARTITIONS)]
        return Cursor(ends.at, bookmarks, listing=(0, "", 0) if beginning.from_start else None)

    def after(self, cursor: Cursor, ends: Ends, limit: int) -> Page:
        """The page after a cursor. `ends` must have been read after the cursor was made."""
        newest = ends.bookmarks[: len(cursor.bookmarks)]
        walk = _Walk(self._bookmarks, self._items, replace(cursor, caught_up=False), limit)
        try:
            if cursor.listing:
                self._bookmarks.require(enumerate(cursor.bookmarks))
                walk.through_matches(self._streams)
            if not walk.is_full:
                walk.through_notes(newest)
            self._bookmarks.require(cursor.ahead)
        except BookmarkGone:
            raise CursorExpired(
                "The feed no longer has this cursor's place: it is too old, or a restore or a failover has changed "
                "the history that it counts in."
            ) from None
        last = walk.cursor
        last = replace(
            last, ahead=tuple((each, bookmark) for each, bookmark in last.ahead if bookmark > last.bookmarks[each])
        )
        if last.bookmarks == newest and not (last.listing or last.partly or last.ahead):
            last = replace(last, since=ends.at, caught_up=True)
        return Page(walk.items, [*walk.cursors[:-1], last] if walk.items else [], last)


class _Walk:
    """The making of one page."""

    def __init__(self, bookmarks: Bookmarks, items: Items, cursor: Cursor, limit: int) -> None:
        self._bookmarks = bookmarks
        self._items = items
        self._limit = limit
        self._notes_left = _MOST_NOTES_A_PAGE
        self._unreadable: set[str] = set()
        self._opened = OpenMatches()
        self.cursor = cursor
        self.items: list[bytes] = []
        self.cursors: list[Cursor] = []

    @property
    def is_full(self) -> bool:
        return len(self.items) >= self._limit or self._notes_left <= 0

    def through_matches(self, streams_of: Callable[[int, Bookmark], list[str]]) -> None:
        while self.cursor.listing and not self.is_full:
            partition, match_id, _ = self.cursor.listing
            streams = streams_of(partition, self.cursor.bookmarks[partition])
            for first in range(bisect_left(streams, match_id), len(streams), _MATCHES_AT_ONCE):
                self._list(partition, streams[first : first + _MATCHES_AT_ONCE])
                if self.is_full:
                    return
            following = (partition + 1, "", 0) if partition + 1 in self.cursor.partitions else None
            self.cursor = replace(self.cursor, listing=following)

    def through_notes(self, ends: Sequence[Bookmark]) -> None:
        """Add the items of unread notes, a partition at a time so that a page needs few matches.

        The furthest behind goes first.
        """
        bookmarks, unfinished = self.cursor.bookmarks, self.cursor.partly[0] if self.cursor.partly else None
        behind = [each for each in self.cursor.partitions if bookmarks[each] != ends[each] or each == unfinished]
        behind.sort(key=lambda partition: (partition != unfinished, bookmarks[partition]))
        spans = [(partition, bookmarks[partition], ends[partition]) for partition in behind]
        batches = self._bookmarks.entries(spans, min(self._limit, _FIRST_NOTES) + 1)
        for partition, batch in zip(behind, batches, strict=True):
            last_read, *entries = map(bookmarked, batch)
            if self.cursor.partly:
                self._follow(partition, last_read, self.cursor.partly[1])
            while not self.is_full and (bookmark := self.cursor.bookmarks[partition]) != ends[partition]:
                if not entries:
                    room = self._limit - len(self.items)
                    entries = self._bookmarks.read([(partition, bookmark, ends[partition])], room + 1)[0][1:]
                if not entries:  # The end itself has been taken back, which the next page will allow for.
                    break
                self._follow(partition, entries.pop(0), 0)
            if self.is_full:
                return

    def _list(self, partition: int, streams: Sequence[str]) -> None:
        notes, newest = self._bookmarks.whole_streams(partition, streams)
        if newest != self.cursor.bookmarks[partition]:
            self.cursor = replace(self.cursor, ahead=tuple((dict(self.cursor.ahead) | {partition: newest}).items()))
        _, begun, given = self.cursor.listing or (0, "", 0)
        for note in notes:
            after = given if note.stream == begun else 0
            if self.is_full:
                return
            if not after or after < note.seq:
                for seq, item in self._items_of(note, after, (partition, newest)):
                    self._add(item, replace(self.cursor, listing=(partition, note.stream, seq)))

    def _follow(self, partition: int, entry: Bookmarked, given: int) -> None:
        (bookmark, note), found = entry, []
        if note and 0 <= note.after < note.seq and partition_of(note.stream) == partition:
            found = self._items_of(note, max(note.after, given), (partition, bookmark))
        bookmarks = (*self.cursor.bookmarks[:partition], bookmark, *self.cursor.bookmarks[partition + 1 :])
        self.cursor = replace(self.cursor, bookmarks=bookmarks, partly=None)
        self._notes_left -= 1
        whole = self.cursor
        for seq, item in found:
            self._add(item, replace(whole, partly=(partition, seq)) if note and seq < note.seq else whole)

    def _items_of(self, note: Note, after: int, vouched_by: tuple[int, Bookmark]) -> list[tuple[int, bytes]]:
        """A note's items, as many as there is room for, each with the `seq` up to which the note is then done."""
        if note.stream in self._unreadable:
            return []
        digest, reported = crc32(note.stream.encode()), self.cursor.reported
        try:
            items = self._items.of(note, after, self._limit - len(self.items), self._opened)
        except Unreadable as unreadable:
            self._bookmarks.require_lasting(*vouched_by)
            self._unreadable.add(note.stream)
            if digest in reported:
                return []
            self.cursor = replace(self.cursor, reported=(*reported, digest)[-MOST_REPORTED:])
            return [(note.seq, self._items.report(note.stream, unreadable))]
        if digest in reported:  # The log has been mended. If it breaks again, report that again.
            self.cursor = replace(self.cursor, reported=tuple(each for each in reported if each != digest))
        return items

    def _add(self, item: bytes, cursor: Cursor) -> None:
        self.items.append(item)
        self.cursors.append(cursor)
        self.cursor = cursor
