"""Stores seeks (requests for opponents), and the pairings that are not settled yet.

They are in Redis, not in a process.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import msgspec

from eonlog.events.redis.connection import Redis, Script, write_if
from eonlog.events.redis.redis_keys import Space

SEEKS = Space("seeks")
LAPSE_MS = 60_000
PRESENT_MS = 5000
"""A live seek is paired only within this time of its player's last request."""

_ROWS = SEEKS.key("rows")
"""Hash: each player's seek."""
_SEEN = SEEKS.key("seen")
"""Sorted set: players, by their last request."""
_PAIRINGS = SEEKS.key("pairings")
"""Sorted set: pairings, by when each next needs a worker."""
_PAIR = Script(__file__, "pair")


@dataclass(frozen=True)
class Seek:
    player: str
    game: str
    seats: int
    clock: dict[str, Any] | None
    skill: float
    since: int
    match: str | None = None
    live: bool = False
    """The player keeps asking, will sit down at once, and wants no second match."""

    @property
    def terms(self) -> bytes:
        """Seeks can share a table if these are equal."""
        return msgspec.json.encode([self.game, self.seats, self.clock], order="sorted")


class Pairing(NamedTuple):
    match: str
    game: str
    clock: dict[str, Any] | None
    players: list[str]
    live: tuple[str, ...] = ()
    """The players whose seeks were live."""


@dataclass(frozen=True)
class Board:
    redis: Redis
    now: Callable[[], int]

    def peek(self, player: str) -> Seek | None:
        seek, seen_at = self._row(player), self.redis.zscore(_SEEN, player)
        return seek if (seen_at or 0) > self.now() - LAPSE_MS else None

    def get(self, player: str) -> Seek | None:
        """As `peek`, and it keeps the seek from lapsing."""
        if seek := self.peek(player):
            self.redis.zadd(_SEEN, {player: self.now()}, xx=True)
        return seek

    def change(self, player: str, edit: Callable[[Seek | None], Seek | None]) -> tuple[Seek | None, Seek | None]:
        """Edit a player's seek, and give it as it was before and after. No pairing can come between the two."""
        while True:
            old = self._row(player)
            new = edit(old)
            writes: list[tuple[Any, ...]] = [("HDEL", _ROWS, player), ("ZREM", _SEEN, player)]
            if new:
                writes = [("HSET", _ROWS, player, _row_of(new)), ("ZADD", _SEEN, self.now(), player)]
            if write_if(self.redis, _ROWS, player, _row_of(old) if old else "", writes):
                return old, new

    def is_in_use(self) -> bool:
        return bool(self.redis.exists(_ROWS, _PAIRINGS))

    def unpaired(self) -> list[Seek]:
        """The seeks that can be paired now. Lapsed ones are dropped on the way."""
        lasting, present = self._seen_within(LAPSE_MS), self._seen_within(PRESENT_MS)
        seeks = [msgspec.json.decode(row, type=Seek) for row in self.redis.hvals(_ROWS)]
        for seek in seeks:
            # The seek may have been made since `lasting` was read.
            if seek.player not in lasting and self.get(seek.player) is None:
                self.drop(seek)
        return [seek for seek in seeks if seek.player in (present if seek.live else lasting) and seek.match is None]

    def drop(self, seek: Seek) -> None:
        writes = [("HDEL", _ROWS, seek.player), ("ZREM", _SEEN, seek.player)]
        write_if(self.redis, _ROWS, seek.player, _row_of(seek), writes)

    def pair(self, match_id: str, seeks: Sequence[Seek]) -> None:
        """Pair all of these seeks, or none if another worker or a player has changed one meanwhile."""
        live = tuple(seek.player for seek in seeks if seek.live)
        pairing = Pairing(match_id, seeks[0].game, seeks[0].clock, [seek.player for seek in seeks], live)
        rows = (word for seek in seeks for word in (seek.player, _row_of(seek), _row_of(replace(seek, match=match_id))))
        _PAIR(self.redis, [_ROWS, _SEEN, _PAIRINGS], [_row_of(pairing), self.now() - LAPSE_MS, *rows])

    def due_pairings(self) -> list[Pairing]:
        return [msgspec.json.decode(row, type=Pairing) for row in self.redis.zrangebyscore(_PAIRINGS, 0, self.now())]

    def put_off(self, pairing: Pairing, until: int | None) -> None:
        if until is None:
            self.redis.zrem(_PAIRINGS, _row_of(pairing))
        else:
            self.redis.zadd(_PAIRINGS, {_row_of(pairing): until}, xx=True)

    def _seen_within(self, milliseconds: int) -> set[str]:
        return {player.decode() for player in self.redis.zrangebyscore(_SEEN, f"({self.now() - milliseconds}", "+inf")}

    def _row(self, player: str) -> Seek | None:
        row = self.redis.hget(_ROWS, player)
        return msgspec.json.decode(row, type=Seek) if row else None


def _row_of(value: Seek | Pairing) -> bytes:
    """A seek or pairing as stored.

    Rows are compared as bytes, so an unset `live` is left out, as in release 1.1's rows.
    """
    if value.live:
        return msgspec.json.encode(value)
    if isinstance(value, Pairing):
        return msgspec.json.encode(value[:-1])
    return msgspec.json.encode({name: each for name, each in vars(value).items() if name != "live"})
