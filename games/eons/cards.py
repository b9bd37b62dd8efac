"""What a pack may say."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, TypeAlias

import msgspec

from eonlog.games.eons.cubes import ELEMENTS, NO_CUBES, Cubes, Element, Heap, add, amounts, tidy
from eonlog.games.kit import Row, slug

Name: TypeAlias = Annotated[str, msgspec.Meta(min_length=1, max_length=40)]
Figure: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=30)]
Seats: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=5)]
Stock: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=40)]


class Kind(StrEnum):
    STAR = "star"
    PLANET = "planet"
    NEBULA = "nebula"
    BLACK_HOLE = "black-hole"
    NEUTRON_STAR = "neutron-star"
    LIFE = "life"
    CIVILIZATION = "civilization"
    EVENT = "event"


REMNANTS = frozenset({Kind.BLACK_HOLE, Kind.NEUTRON_STAR})
BODIES = REMNANTS | {Kind.STAR, Kind.PLANET, Kind.NEBULA}
ATTACHMENTS = frozenset({Kind.LIFE, Kind.CIVILIZATION})


class Target(StrEnum):
    NONE = "none"
    STAR = "star"
    NEBULA = "nebula"
    PLANET = "planet"
    HABITABLE_PLANET = "habitable-planet"
    LIVING_PLANET = "living-planet"


class Whose(StrEnum):
    ANY = "any"
    OWN = "own"
    RIVAL = "rival"


class Impact(StrEnum):
    """What a card does to its target."""

    NONE = "none"
    DESTROY = "destroy"
    STERILIZE = "sterilize"
    SIPHON = "siphon"


@dataclass(frozen=True)
class Terms(Row):
    """One way to play a card: what it costs, what it is aimed at and what it does."""

    essence: Figure = 0
    fuel: Cubes = NO_CUBES
    returns: Cubes = NO_CUBES
    destroys: Cubes = NO_CUBES
    target: Target = Target.NONE
    whose: Whose = Whose.ANY
    every: bool = False
    effect: Impact = Impact.NONE
    gain: Cubes = NO_CUBES
    gain_essence: Figure = 0

    @cached_property
    def cubes(self) -> Mapping[str, int]:
        """All the cubes that leave the player's pool."""
        total: Heap = {}
        for part in (self.fuel, self.returns, self.destroys):
            add(total, part.heap)
        return tidy(total)


@dataclass(frozen=True)
class _Face(Row):
    name: Name
    kind: Kind
    copies: Annotated[int, msgspec.Meta(ge=1, le=50)] = 1
    points: Figure = 0
    income: Figure = 0
    orbits: Figure = 0
    habitable: bool = False
    counts_as_star: bool = False


@dataclass(frozen=True)
class Card(Terms, _Face):
    """A card's face, and the usual way to play it."""

    @cached_property
    def id(self) -> str:
        return slug(self.name)

    @cached_property
    def is_star(self) -> bool:
        """For targeting and entropy. Only a card of the kind `star` fuses."""
        return self.kind is Kind.STAR or self.counts_as_star


@dataclass(frozen=True)
class _Heading(Row):
    card: Name
    way: Name


@dataclass(frozen=True)
class Alternative(Terms, _Heading):
    """Another way to play a card. Its terms replace all of the usual ones."""


@dataclass(frozen=True)
class Recipe(Row):
    """A line of the fusion chart. One that costs Essence is never compulsory."""

    name: Name
    takes: Cubes
    gives: Cubes
    essence: Figure = 0

    @cached_property
    def id(self) -> str:
        return slug(self.name)


@dataclass(frozen=True)
class Price(Row):
    element: Element
    essence: Annotated[int, msgspec.Meta(ge=1, le=30)]


@dataclass(frozen=True)
class Stockpile(Row):
    seats: Seats
    hydrogen: Stock
    carbon: Stock
    oxygen: Stock
    iron: Stock
    uranium: Stock

    @property
    def heap(self) -> Heap:
        return tidy({element: getattr(self, element) for element in ELEMENTS})


@dataclass(frozen=True)
class StartingEntropy(Row):
    seats: Seats
    entropy: Annotated[int, msgspec.Meta(ge=1, le=60)]


@dataclass(frozen=True, eq=False)
class Play:
    """A card with one of its ways. `way` is None for the usual one."""

    card: Card
    terms: Terms
    way: str | None

    @cached_property
    def action(self) -> str:
        return f"play:{self.card.id}:{slug(self.way)}" if self.way else f"play:{self.card.id}"

    @cached_property
    def label(self) -> str:
        way = f" ({self.way})" if self.way else ""
        return f"Play {self.card.name}{way} for {amounts(self.terms.cubes, self.terms.essence)}"


@dataclass(frozen=True)
class Cosmos:
    """The contents of a pack."""

    cards: tuple[Card, ...]
    recipes: tuple[Recipe, ...]
    prices: tuple[Price, ...]
    stockpile: tuple[Stockpile, ...]
    entropy: tuple[StartingEntropy, ...]
    alternatives: tuple[Alternative, ...] = ()

    @cached_property
    def card(self) -> Mapping[str, Card]:
        return {card.id: card for card in self.cards}

    @cached_property
    def plays_of(self) -> Mapping[str, list[Play]]:
        plays = {card.id: [Play(card, card, None)] for card in self.cards}
        for other in self.alternatives:
            plays[slug(other.card)].append(Play(self.card[slug(other.card)], other, other.way))
        return plays

    @cached_property
    def play(self) -> Mapping[str, Play]:
        """By the id of its action."""
        return {play.action: play for plays in self.plays_of.values() for play in plays}

    @cached_property
    def price(self) -> Mapping[str, int]:
        return tidy({row.element.value: row.essence for row in self.prices})
