"""The interface of a read model, and of the source that it follows. `Follower` runs it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import Space

Item = TypeVar("Item")

Copy: TypeAlias = Callable[[str], str]
"""Turns a projection's key into that of the copy being written: the live one, or a rebuild's draft."""

UNFINISHED: Command = ("UNFINISHED",)
"""A fold yields this last to have its output stored and get the same items again. It must track which it has done."""


class Source(Protocol[Item]):
    """What can be followed: the feed, or the ledger. A cursor is anything that JSON can hold."""

    def origin(self) -> str | None:
        """Names the history in which cursors count. When it changes, followers start again. None if there is none."""

    def start(self) -> Any:
        """A cursor from which everything can be read."""

    def read(self, cursor: Any) -> tuple[list[Item], Any, bool]:
        """The next items, the cursor after them, and whether more may be waiting."""

    def unread_since(self, cursor: Any) -> int | None:
        """The time of the oldest item after the cursor, if there is one."""


class Projection(Protocol[Item]):
    name: str
    """The name that `eonlog rebuild` and the metrics show."""
    space: Space
    """Holds the projection's position and all its keys, so that one script can write both."""
    follows: Source[Item]
    keys: Sequence[str] | None
    """The keys that a rebuild makes anew and swaps in.

    If empty, a rebuild adds to what is there. If None, there is none.
    """

    def fold(self, items: list[Item], into: Copy) -> Iterable[Command]:
        """The writes that these items cause. They are stored together with the new position, or not at all."""
