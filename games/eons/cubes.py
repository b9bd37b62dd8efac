"""The five elements, and amounts of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Self, TypeAlias

import msgspec

from eonlog.games.kit import joined


class Element(StrEnum):
    HYDROGEN = "hydrogen"
    CARBON = "carbon"
    OXYGEN = "oxygen"
    IRON = "iron"
    URANIUM = "uranium"


ELEMENTS = tuple(element.value for element in Element)
SYMBOLS = dict(zip(ELEMENTS, ("H", "C", "O", "Fe", "U"), strict=True))
MOST_IN_A_CELL = 12

Heap: TypeAlias = dict[str, int]
"""Cubes by element. An element that is missing counts as 0."""

_Amount: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MOST_IN_A_CELL)]
_SPELLINGS = {spelling.casefold(): name for name, symbol in SYMBOLS.items() for spelling in (name, symbol)}


def tidy(cubes: Mapping[str, int]) -> Heap:
    """A copy without zeros, lightest element first."""
    return {element: cubes[element] for element in ELEMENTS if cubes.get(element)} if cubes else {}


def add(heap: Heap, cubes: Mapping[str, int], times: int = 1) -> None:
    for element, number in cubes.items():
        if total := heap.get(element, 0) + number * times:
            heap[element] = total
        else:
            heap.pop(element, None)


def move(cubes: Mapping[str, int], origin: Heap, destination: Heap) -> None:
    moved = dict(cubes)  # `cubes` may be `origin` itself.
    add(origin, moved, -1)
    add(destination, moved)


def covers(heap: Mapping[str, int], cubes: Mapping[str, int]) -> bool:
    return all(heap.get(element, 0) >= number for element, number in cubes.items())


def amounts(cubes: Mapping[str, int], essence: int = 0) -> str:
    """`2 hydrogen, 1 iron and 3 Essence`."""
    phrases = [f"{number} {element}" for element, number in tidy(cubes).items()]
    return joined([*phrases, f"{essence} Essence"] if essence else phrases)


def formula(cubes: Mapping[str, int]) -> str:
    """`2 H + 1 Fe`."""
    return " + ".join(f"{number} {SYMBOLS[element]}" for element, number in tidy(cubes).items())


@dataclass(frozen=True)
class Cubes:
    """A pack's cell such as `2 H + 1 Fe`."""

    hydrogen: _Amount = 0
    carbon: _Amount = 0
    oxygen: _Amount = 0
    iron: _Amount = 0
    uranium: _Amount = 0

    @cached_property
    def heap(self) -> Mapping[str, int]:
        return tidy({element: getattr(self, element) for element in ELEMENTS})

    @classmethod
    def from_cell(cls, text: str) -> Self:
        heap: Heap = {}
        for term in text.split("+") if text.strip() else ():
            parts = re.fullmatch(r"([0-9]{0,6})\s*([a-z]+)", term.strip().casefold())
            if parts is None or parts[2] not in _SPELLINGS:
                raise ValueError(f"{term.strip()!r} is not an amount of H, C, O, Fe or U; write cubes as 2 H + 1 Fe")
            add(heap, {_SPELLINGS[parts[2]]: int(parts[1] or 1)})
        if any(number > MOST_IN_A_CELL for number in heap.values()):
            raise ValueError(f"a cell may hold at most {MOST_IN_A_CELL} cubes of one element")
        return cls(**heap)

    def to_cell(self) -> str:
        return formula(self.heap)


NO_CUBES = Cubes()
