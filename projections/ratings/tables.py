"""Ratings, players' histories and each game's statistics, folded in the ledger's order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import msgspec

from eonlog.events.redis.connection import Command, Redis
from eonlog.events.redis.redis_keys import Space
from eonlog.projections import blocks
from eonlog.projections.ledger_source import Signed
from eonlog.projections.projection import Copy, Source
from eonlog.projections.ratings import skill
from eonlog.projections.ratings.results import Result, as_ruled
from eonlog.projections.ratings.skill import Standing, Totals
from eonlog.referee.match import BOT_PREFIX

Row = TypeVar("Row")

RATINGS = Space("ratings")


class _Keys(NamedTuple):
    standings: str
    """Hash: by `GAME|COMPETITOR`."""
    totals: str
    """Hash: by `GAME|SEATS`."""
    board: str
    """Sorted by text: `GAME|N|COMPETITOR`. N falls as the rating rises, so the best come first."""
    history: str
    """In `blocks`: `PLAYER|GAME|INDEX|` and a `Step`."""


_LIVE = _Keys(*(RATINGS.key("live", name) for name in _Keys._fields))
HISTORY = _LIVE.history
_STEP_BYTES = 350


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
    reason: str = ""
    opponents: tuple[str, ...] = ()


class Ratings:
    name = "ratings"
    space = RATINGS
    keys: Sequence[str] | None = _LIVE

    def __init__(self, redis: Redis, ledger: Source[Signed]) -> None:
        self._redis = redis
        self.follows = ledger

    def standings(self, wanted: Sequence[tuple[str, str]]) -> list[Standing | None]:
        """The standing, if any, for each pair of a game and a competitor."""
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
        """A player's rated matches, newest first, from below the ledger index `before`."""
        end = "~" if before is None else f"{before:012}"
        spans = [blocks.Span(f"{player}|{game}|", f"{player}|{game}|{end}") for game in games]
        lines = blocks.last_lines(self._redis, HISTORY, spans, most, _STEP_BYTES)
        newest = sorted((line.split(b"|", 3)[2:] for line in lines), reverse=True)[:most]
        return [msgspec.json.decode(step, type=Step) for _, step in newest]

    def fold(self, items: list[Signed], into: Copy) -> Iterator[Command]:
        keys = _Keys(*map(into, _LIVE))
        counted = [
            (index, entry.match, result)
            for index, entry, rulings in items
            if not entry.unrated and skill.counts(result := as_ruled(msgspec.convert(entry.result, Result), rulings))
        ]
        competitors = list({f"{result.game}|{who}" for _, _, result in counted for who in result.seats})
        tables = list({f"{result.game}|{len(result.seats)}" for _, _, result in counted})
        standings = dict(zip(competitors, self._rows(keys.standings, competitors, Standing), strict=True))
        totals = dict(zip(tables, self._rows(keys.totals, tables, Totals), strict=True))
        steps = set()
        for index, match, result in counted:
            game, table = result.game, f"{result.game}|{len(result.seats)}"
            # Abandoned, cancelled and uncontested matches say nothing of the game.
            if result.reason not in ("abandoned", "cancelled") and skill.was_contested(result):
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
                    rivals = tuple(result.seats[each] for each in skill.rivals_of(result, seat))
                    step = Step(
                        index, match, game, result.ended_at, seat, len(result.seats), outcome, change,
                        replace(after, opponents=()), result.reason, rivals,
                    )  # fmt: skip
                    steps.add(f"{who}|{game}|{index:012}|".encode() + msgspec.json.encode(step))
        yield from blocks.changes(self._redis, keys.history, add=steps)

    def _rows(self, key: str, fields: Sequence[str], kind: type[Row]) -> list[Row | None]:
        rows = self._redis.hmget(key, fields) if fields else []
        return [msgspec.json.decode(row, type=kind) if row else None for row in rows]


def _on_board(game: str, who: str, standing: Standing) -> str:
    return f"{game}|{10**13 - round(standing.rating * 10**6):014}|{who}"
