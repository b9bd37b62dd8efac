"""The feed: in each partition, a note of every append. It names events, and whoever follows it reads them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypedDict

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import ALL_PARTITIONS

_NOTES_A_PARTITION = 200
_STREAMS_A_PARTITION = 50
_HASH_LETTERS = 8


class Note(NamedTuple):
    """Anyone who can write to Redis can write a note, so it says only where to look."""

    stream: str
    after: int
    """The events are those after this `seq`, up to the next."""
    seq: int
    hash: str
    """The start of the last one's hash."""
    types: Sequence[str] | None
    """None if the note was made from the list of streams, and stands for all that its stream has."""
    id: str
    """Its place in its partition's feed: Redis's time in milliseconds, a dash and a number."""

    def may_have(self, event_type: str) -> bool:
        return self.types is None or event_type in self.types


class Cursor(TypedDict):
    ids: list[str]
    """For each partition, the last note that was read. Empty before the first."""
    listing: NotRequired[list[int | None]]
    """While the streams are being listed: for each partition, where the list goes on, or None if it is done."""


def note_text(stream: str, after: int, head: Head, types: Iterable[str]) -> str:
    return f"{stream} {after} {head.seq} {head.hash[:_HASH_LETTERS]} {','.join(dict.fromkeys(types))}"


def order_of(note_id: str) -> tuple[int, int]:
    time, _, number = (note_id or "0-0").partition("-")
    return int(time), int(number)


@dataclass(frozen=True)
class Feed:
    """A source for projections. A cursor of None stands before the oldest note that is kept."""

    redis: Redis

    def origin(self) -> str:
        return ""

    def start(self) -> Cursor:
        """A cursor that gives one note for every stream there is, and then the appends from now on."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in ALL_PARTITIONS:
            pipeline.xrevrange(redis_keys.feed(partition), count=1)
        ids = [newest[0][0].decode() if newest else "" for newest in pipeline.execute()]
        return {"ids": ids, "listing": [0] * len(ids)}

    def read(self, cursor: Cursor | None) -> tuple[list[Note], Cursor, bool]:
        """The next notes, the cursor after them, and whether more may be waiting. Partitions have no common order."""
        if cursor and "listing" in cursor:
            return self._list_streams(cursor)
        pages, ids = self._entries(cursor, _NOTES_A_PARTITION), _ids(cursor)
        moved = [page[-1][0].decode() if page else last for page, last in zip(pages, ids, strict=True)]
        notes = [note for page in pages for note in _parse(page)]
        return notes, {"ids": moved}, any(len(page) == _NOTES_A_PARTITION for page in pages)

    def first_unread(self, cursor: Cursor | None) -> list[str | None]:
        """For each partition, the id of the next note, if there is one."""
        return [page[0][0].decode() if page else None for page in self._entries(cursor, 1)]

    def unread_since(self, cursor: Cursor | None) -> int | None:
        return min((order_of(note_id)[0] for note_id in self.first_unread(cursor) if note_id), default=None)

    def trim(self, cursors: Sequence[Cursor | None]) -> None:
        """Drop the notes that all these cursors have passed."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in ALL_PARTITIONS:
            reached = [_ids(cursor)[partition] for cursor in cursors]
            if reached and all(reached):
                time, number = min(map(order_of, reached))
                pipeline.xtrim(redis_keys.feed(partition), minid=f"{time}-{number + 1}", approximate=False)
        pipeline.execute()

    def _entries(self, cursor: Cursor | None, most: int) -> list[list[tuple[bytes, dict[bytes, bytes]]]]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition, last in enumerate(_ids(cursor)):
            pipeline.xrange(redis_keys.feed(partition), f"({last}" if last else "-", "+", most)
        return list(pipeline.execute())

    def _list_streams(self, cursor: Cursor) -> tuple[list[Note], Cursor, bool]:
        ids, listing, notes = cursor["ids"], list(cursor["listing"]), []
        for partition, at in enumerate(listing):
            if at is not None:
                at, heads = self.redis.hscan(redis_keys.heads(partition), at, count=_STREAMS_A_PARTITION)
                listing[partition] = at or None
                for stream, head in heads.items():
                    seq, _, rest = head.decode(errors="replace").partition(":")
                    length = int(seq) if seq.isdecimal() else 0
                    notes.append(Note(stream.decode(), 0, length, rest[:_HASH_LETTERS], None, ids[partition]))
        return notes, {"ids": ids, "listing": listing} if any(listing) else {"ids": ids}, True


def _ids(cursor: Cursor | None) -> list[str]:
    return cursor["ids"] if cursor else [""] * len(ALL_PARTITIONS)


def _parse(entries: list[tuple[bytes, dict[bytes, bytes]]]) -> Iterator[Note]:
    for note_id, fields in entries:
        with suppress(KeyError, ValueError):  # What no append wrote must not stop those who follow.
            stream, after, seq, start_of_hash, types = fields[b"note"].decode().split(" ")
            yield Note(stream, int(after), int(seq), start_of_hash, types.split(","), note_id.decode())
