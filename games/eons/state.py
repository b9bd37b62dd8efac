"""The table."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, TypeAlias

import msgspec

from eonlog.games.eons.cards import Card, Cosmos
from eonlog.games.eons.cubes import Heap
from eonlog.games.kit import Ending, Setup, Table

RULES = 2
SEATS = range(2, 6)
HAND_SIZE = 7
STARTING_CUBES = {"hydrogen": 4, "carbon": 3, "oxygen": 2, "iron": 1}
STARTING_ESSENCE = 10
LAST_EON = 40
"""A house rule: entropy never moves if nobody builds, so a match needs another way to end."""


@dataclass(frozen=True)
class Options:
    extra_entropy: Annotated[
        int,
        msgspec.Meta(ge=0, le=12, title="Longer game", description="Start the entropy countdown this much higher."),
    ] = 0


class Phase(StrEnum):
    CREATE = "create"
    ACCOUNT = "account"
    PLAN = "plan"
    FUSION = "fusion"
    HARVEST = "harvest"
    """The second half of the book's FUSION phase."""
    PURCHASE = "purchase"


@dataclass
class Body:
    """A card in play. Its id is the card's, and a number that counts the bodies of the match: `red-dwarf-3`."""

    id: str
    card: Card
    fuel: Heap = field(default_factory=dict)
    fresh: Heap = field(default_factory=dict)
    """Newly fused cubes, until the harvest."""
    must_fuse: bool = False
    attachments: list[Card] = field(default_factory=list)

    @property
    def points(self) -> int:
        return (
            self.card.points + sum(card.points for card in self.attachments) if self.attachments else self.card.points
        )

    @property
    def income(self) -> int:
        return (
            self.card.income + sum(card.income for card in self.attachments) if self.attachments else self.card.income
        )


@dataclass
class Architect:
    """All that one seat has."""

    hand: list[str] = field(default_factory=list)
    pool: Heap = field(default_factory=dict)
    essence: int = 0
    points: int = 0
    """As of the last ACCOUNT."""
    bodies: dict[str, Body] = field(default_factory=dict)
    focus: str | None = None
    focus_moved: bool = False
    chosen_orbits: list[str] | None = None
    """The planets put into orbit for this ACCOUNT, once the seat has said."""


@dataclass
class State:
    setup: Setup[Cosmos, Options]
    architects: list[Architect]
    deck: list[str]
    stockpile: Heap
    starting_entropy: int
    entropy: int
    discards: list[str] = field(default_factory=list)
    destroyed: Heap = field(default_factory=dict)
    bodies_created: int = 0

    eon: int = 0
    phase: Phase = Phase.CREATE
    order: list[int] = field(default_factory=list)
    """High to low."""
    queue: list[int] = field(default_factory=list)
    """In CREATE, PLAN and PURCHASE, the seats that have a turn to come, the next one first."""
    turn: int = 0
    card_played: bool = False
    refocusing: int | None = None
    """The seat whose focused body was just destroyed, while it may place the token again."""
    narrowed: dict[str, dict[str, int]] = field(default_factory=dict)
    """By star and recipe, the times to which a long list of reactions is cut, until any star fuses or dies."""
    ending: Ending | None = None

    @property
    def pack(self) -> Cosmos:
        return self.setup.pack


Board: TypeAlias = Table[State]


def new_state(setup: Setup[Cosmos, Options]) -> State:
    pack = setup.pack
    entropy = next(row.entropy for row in pack.entropy if row.seats == setup.seats) + setup.options.extra_entropy
    return State(
        setup,
        [Architect() for _ in range(setup.seats)],
        deck=sorted(card.id for card in pack.cards for _ in range(card.copies)),
        stockpile=next(row.heap for row in pack.stockpile if row.seats == setup.seats),
        starting_entropy=entropy,
        entropy=entropy,
    )


def census(state: State) -> dict[str, int]:
    cards = Counter(state.deck + state.discards)
    cubes = Counter(state.stockpile) + Counter(state.destroyed)
    for architect in state.architects:
        cards.update(architect.hand)
        cubes.update(architect.pool)
        for body in architect.bodies.values():
            cards.update(card.id for card in (body.card, *body.attachments))
            cubes.update(body.fuel)
            cubes.update(body.fresh)
    return {**cards, **cubes}
