"""A reader's position in the feed. Only the reader keeps it, so it holds all that any process needs to go on."""

from base64 import b64decode, urlsafe_b64encode
from typing import Annotated, NamedTuple, Self, TypeAlias

import msgspec

from eonlog.events.redis.redis_keys import ALL_PARTITIONS, PARTITIONS
from eonlog.events.store.bookmarks import Bookmark

MOST_REPORTED = 32
_START_OF_OLDER_CURSORS = b"\x99\x01"
"""In MessagePack: an array of nine, with the tag 1."""

_Partition: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=len(ALL_PARTITIONS))]
_Seq: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class CursorExpired(Exception):
    """The feed cannot go on from this cursor, as when it is too old or the store was restored."""

    code = "cursor_expired"

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Begin again with no cursor; `from=start` gives every event.")


class Beginning(NamedTuple):
    """Where a reader who has no cursor begins."""

    from_start: bool
    all_logs: bool = False


class Cursor(msgspec.Struct, frozen=True, array_like=True, tag=2):
    since: int
    """When its reader began, or was last caught up."""
    bookmarks: Annotated[tuple[Bookmark, ...], msgspec.Meta(min_length=len(PARTITIONS), max_length=len(ALL_PARTITIONS))]
    """For each partition that it follows, the last note that was read."""
    partly: tuple[_Partition, _Seq] | None = None
    """If a page ended in the middle of a note: its partition, and the `seq` up to which its events were given."""
    listing: tuple[_Partition, str, _Seq] | None = None
    """A reader from the start gets every stored match before any note. This is how far: partition, match, `seq`."""
    ahead: tuple[tuple[_Partition, Bookmark], ...] = ()
    """The listing gave events as new as these bookmarks, which the reader has yet to pass."""
    reported: tuple[int, ...] = ()
    """Digests of the ids of the last matches that the reader was told cannot be read."""
    caught_up: bool = False

    @property
    def partitions(self) -> range:
        return range(len(self.bookmarks))

    @property
    def logs(self) -> str:
        return "all" if self.partitions == ALL_PARTITIONS else "matches"

    def __str__(self) -> str:
        return urlsafe_b64encode(msgspec.msgpack.encode(self)).rstrip(b"=").decode()

    @classmethod
    def parse(cls, text: str) -> Self:
        """`ValueError` if it is no cursor, and `CursorExpired` if an older release gave it."""
        packed = b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)
        if packed.startswith(_START_OF_OLDER_CURSORS):
            raise CursorExpired("This cursor is from before the service was upgraded.")
        cursor = msgspec.msgpack.decode(packed, type=cls)
        if any(min(bookmark) < 0 for bookmark in (*cursor.bookmarks, *dict(cursor.ahead).values())):
            raise ValueError("a bookmark is negative")
        if any(place[0] not in cursor.partitions for place in (cursor.partly, cursor.listing, *cursor.ahead) if place):
            raise ValueError("it names a partition that it does not follow")
        return cursor
