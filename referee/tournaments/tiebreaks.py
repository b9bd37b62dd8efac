"""Buchholz and Sonneborn-Berger from a cross-table, with FIDE's rules of 2024 for rounds that were not played."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple, TypeAlias


class Cell(NamedTuple):
    """One player's round."""

    points: Fraction
    opponents: Sequence[str] = ()
    """Nobody, if the round was not played."""


CrossTable: TypeAlias = Mapping[str, Sequence[Cell | None]]
"""Each player's rounds, in order. None is a round in which they were not paired."""


def total(row: Sequence[Cell | None]) -> Fraction:
    unit, counts = in_one_unit(cell.points for cell in row if cell)
    return Fraction(sum(counts), unit)


def in_one_unit(fractions: Iterable[Fraction]) -> tuple[int, list[int]]:
    """A common denominator, and each numerator over it. Whole numbers are as exact, and many times as quick."""
    ratios = [each.as_integer_ratio() for each in fractions]
    unit = lcm(*{denominator for _, denominator in ratios})
    return unit, [numerator * (unit // denominator) for numerator, denominator in ratios]


def tiebreaks_of(rows: CrossTable, after_leaving: Fraction) -> dict[str, tuple[Fraction, Fraction]]:
    """To their opponents, a player who left is worth `after_leaving` more for each round since.

    A table counts with the mean of its opponents, so that a large one weighs no more than a small one, or a bye.
    """
    own = {player: total(row) for player, row in rows.items()}
    worth = {player: own[player] + after_leaving * _rounds_since_leaving(row) for player, row in rows.items()}
    tiebreaks = {}
    for player, row in rows.items():
        cells = [cell or Cell(Fraction()) for cell in row]
        strength_unit, strengths = in_one_unit(
            _mean([worth[each] for each in cell.opponents] or [own[player]]) for cell in cells
        )
        point_unit, points = in_one_unit(cell.points for cell in cells)
        sonneborn_berger = Fraction(sum(map(mul, strengths, points)), strength_unit * point_unit)
        tiebreaks[player] = Fraction(sum(strengths), strength_unit), sonneborn_berger
    return tiebreaks


def _mean(values: Sequence[Fraction]) -> Fraction:
    return values[0] if len(values) == 1 else sum(values, Fraction()) / len(values)


def _rounds_since_leaving(row: Sequence[Cell | None]) -> int:
    return next((count for count, cell in enumerate(reversed(row)) if cell), len(row))
