"""Buchholz and Sonneborn-Berger from a cross-table, with FIDE's rules of 2024 for rounds that were not played."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias


class Cell(NamedTuple):
    """One player's round."""

    points: Fraction
    opponents: Sequence[str] = ()
    """Nobody, if the round was not played."""


CrossTable: TypeAlias = Mapping[str, Sequence[Cell | None]]
"""Each player's rounds, in order. None is a round in which they were not paired."""


def total(row: Sequence[Cell | None]) -> Fraction:
    return sum((cell.points for cell in row if cell), Fraction())


def tiebreaks_of(rows: CrossTable, after_leaving: Fraction) -> dict[str, tuple[Fraction, Fraction]]:
    """To their opponents, a player who left is worth `after_leaving` more for each round since.

    A table counts with the mean of its opponents, so that a large one weighs no more than a small one, or a bye.
    """
    worth = {player: total(row) + after_leaving * _rounds_since_leaving(row) for player, row in rows.items()}
    tiebreaks = {}
    for player, row in rows.items():
        own, buchholz, sonneborn_berger = total(row), Fraction(), Fraction()
        for cell in row:
            points, opponents = cell or Cell(Fraction())
            strength = sum((worth[each] for each in opponents), Fraction()) / len(opponents) if opponents else own
            buchholz += strength
            sonneborn_berger += strength * points
        tiebreaks[player] = buchholz, sonneborn_berger
    return tiebreaks


def _rounds_since_leaving(row: Sequence[Cell | None]) -> int:
    return next((count for count, cell in enumerate(reversed(row)) if cell), len(row))
