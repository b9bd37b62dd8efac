"""Ratings, players' histories and each game's statistics, folded in the ledger's order."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import msgspec

from eonlog.events.ledger.entries import Entry, Ledger
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import RATINGS
from eonlog.projections.ratings import skill
from eonlog.projections.ratings.results import Result
from eonlog.projections.ratings.skill import Standing, Totals
from eonlog.referee.match import BOT_PREFIX

Row = TypeVar("Row")

_BATCH = 200


class _Keys(NamedTuple):
    position: str
    """Hash: `at` is a `_Position`."""
    standings: str
    """Hash: by `GAME|COMPETITOR`."""
    totals: str
    """Hash: by `GAME|SEATS`."""
    board: str
    """Sorted by text: `GAME|PLACE|COMPETITOR`, best first."""
    history: str
    """Sorted by text: `PLAYER|GAME|INDEX|` and a `Step`."""

    @classmethod
    def of(cls, copy: str) -> Self:
        return cls(*(RATINGS.key(copy, name) for name in cls._fields))


_LIVE = _Keys.of("live")
_DRAFT = _Keys.of("draft")
"""A rebuild fills these, and then puts them in place of the live ones in one step."""


class _Position(NamedTuple):
    origin: str
    folded: int
    run: str
    """Differs for each fold from the start, so that a slow twin cannot take a later one for its own."""


@dataclass(frozen=True)
class Step:
    """What one match did to one player's rating."""

    index: int
    match: str
    game: str
    ended_at: int
    seat: int
    seats: int
    result: str
    change: float
    after: Standing


class Ratings:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._ledger = Ledger(redis)

    def is_behind(self) -> bool:
        position, signed = self._position(_LIVE), self._ledger.checkpoint()
        return signed is not None and (position is None or position[:2] != (signed.origin, signed.size))

    def follow(self) -> bool:
        """Fold one batch. True if there may be more."""
        position, signed = self._position(_LIVE), self._ledger.checkpoint()
        if position and signed and position.origin != signed.origin:
            # The ledger may have lost matches that were counted. The old figures show until the new ones are whole.
            return self._advance(_DRAFT) or not self._swap()
        return self._advance(_LIVE)

    def rebuild(self, advance: Callable[[], None] = lambda: None) -> None:
        self._redis.unlink(*_DRAFT)
        while self._ledger.checkpoint() and (self._advance(_DRAFT, advance) or not self._swap()):
            pass

    def standings(self, wanted: Sequence[tuple[str, str]]) -> list[Standing | None]:
        """For each pair of a game and a competitor."""
        return self._rows(_LIVE.standings, [f"{game}|{who}" for game, who in wanted], Standing)

    def totals(self, game: str) -> dict[int, Totals]:
        found = self._redis.hscan_iter(_LIVE.totals, count=1000)
        rows = [msgspec.json.decode(row, type=Totals) for field, row in found if field.startswith(f"{game}|".encode())]
        return {len(row.wins_by_seat): row for row in sorted(rows, key=lambda row: len(row.wins_by_seat))}

    def board(self, game: str, offset: int, most: int) -> list[str]:
        """Competitors, best first."""
        members = self._redis.zrangebylex(_LIVE.board, f"[{game}|", f"({game}|~", offset, most)
        return [member.decode().split("|", 2)[2] for member in members]

    def history(self, player: str, games: Sequence[str], before: int | None, most: int) -> list[Step]:
        """Newest first, from below a ledger index."""
        end = "~" if before is None else f"{before:012}"
        pipeline = self._redis.pipeline(transaction=False)
        for game in games:
            pipeline.zrevrangebylex(_LIVE.history, f"({player}|{game}|{end}", f"[{player}|{game}|", 0, most)
        members = [member for found in pipeline.execute() for member in found]
        steps = [msgspec.json.decode(member.split(b"|", 3)[3], type=Step) for member in members]
        return sorted(steps, key=lambda step: -step.index)[:most]

    def _position(self, keys: _Keys) -> _Position | None:
        return self._rows(keys.position, ["at"], _Position)[0]

    def _advance(self, keys: _Keys, advance: Callable[[], None] = lambda: None) -> bool:
        """Only as far as the checkpoint: what is signed is not taken back."""
        position, signed = self._position(keys), self._ledger.checkpoint()
        if signed is None:
            return False
        if position is None or position.origin != signed.origin:
            if position and keys is _LIVE:
                return True
            self._commit(keys, position, _Position(signed.origin, 0, secrets.token_hex(8)), [("UNLINK", *keys)])
            return True
        span = range(position.folded, min(signed.size, position.folded + _BATCH))
        if not span:
            return False
        output = list(self._fold(keys, span, self._ledger.entries(span)))
        if not self._commit(keys, position, position._replace(folded=span.stop), output):
            return True
        for _ in span:
            advance()
        return span.stop < signed.size

    def _commit(self, keys: _Keys, old: _Position | None, new: _Position, output: list[Command]) -> bool:
        move = ("HSET", keys.position, "at", msgspec.json.encode(new))
        return write_if(self._redis, keys.position, "at", msgspec.json.encode(old) if old else "", [*output, move])

    def _swap(self) -> bool:
        position, signed = self._position(_DRAFT), self._ledger.checkpoint()
        if position is None or signed is None or position[:2] != (signed.origin, signed.size):
            return False
        moves = [
            ("RENAME", draft, live) for draft, live in zip(_DRAFT, _LIVE, strict=True) if self._redis.exists(draft)
        ]
        return write_if(self._redis, _DRAFT.position, "at", msgspec.json.encode(position), [("UNLINK", *_LIVE), *moves])

    def _fold(self, keys: _Keys, span: range, entries: list[Entry]) -> Iterator[Command]:
        counted = [
            (index, entry.match, result)
            for index, entry in zip(span, entries, strict=True)
            if not entry.unrated and skill.counts(result := msgspec.convert(entry.result, Result))
        ]
        competitors = list({f"{result.game}|{who}" for _, _, result in counted for who in result.seats})
        tables = list({f"{result.game}|{len(result.seats)}" for _, _, result in counted})
        standings = dict(zip(competitors, self._rows(keys.standings, competitors, Standing), strict=True))
        totals = dict(zip(tables, self._rows(keys.totals, tables, Totals), strict=True))
        for index, match, result in counted:
            game, table = result.game, f"{result.game}|{len(result.seats)}"
            totals[table] = skill.add_up(result, totals[table])
            yield "HSET", keys.totals, table, msgspec.json.encode(totals[table])
            before = {who: standings[f"{game}|{who}"] or Standing() for who in result.seats}
            for who, after in skill.rate(result, before).items():
                standings[f"{game}|{who}"] = after
                yield "HSET", keys.standings, f"{game}|{who}", msgspec.json.encode(after)
                yield "ZREM", keys.board, _on_board(game, who, before[who])
                yield "ZADD", keys.board, 0, _on_board(game, who, after)
                if not who.startswith(BOT_PREFIX):
                    seat, change = result.seats.index(who), after.rating - before[who].rating
                    outcome = skill.seat_result(result, seat)
                    step = Step(index, match, game, result.ended_at, seat, len(result.seats), outcome, change, after)
                    yield "ZADD", keys.history, 0, f"{who}|{game}|{index:012}|".encode() + msgspec.json.encode(step)

    def _rows(self, key: str, fields: Sequence[str], kind: type[Row]) -> list[Row | None]:
        rows = self._redis.hmget(key, fields) if fields else []
        return [msgspec.json.decode(row, type=kind) if row else None for row in rows]


def _on_board(game: str, who: str, standing: Standing) -> str:
    return f"{game}|{10**13 - round(standing.rating * 10**6):014}|{who}"
