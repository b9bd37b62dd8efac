"""The feed, for readers who keep their own place in it.

Such a reader may come back after a trim, a failover or a restore. So its place in a partition is a bookmark, which
names a note by its id and its contents. While that note is there, none before it was taken back, and none after it
dropped.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from redis.exceptions import TryAgainError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, write_all
from eonlog.events.redis.redis_keys import ALL_PARTITIONS
from eonlog.events.store.feed import Entry, Note, note_for_head, note_in, order_of


class Bookmark(NamedTuple):
    time: int
    number: int
    digest: int

    @property
    def id(self) -> str:
        return f"{self.time}-{self.number}"


class BookmarkGone(Exception):
    """The feed no longer has the note that a bookmark names."""


class Bookmarked(NamedTuple):
    bookmark: Bookmark
    note: Note | None
    """None for an entry that no append wrote."""


@dataclass(frozen=True)
class Bookmarks:
    redis: Redis
    keys: Sequence[str] = tuple(map(redis_keys.feed, ALL_PARTITIONS))
    """The key of each partition's stream of notes."""

    def ends(self) -> tuple[Bookmark, ...]:
        """A bookmark of each partition's newest note.

        An empty partition is given a random entry, which no other store has.
        """
        while True:
            pipeline = self.redis.pipeline(transaction=False)
            for key in self.keys:
                pipeline.xrevrange(key, count=1)
            newest = pipeline.execute()
            if all(newest):
                return tuple(bookmark_of(entries[0]) for entries in newest)
            for key, entries in zip(self.keys, newest, strict=True):
                if not entries:
                    write_all(self.redis, [("XADD", key, "*", "note", secrets.token_hex(8))], even_if_full=True)

    def read(self, spans: Sequence[tuple[int, Bookmark, Bookmark]], most: int) -> list[list[Bookmarked]]:
        return [list(map(bookmarked, page)) for page in self.entries(spans, most)]

    def entries(self, spans: Sequence[tuple[int, Bookmark, Bookmark]], most: int) -> list[list[Entry]]:
        """For each partition and two bookmarks in it, the entries from the first bookmark's own up to the second's."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition, first, last in spans:
            # Confirmed even if it is empty, so that a primary that has been replaced cannot declare a bookmark gone.
            span = self.keys[partition], first.id, last.id
            pipeline.execute_command("XRANGE", *span, "COUNT", most, confirmed=True)
        pages: list[list[Entry]] = pipeline.execute()
        if any(not page or bookmark_of(page[0]) != first for page, (_, first, _) in zip(pages, spans, strict=True)):
            raise BookmarkGone
        return pages

    def require(self, bookmarks: Iterable[tuple[int, Bookmark]]) -> None:
        self.read([(partition, bookmark, bookmark) for partition, bookmark in bookmarks], 1)

    def require_lasting(self, partition: int, bookmark: Bookmark) -> None:
        """As `require`, for a note that was just read.

        If it is gone, a failover fell in between, so the error says to retry.
        """
        try:
            self.require([(partition, bookmark)])
        except BookmarkGone:
            raise TryAgainError("The feed changed while it was read.") from None

    def whole_streams(self, partition: int, streams: Sequence[str]) -> tuple[list[Note], Bookmark]:
        """For each stream, one note that stands for all its events.

        It also gives a bookmark, which is gone if a failover loses any of those events.
        """
        pipeline = self.redis.pipeline(transaction=False)
        pipeline.hmget(redis_keys.heads(partition), streams)
        heads, newest = pipeline.xrevrange(redis_keys.feed(partition), count=1).execute()
        if not newest:
            raise BookmarkGone
        bookmark = bookmark_of(newest[0])
        return [
            note_for_head(name, head, bookmark.id) for name, head in zip(streams, heads, strict=True) if head
        ], bookmark


def bookmarked(entry: Entry) -> Bookmarked:
    return Bookmarked(bookmark_of(entry), note_in(entry))


def bookmark_of(entry: Entry) -> Bookmark:
    note_id, fields = entry
    return Bookmark(*order_of(note_id.decode()), crc32(fields.get(b"note", b"")))
