"""The one loop that keeps a projection up to date: its position, commit, lag, rebuild and swap.

A rebuild writes a draft copy of the projection's keys, and swaps that for the live copy once it has caught up.
"""

import secrets
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec
from redis.exceptions import OutOfMemoryError

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import Space
from eonlog.projections.projection import UNFINISHED, Copy, Projection

_LONGEST_WAIT_SECONDS = 1.0
_DRAFT_KEPT_SECONDS = 3600
"""A draft expires this long after its last batch, so a killed rebuild does not hold the feed back for ever."""


def _live(key: str) -> str:
    return key


def _draft(key: str) -> str:
    return f"{key}:draft"


class _Position(NamedTuple):
    origin: str
    cursor: Any
    run: str
    """A random id, new for each rebuild and each unfinished batch, so a slower follower cannot commit stale work."""


_NOT_BEGUN = _Position("", None, "")
_LEFT_BEHIND = "left behind"
"""An origin that no source has, so the projection is rebuilt as soon as it runs again."""


def position_in(redis: Redis, space: Space, copy: Copy = _live, confirmed: bool = False) -> _Position:
    stored = redis.execute_command("HGET", copy(space.position), "at", confirmed=confirmed)
    return msgspec.json.decode(stored, type=_Position) if stored else _NOT_BEGUN


def drop_draft(redis: Redis, space: Space) -> None:
    """Make the next rebuild start afresh."""
    redis.unlink(_draft(space.position))


def rewrite(redis: Redis, space: Space, commands: Callable[[], Iterable[Command]]) -> None:
    """Change the live copy outside a fold. The commands are made again if anyone else changes it first."""
    while True:
        position = position_in(redis, space)
        moved = ("HSET", space.position, "at", _stored(position._replace(run=secrets.token_hex(8))))
        if not (output := [*commands()]) or write_if(redis, space.position, "at", _stored(position), [*output, moved]):
            return


class Follower:
    """Keeps one projection up to date. Several may run at once, in any processes: each batch is committed once."""

    def __init__(self, redis: Redis, projection: Projection[Any]) -> None:
        self._redis = redis
        self._projection = projection
        self._keys = [projection.space.position, *(projection.keys or ())]
        self._catching_up = threading.Lock()
        self.name = projection.name
        self.source = projection.follows
        self.can_rebuild = projection.keys is not None

    def follow(self) -> bool:
        """Fold one batch. True if there may be more."""
        origin = self.source.origin()
        if origin is None:
            return False
        try:
            position = self._position(_live)
            # Under a new origin, the old figures show until the new ones are whole.
            return self._advance(_live, position) if position.origin == origin else self._build(origin)
        except OutOfMemoryError:  # The read model lags until there is room, and can still be read.
            return False

    def catch_up(self) -> None:
        """Fold until nothing is left. Threads take turns, since all would fold the same batch, but none waits long."""
        has_turn = self._catching_up.acquire(timeout=_LONGEST_WAIT_SECONDS)
        try:
            while self.follow():
                pass
        finally:
            if has_turn:
                self._catching_up.release()

    def rebuild(self, advance: Callable[[], None] = lambda: None) -> None:
        """Fold everything again into a draft, and put that in place of the live keys in one step."""
        drop_draft(self._redis, self._projection.space)
        while (origin := self.source.origin()) is not None and self._build(origin, advance):
            pass

    def is_behind(self) -> bool:
        origin, position = self.source.origin(), self._position(_live)
        if origin is None:
            return False
        return position.origin != origin or self.source.unread_since(position.cursor) is not None

    def lag(self, now: int) -> float:
        """The age in seconds of the oldest item that is not yet folded."""
        position = self._position(_live)
        since = self.source.unread_since(position.cursor) if position.origin == self.source.origin() else None
        return max(0, now - since) / 1000 if since else 0.0

    def cursors(self) -> list[Any]:
        """The live copy's cursor and any rebuild's, as the replicas have them, so no failover can set them back."""
        draft = self._position(_draft, confirmed=True)  # First, since a swap may turn it into the live one.
        return [self._position(_live, confirmed=True).cursor, *([] if draft == _NOT_BEGUN else [draft.cursor])]

    def give_up_place(self, is_lost: Callable[[Any], bool]) -> bool:
        """Give up each cursor that `is_lost` says the source will trim past, so that a rebuild follows.

        True if the live copy's cursor is newly lost.
        """
        draft, live = self._position(_draft), self._position(_live)
        if draft != _NOT_BEGUN and is_lost(draft.cursor):
            self._write_at(_draft, draft, [("UNLINK", _draft(self._keys[0]))])
        if live.origin == _LEFT_BEHIND or not is_lost(live.cursor):
            return False
        while self.can_rebuild and not self._commit(_live, live, live._replace(origin=_LEFT_BEHIND), []):
            live = self._position(_live)
        return True

    def _position(self, copy: Copy, confirmed: bool = False) -> _Position:
        return position_in(self._redis, self._projection.space, copy, confirmed)

    def _advance(self, copy: Copy, position: _Position, advance: Callable[[], None] = lambda: None) -> bool:
        items, cursor, has_more = self.source.read(position.cursor)
        if cursor == position.cursor:
            return False
        output = [*self._projection.fold(items, copy)]
        if output and output[-1] is UNFINISHED:
            self._commit(copy, position, position._replace(run=secrets.token_hex(8)), output[:-1])
            return True
        if not self._commit(copy, position, position._replace(cursor=cursor), output):
            return True
        for _ in items:
            advance()
        return has_more

    def _build(self, origin: str, advance: Callable[[], None] = lambda: None) -> bool:
        """One step of a rebuild. True if there is more to do."""
        position = self._position(_draft)
        if position == _NOT_BEGUN or position.origin != origin:
            begun = _Position(origin, self.source.start(), secrets.token_hex(8))
            self._commit(_draft, position, begun, [("UNLINK", *map(_draft, self._keys))])
            return True
        live = self._position(_live)
        return self._advance(_draft, position, advance) or not self._swap(position.run, live)

    def _commit(self, copy: Copy, old: _Position, new: _Position, output: list[Command]) -> bool:
        output.append(("HSET", copy(self._keys[0]), "at", msgspec.json.encode(new)))
        if copy is _draft:
            output += [("EXPIRE", _draft(key), _DRAFT_KEPT_SECONDS) for key in self._keys]
        return self._write_at(copy, old, output)

    def _swap(self, run: str, live: _Position) -> bool:
        """Put the draft in place of the live copy.

        False if that has moved since the draft caught up: readers would see it step back.
        """
        position = self._position(_draft)
        commands: list[Command] = [("EXPECT", self._keys[0], "at", _stored(live)), ("UNLINK", *self._keys)]
        for key in self._keys:
            if self._redis.exists(_draft(key)):
                commands += ("RENAME", _draft(key), key), ("PERSIST", key)
        return position.run == run and self._write_at(_draft, position, commands)

    def _write_at(self, copy: Copy, position: _Position, commands: list[Command]) -> bool:
        """Run the commands if the copy is still at `position`.

        False, with nothing written, if another follower has moved it.
        """
        return write_if(self._redis, copy(self._keys[0]), "at", _stored(position), commands)


def _stored(position: _Position) -> bytes:
    return b"" if position == _NOT_BEGUN else msgspec.json.encode(position)
