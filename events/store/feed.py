"""The feed: in each partition, a note of every append. A note only names events; readers fetch them from the log."""

import secrets
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NotRequired, TypeAlias, TypedDict

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import ALL_PARTITIONS

_NOTES_A_PARTITION = 200
_STREAMS_AT_ONCE = 800
_LAST_NUMBER = 2**63
_HASH_LETTERS = 8

MOST_NOTES_HELD_BACK = 100_000
HELD_BACK_AT_LEAST_MS = 24 * 3600 * 1000
"""A follower loses unread notes only if their partition has over `MOST_NOTES_HELD_BACK`, and they are this old."""

OFFER_TO = "offer:"
"""With a player's id, among a note's types: the events make that player an offer."""
FORK = "fork"
"""Among a note's types: the events begin a match that needs another's log."""

# Among the types of notes that earlier releases left.
OFFER = "offer"
"""An offer that does not say to whom."""
MIGRATED = "migrated"
"""The match ended under release 1.0."""
ENDING_WAS_TOLD = "told"
"""Release 1.0 has already queued the webhooks for this ending."""

Entry: TypeAlias = tuple[bytes, dict[bytes, bytes]]


class Note(NamedTuple):
    """Says that a log was appended to. Whoever can write to Redis can write a note, so it only says where to look."""

    stream: str
    after: int
    """The appended events are those after this number, up to `seq`."""
    seq: int
    hash: str
    """The start of the last event's hash."""
    types: Sequence[str] | None
    """The events' types. None if the note was made from the list of streams, and stands for all that its stream has."""
    id: str
    """Its place in its partition's feed: Redis's time in milliseconds, a dash and a number."""
    is_migrated: bool = False
    """It was made from the feeds of release 1.0. Its `seq`s are then only a hint."""

    def may_have(self, event_type: str) -> bool:
        return self.types is None or event_type in self.types


class Cursor(TypedDict):
    ids: list[str]
    """For each partition, the last note that was read. Empty before the first."""
    listing: NotRequired[list[Any]]
    """While the streams are being listed: a name for this listing, the partition it is in, and the last one listed."""


def note_text(stream: str, after: int, head: Head, types: Iterable[str]) -> str:
    return f"{stream} {after} {head.seq} {head.hash[:_HASH_LETTERS]} {','.join(dict.fromkeys(types))}"


def order_of(note_id: str) -> tuple[int, int]:
    time, _, number = (note_id or "0-0").partition("-")
    return int(time), int(number)


@dataclass(frozen=True)
class Feed:
    """The feed as projections follow it. A cursor of None stands before the oldest note that is kept."""

    redis: Redis
    keep_ms: int = 0
    """How long a note is kept for readers outside the service, whose cursors it does not know."""
    _listed: dict[tuple[str, int], list[str]] = field(default_factory=dict, compare=False, repr=False)
    """The streams of the partition that a listing is in, so that each batch need not fetch them again."""

    def origin(self) -> str:
        return ""

    def start(self) -> Cursor:
        """A cursor that gives one note for every stream there is, and then the appends from now on."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in ALL_PARTITIONS:
            pipeline.xrevrange(redis_keys.feed(partition), count=1)
        ids = [newest[0][0].decode() if newest else "" for newest in pipeline.execute()]
        return {"ids": ids, "listing": [secrets.token_hex(8), 0, ""]}

    def read(self, cursor: Cursor | None) -> tuple[list[Note], Cursor, bool]:
        """The next notes, the cursor after them, and whether more may be waiting. Partitions have no common order."""
        if cursor and "listing" in cursor:
            return self._list_streams(cursor)
        pages, ids = self._entries(cursor, _NOTES_A_PARTITION), _ids(cursor)
        moved = [page[-1][0].decode() if page else last for page, last in zip(pages, ids, strict=True)]
        notes = [note for page in pages for note in map(note_in, page) if note]
        return notes, {"ids": moved}, any(len(page) == _NOTES_A_PARTITION for page in pages)

    def first_unread(self, cursor: Cursor | None) -> list[str | None]:
        """For each partition, the id of the next note, if there is one."""
        return [page[0][0].decode() if page else None for page in self._entries(cursor, 1)]

    def unread_since(self, cursor: Cursor | None) -> int | None:
        return min((order_of(note_id)[0] for note_id in self.first_unread(cursor) if note_id), default=None)

    def has_dropped(self, cursor: Cursor) -> bool:
        """Whether a trim or a failover has removed a note that the cursor names, and so perhaps unread ones."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition, last in enumerate(cursor["ids"]):
            pipeline.xrange(redis_keys.feed(partition), last or "0-0", last or "0-0")
        return not all(pipeline.execute())

    def overflow(self) -> dict[int, int]:
        """Each partition that has grown too long, with the time up to which its notes are dropped, read or not."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in ALL_PARTITIONS:
            pipeline.xlen(redis_keys.feed(partition))
        crowded = [partition for partition, length in enumerate(pipeline.execute()) if length > MOST_NOTES_HELD_BACK]
        return dict.fromkeys(crowded, self._now() - max(self.keep_ms, HELD_BACK_AT_LEAST_MS))

    def would_miss(self, cursor: Cursor | None, overflow: Mapping[int, int]) -> bool:
        unread = self.first_unread(cursor)
        return any(unread[each] and order_of(unread[each] or "")[0] <= time for each, time in overflow.items())

    def trim(self, cursors: Sequence[Cursor | None], overflow: Mapping[int, int] | None = None) -> None:
        """Drop the notes that all these cursors have passed, and that are too old for readers outside.

        The newest of them stays, since an outside reader who is up to date has it as a bookmark.
        """
        too_old = max(0, self._now() - self.keep_ms), _LAST_NUMBER
        pipeline = self.redis.pipeline(transaction=False)
        for partition in ALL_PARTITIONS:
            line = min(too_old, min((order_of(_ids(cursor)[partition]) for cursor in cursors), default=(0, 0)))
            if overflow and partition in overflow:
                line = max(line, (overflow[partition], _LAST_NUMBER))
            pipeline.xrevrange(redis_keys.feed(partition), "{}-{}".format(*line), count=1)
        for partition, newest in enumerate(pipeline.execute()):
            if newest:
                pipeline.xtrim(redis_keys.feed(partition), minid=newest[0][0], approximate=False)
        pipeline.execute()

    def _now(self) -> int:
        """Milliseconds by Redis's clock, which gives notes their ids."""
        seconds, microseconds = self.redis.time()
        return int(seconds * 1000 + microseconds // 1000)

    def _entries(self, cursor: Cursor | None, most: int) -> list[list[Entry]]:
        pipeline = self.redis.pipeline(transaction=False)
        for partition, last in enumerate(_ids(cursor)):
            pipeline.xrange(redis_keys.feed(partition), f"({last}" if last else "-", "+", most)
        return list(pipeline.execute())

    def _list_streams(self, cursor: Cursor) -> tuple[list[Note], Cursor, bool]:
        ids, (run, first, last_listed), notes = cursor["ids"], cursor["listing"], list[Note]()
        for partition in ALL_PARTITIONS[first:]:
            streams = self._listed.pop((run, partition), None) or streams_in(self.redis, partition)
            at = bisect_right(streams, last_listed) if partition == first else 0
            if batch := streams[at : at + _STREAMS_AT_ONCE - len(notes)]:
                heads = zip(batch, self.redis.hmget(redis_keys.heads(partition), batch), strict=True)
                notes += (note_for_head(stream, head, ids[partition]) for stream, head in heads if head)
            if len(notes) == _STREAMS_AT_ONCE or at + len(batch) < len(streams):
                self._listed.clear()
                self._listed[run, partition] = streams
                return notes, {"ids": ids, "listing": [run, partition, batch[-1]]}, True
        return notes, {"ids": ids}, True


def streams_in(redis: Redis, partition: int) -> list[str]:
    """A partition's streams. They are sorted, since Redis's own order changes with a restart or a failover."""
    return sorted(name.decode(errors="replace") for name in redis.hkeys(redis_keys.heads(partition)))


def _ids(cursor: Cursor | None) -> list[str]:
    return cursor["ids"] if cursor else [""] * len(ALL_PARTITIONS)


def note_for_head(stream: str, head: bytes, note_id: str) -> Note:
    seq, _, rest = head.decode(errors="replace").partition(":")
    return Note(stream, 0, int(seq) if seq.isdecimal() else 0, rest[:_HASH_LETTERS], None, note_id)


def note_in(entry: Entry) -> Note | None:
    note_id, fields = entry
    try:
        stream, after, seq, start_of_hash, types = fields[b"note"].decode().split(" ")
        return Note(stream, int(after), int(seq), start_of_hash, types.split(","), note_id.decode(), b"old" in fields)
    except (KeyError, ValueError):  # A malformed entry must not stop the feed's followers.
        return None
