"""The finished matches that are still in Redis, in the order in which they will be archived."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import Space, is_match
from eonlog.events.store.feed import Note
from eonlog.events.store.streams import Store
from eonlog.projections.projection import Copy, Source

ARCHIVING = Space("archiving")
FINISHED = ARCHIVING.key("finished")
"""Sorted set: `MATCH NOTE`, by when the match ended. Its end is in the feed at or before the note with that id."""


class ArchiveQueue:
    name = "archive"
    space = ARCHIVING
    keys: Sequence[str] | None = ()

    def __init__(self, feed: Source[Note], store: Store) -> None:
        self.follows = feed
        self._store = store

    def fold(self, items: list[Note], into: Copy) -> Iterator[Command]:
        for note in items:
            if is_match(note.stream) and note.may_have("match_ended") and (at := ended_at(self._store, note.stream)):
                yield "ZADD", FINISHED, at, f"{note.stream} {note.id}"


def ended_at(store: Store, match_id: str) -> int | None:
    """When a match that is still in Redis ended, or None. Its log is not checked here."""
    with suppress(CorruptLog, ValueError, LookupError, TypeError):
        if (last := store.last(match_id)) and (event := last.event)["type"] == "match_ended":
            return int(event["at"])
    return None
