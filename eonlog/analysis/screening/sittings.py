"""What each player did in each match, as far as the screen cares."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from math import inf
from typing import Any, TypeAlias

import msgspec
import orjson

from eonlog.analysis.engine import Database, quoted
from eonlog.games.kit import Game, Transfer
from eonlog.games.kit.effects import restore
from eonlog.games.registry import Games

_ROWS_AT_ONCE = 10_000
_LEAST_GIFT = 3
_LOPSIDED = 3
"""A match's trades are one-sided if a player gives this many times what comes back, and `_LEAST_GIFT` more."""
_USUAL_SHARE = 0.95

# Resigning is needless within the first third of a usual match, or without being behind. Scores show the standing at
# a resignation only if it ended the match.
_SITTINGS = """
WITH scored AS (
    SELECT seats.*, reason, parent, ended_at,
        score = max(score) OVER (PARTITION BY match) AS is_level_or_ahead,
        count(player) OVER (PARTITION BY match) AS players
    FROM seats JOIN matches USING (match)
), usual AS (
    SELECT game, median(actions) AS moves FROM scored
    WHERE reason = 'rules' AND NOT resigned AND timeouts = 0 GROUP BY game
)
SELECT match, game, seat, player, coalesce(won, false), resigned,
    resigned AND (actions < greatest(5, moves / 3) OR reason = 'resignation' AND is_level_or_ahead),
    stand_in OR timeouts >= greatest(3, actions / 3),
    stand_in
FROM scored LEFT JOIN usual USING (game)
WHERE player IS NOT NULL AND players > 1 AND parent IS NULL AND reason NOT IN ('cancelled', 'abandoned')
ORDER BY ended_at, match, seat
"""


@dataclass(slots=True)
class Sitting:
    match: str
    game: str
    seat: int
    player: str
    won: bool
    resigned: bool
    resigned_needlessly: bool
    timed_out: bool
    """Until a bot stood in, or for a quarter of its moves."""
    ended_absent: bool
    can_transfer: bool = False
    gave: Counter[int] = field(default_factory=Counter)
    """By the seat that took it."""
    large_gift: float = inf
    """More than this, beyond what comes back, is seldom given in this game."""

    def surplus(self, other: "Sitting") -> int:
        return self.gave[other.seat] - other.gave[self.seat]

    def lavished(self, other: "Sitting") -> bool:
        return self.surplus(other) > self.large_gift

    def favoured(self, other: "Sitting") -> bool:
        given, got = self.gave[other.seat], other.gave[self.seat]
        return given >= max(_LOPSIDED * got, got + _LEAST_GIFT)

    def gave_up_to(self, other: "Sitting") -> bool:
        return self.resigned_needlessly or self.timed_out or self.favoured(other)


Table: TypeAlias = list[Sitting]
"""The players of one match."""


def read_sittings(database: Database, games: Games) -> list[Table]:
    """Oldest first."""
    by_match: dict[str, Table] = defaultdict(list)
    for row in _rows(database, _SITTINGS):
        sitting = Sitting(*row)
        sitting.can_transfer = sitting.game in games and bool(games[sitting.game].transfers)
        by_match[sitting.match].append(sitting)
    for game in games.values():
        for match, transfer in _transfers(database, game):
            for sitting in by_match.get(match, ()):
                if sitting.seat == transfer.giver:
                    sitting.gave[transfer.taker] += transfer.amount
    for game_id in games:
        _note_large_gift([table for table in by_match.values() if table[0].game == game_id and table[0].can_transfer])
    return list(by_match.values())


def _note_large_gift(matches: list[Table]) -> None:
    surpluses = sorted(giver.surplus(taker) for table in matches for giver, taker in permutations(table, 2))
    for sitting in (each for table in matches for each in table):
        sitting.large_gift = max(_LEAST_GIFT, surpluses[int(_USUAL_SHARE * len(surpluses))])


def unknown_games(database: Database, games: Games) -> list[str]:
    return [game for (game,) in _rows(database, "SELECT DISTINCT game FROM matches ORDER BY game") if game not in games]


def _transfers(database: Database, game: Game[Any]) -> Iterator[tuple[str, Transfer]]:
    for kind, transfers_in in game.transfers.items():
        query = f"""SELECT match, fields FROM effects
            WHERE game = {quoted(game.id)} AND type = {quoted(kind.stored_as)} AND NOT taken_back"""
        for match, fields in _rows(database, query):
            try:
                effect = restore(kind, {"public": orjson.loads(fields)})
            except msgspec.ValidationError:  # No rules wrote it, which is for `verify` to find.
                continue
            yield from ((match, transfer) for transfer in transfers_in(effect))


def _rows(database: Database, query: str) -> Iterator[tuple[Any, ...]]:
    database.execute(query)
    while rows := database.fetchmany(_ROWS_AT_ONCE):
        yield from rows
