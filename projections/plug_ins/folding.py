"""A plug-in's read model as a `Projection`.

Beside its rows it stores how far it has folded each log. So no event comes twice, and the feed need not keep notes for
it: if its cursor is trimmed away, it lists the logs again, and reads only those that have grown.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import structlog
from redis.exceptions import RedisError

from eonlog.events.records import Head
from eonlog.events.redis.connection import Command
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.bookmarks import Bookmarks
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.feed import Feed, Note
from eonlog.logs import fault
from eonlog.projections.plug_ins.host import Host, Stopped
from eonlog.projections.plug_ins.logs import Logs, Step, TakenBack
from eonlog.projections.plug_ins.model import Item, Writes
from eonlog.projections.plug_ins.stored import ABOUT, PUBLIC, STAFF, Stored
from eonlog.projections.projection import UNFINISHED, Copy

log = structlog.get_logger()

_EVENTS_A_BATCH = 2000
_ROWS_A_BATCH = 1000
_BYTES_A_BATCH = 1024 * 1024
_SECONDS_A_BATCH = 2
_BYTES_BESIDE_A_ROW = 150
"""About what Redis spends on an entry of a hash and one of a sorted set."""
_HASH_LETTERS = 8
_TRY_AGAIN_MS = 60_000
_TRIED_AT_ONCE = 200


@dataclass(frozen=True)
class Notes:
    """The feed as a plug-in follows it, with a note each minute for the logs that it could not read."""

    feed: Feed
    stored: Stored
    now: Callable[[], int]
    origin: Callable[[], str | None]

    def start(self) -> dict[str, Any]:
        Bookmarks(self.feed.redis).ends()  # So that each partition has an entry, whose loss can be noticed.
        return {"feed": self.feed.start(), "tried_at": self.now()}

    def read(self, cursor: dict[str, Any]) -> tuple[list[Note], dict[str, Any], bool]:
        notes, place, has_more = self.feed.read(cursor["feed"])
        if place != cursor["feed"] and "listing" not in cursor["feed"] and self.feed.has_dropped(cursor["feed"]):
            return [], self.start(), True
        is_due = not 0 <= (now := self.now()) - cursor["tried_at"] < _TRY_AGAIN_MS
        if is_due and (unread := self.feed.redis.srandmember(self.stored.unread, _TRIED_AT_ONCE)):
            notes += (Note(stream.decode(), 0, -1, "", None, "") for stream in unread)
            cursor = cursor | {"tried_at": now}
        return notes, cursor | {"feed": place}, has_more

    def unread_since(self, cursor: dict[str, Any]) -> int | None:
        return self.feed.unread_since(cursor["feed"])


class PlugInProjection:
    def __init__(self, stored: Stored, follows: Notes, logs: Logs, host: Callable[[], Host]) -> None:
        self.name, self.space = stored.label, stored.space
        self.follows: Any = follows
        self.keys: Sequence[str] | None = stored.rows, stored.index, stored.folded, stored.unread
        self._stored, self._logs, self._host = stored, logs, host
        self.stop: Stopped | None = None
        """The error that ended the last batch. `fold` does not raise it, so that the events before it are stored."""

    def fold(self, items: list[Note], into: Copy) -> Iterator[Command]:
        batch, is_whole = _Batch(self._stored, into, self._logs, self._host()), False
        try:
            is_whole = batch.fold(items)
        except Stopped as stop:
            self.stop = stop
        yield from batch.commands()
        if not is_whole:
            yield UNFINISHED


@dataclass
class _Batch:
    stored: Stored
    into: Copy
    logs: Logs
    host: Host
    heads: dict[str, Head] = field(default_factory=dict)
    is_readable: dict[str, bool] = field(default_factory=dict)
    rows: Writes = field(default_factory=dict)
    """The current value of each row that this batch has read or written."""
    changed: set[str] = field(default_factory=set)
    events: int = 0
    bytes_written: int = 0

    def __post_init__(self) -> None:
        self.ends_at = time.monotonic() + _SECONDS_A_BATCH
        self.size = int(self.stored.redis.hget(self.into(self.stored.folded), ABOUT) or 0)

    def fold(self, notes: list[Note]) -> bool:
        """Fold the new events of the logs that the notes name. False if the batch is full before that is done."""
        newest = {note.stream: note for note in notes if note.stream != ABOUT}
        for note, head in zip(newest.values(), self._folded(list(newest)), strict=True):
            if (note.seq, note.hash) != head and not self._follow(note.stream):
                return False
        return True

    def commands(self) -> Iterator[Command]:
        stored, into = self.stored, self.into
        yield "HSET", into(stored.rows), ABOUT, PUBLIC if self.host.terms.public else STAFF
        yield "HSET", into(stored.folded), ABOUT, self.size
        for key in self.changed:
            if (text := self.rows[key]) is None:
                yield from (("HDEL", into(stored.rows), key), ("ZREM", into(stored.index), key))
            else:
                yield from (("HSET", into(stored.rows), key, text), ("ZADD", into(stored.index), 0, key))
        for stream, head in self.heads.items():
            if head.seq:
                yield "HSET", into(stored.folded), stream, f"{head.seq}:{head.hash[:_HASH_LETTERS]}"
        for stream, is_readable in self.is_readable.items():
            yield "SREM" if is_readable else "SADD", into(stored.unread), stream

    def _folded(self, streams: list[str]) -> list[Head]:
        texts = self.stored.redis.hmget(self.into(self.stored.folded), streams) if streams else []
        return [Head(int(seq), start) for seq, start in ((text or b"0:").decode().split(":") for text in texts)]

    def _follow(self, stream: str) -> bool:
        for step in self._steps(stream):
            if step.rules_on and not self._follow(step.rules_on):  # A ruling comes after its match's end.
                return False
            if self._is_full():
                return False
            if step.item:
                self._apply(step.item)
            self.heads[stream] = step.head
            self.events += 1
        return True

    def _is_full(self) -> bool:
        """Whether to end the batch.

        It is stored by one script, which must be short, and a slow fold's work must be saved often.
        """
        if len(self.changed) >= _ROWS_A_BATCH or self.bytes_written >= _BYTES_A_BATCH:
            return True
        return self.events >= _EVENTS_A_BATCH or (self.events > 0 and time.monotonic() > self.ends_at)

    def _steps(self, stream: str) -> Iterator[Step]:
        """A log's steps that are not yet folded.

        A log that cannot be read is marked for another try, and holds up no other.
        """
        try:
            after = self.heads.get(stream) or self._folded([stream])[0]
            yield from self.logs.steps(stream, after, self.host.terms.public)
            self.is_readable[stream] = True
        except (RedisError, KeyringError, TakenBack):
            raise
        except ClosedMatch:  # A closed log will never be mended, so do not try it again.
            self.is_readable[stream] = True
        except Exception as error:
            log.error("match_unreadable", match=stream, **fault(error))
            self.is_readable[stream] = False

    def _apply(self, item: Item) -> None:
        """Fold one event, and take all of its writes or none."""
        writes, most_mib = self.host.fold(item, self._answer), self.host.terms.most_mib
        growth = sum(_size(key, text) - _size(key, self._row(key)) for key, text in writes.items())
        if growth > 0 and self.size + growth > most_mib * 1024**2:
            raise Stopped(f"Its rows would take more than {most_mib:g} MiB. Raise its `most_mib`, or store less.")
        self.size += growth
        self.bytes_written += sum(_size(key, text) for key, text in writes.items())
        self.rows |= writes
        self.changed |= writes.keys()

    def _answer(self, key: str | None) -> Any:
        if key is not None:
            return self._row(key)
        keys = {each.decode() for each in self.stored.redis.zrange(self.into(self.stored.index), 0, -1)}
        return [each for each in keys | self.changed if self.rows.get(each, "") is not None]

    def _row(self, key: str) -> str | None:
        if key not in self.rows:
            text = self.stored.redis.hget(self.into(self.stored.rows), key)
            self.rows[key] = text and text.decode()
        return self.rows[key]


def _size(key: str, text: str | None) -> int:
    return 0 if text is None else 2 * len(key.encode()) + len(text.encode()) + _BYTES_BESIDE_A_ROW
