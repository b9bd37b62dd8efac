"""A reader's place. The reader keeps it and the service does not, so it holds all that any process needs to go on."""

from base64 import b64decode, urlsafe_b64encode
from typing import Annotated, Self, TypeAlias

import msgspec

from eonlog.events.redis.redis_keys import PARTITIONS
from eonlog.events.store.marks import Mark

MOST_REPORTED = 32

_Partition: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=len(PARTITIONS))]
_Seq: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class CursorExpired(Exception):
    """The feed cannot go on from this cursor without a gap or an untruth. Its message says why."""

    code = "cursor_expired"

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Begin again with no cursor; `from=start` gives every event.")


class Cursor(msgspec.Struct, frozen=True, array_like=True, tag=1):
    since: int
    """When its reader began, or was last caught up."""
    marks: Annotated[tuple[Mark, ...], msgspec.Meta(min_length=len(PARTITIONS), max_length=len(PARTITIONS))]
    """For each partition, the last note that was read."""
    partly: tuple[_Partition, _Seq] | None = None
    """The partition whose last note has only been given up to this `seq`."""
    listing: tuple[_Partition, str, _Seq] | None = None
    """Before any note is read from the start, every match is gone through. This one has been given up to this `seq`."""
    ahead: tuple[tuple[_Partition, Mark], ...] = ()
    """The listing gave events as new as these marks, which the reader has yet to pass."""
    reported: tuple[int, ...] = ()
    """Digests of the ids of the last matches that the reader was told cannot be read."""
    older_release_until: int = 0
    """The time of the last change that release 1.0 had made, and whose note was not migrated, when the reader began."""
    caught_up: bool = False

    def __str__(self) -> str:
        return urlsafe_b64encode(msgspec.msgpack.encode(self)).rstrip(b"=").decode()

    @classmethod
    def parse(cls, text: str) -> Self:
        """`ValueError` if it is no cursor."""
        cursor = msgspec.msgpack.decode(b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True), type=cls)
        if any(min(mark) < 0 for mark in (*cursor.marks, *dict(cursor.ahead).values())):
            raise ValueError("a mark is negative")
        return cursor
