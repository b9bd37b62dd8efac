"""The table, and the figures that the rulebook fixes."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.vocabulary import Bonus, Deed, Stat
from eonlog.games.kit import Setup

SEATS = range(2, 7)
HAND = 5
EVENT_PILE = 3
CUBES = 25
FIRST_CUBES = 4
MOST_CURSES = 3
PLAGUE_TOKENS = 13
PLAGUE_LOSS = 2
OMEN_FAVOR = 7
LEGION_FAVOR = 7
BARRIER_KEEP = 2
HUMBLE_CARDS = 10
POWER_COSTS = {"march": 1, "dispel": 2, "curse": 3, "plague": 4}


@dataclass(frozen=True)
class Options:
    dark_favor: Annotated[
        bool, Meta(title="Dark Favor", description="Territories also score each time an Omen is revealed.")
    ] = False
    legacy_of_evil: Annotated[
        bool, Meta(title="Legacy of Evil", description="Starting decks have a Supplicant in place of one Initiate.")
    ] = False
    arcane_barrier: Annotated[
        bool, Meta(title="Arcane Barrier", description="A Divination keeps at most 2 cards, whatever the Scour.")
    ] = False
    humble_fervor: Annotated[
        bool, Meta(title="Humble Fervor", description="A turn reveals at most 10 cards, whatever the Zeal.")
    ] = False
    cult_legion: Annotated[
        bool, Meta(title="Cult Legion", description="The one cult with the most Initiates gains 7 Favor.")
    ] = False


class Phase(StrEnum):
    EVENT = "event"
    TURNS = "turns"
    ROUND_END = "round_end"
    ARMAGEDDON = "armageddon"


class Step(StrEnum):
    ZEAL = "zeal"
    DIVINATION = "divination"
    INFLUENCE = "influence"
    AGGRESSION = "aggression"
    SACRIFICE = "sacrifice"


STEPS = tuple(Step)
STEP_STATS: dict[Step, tuple[Stat, ...]] = {
    Step.ZEAL: (Stat.ZEAL,),
    Step.DIVINATION: (Stat.DIVINATION, Stat.SCOUR),
    Step.INFLUENCE: (Stat.INFLUENCE, Stat.INSPIRE, Stat.DISCOUNT),
    Step.AGGRESSION: (Stat.AGGRESSION,),
    Step.SACRIFICE: (),
}


@dataclass
class Cult:
    """One seat's play area. Decks are listed top first."""

    deck: list[str] = field(default_factory=list)
    hand: list[str] = field(default_factory=list)
    discard: list[str] = field(default_factory=list)
    pyre: list[str] = field(default_factory=list)
    auras: list[str] = field(default_factory=list)
    omens: list[str] = field(default_factory=list)
    pool: int = CUBES
    curses: int = 0
    kills: int = 0
    dark_favor: int = 0


@dataclass
class Turn:
    seat: int
    step: Step = Step.ZEAL
    unused: list[str] = field(default_factory=list)
    """Revealed cards that can still be sacrificed."""
    used: list[str] = field(default_factory=list)
    revealed: int = 0
    bonuses: list[Bonus] = field(default_factory=list)
    """Those that hold for this turn whatever happens: from territories and Edicts."""
    spent: dict[Stat, int] = field(default_factory=dict)
    counted_curses: int | None = None
    """Fixed when Influence is counted."""
    divined: list[str] = field(default_factory=list)
    marched: dict[str, int] = field(default_factory=dict)
    """By territory, the cubes that have arrived by March."""
    advanced: dict[str, int] = field(default_factory=dict)
    slaughter_left: dict[str, int] | None = None
    """By territory, once Slaughter has begun."""


@dataclass(frozen=True)
class OwedDeed:
    seat: int
    card: str
    deed: Deed


@dataclass(frozen=True)
class ActiveEvent:
    card: str
    seats: tuple[int, ...]


@dataclass
class State:
    setup: Setup[Cards, Options]
    cults: list[Cult]
    conclave: dict[str, int]
    arcana: list[str]
    cubes: dict[str, list[int]]
    """By territory, then by seat."""
    plagues: dict[str, int] = field(default_factory=dict)
    event_deck: list[str] = field(default_factory=list)
    boxed: list[str] = field(default_factory=list)
    """The Events and Omens that this match does not use."""
    revealed: list[str] = field(default_factory=list)
    reveal_due: bool = False
    events: list[ActiveEvent] = field(default_factory=list)
    omen: str | None = None
    deeds: list[OwedDeed] = field(default_factory=list)
    deeds_done: int = 0
    phase: Phase = Phase.ROUND_END
    round: int = 0
    marker: int = 0
    turns_taken: int = 0
    turn: Turn | None = None

    @classmethod
    def new(cls, setup: Setup[Cards, Options]) -> "State":
        return cls(
            setup,
            cults=[Cult() for _ in range(setup.seats)],
            conclave={row.id: row.copies for row in setup.pack.cultists},
            arcana=sorted(setup.pack.arcana),
            cubes={territory: [0] * setup.seats for territory in setup.pack.territory},
        )

    @property
    def cards(self) -> Cards:
        return self.setup.pack

    @property
    def playing(self) -> Turn:
        """The turn, for rules that apply only during one."""
        assert self.turn is not None
        return self.turn

    @property
    def plague_tokens(self) -> int:
        return PLAGUE_TOKENS - sum(self.plagues.values())

    def turn_order(self) -> list[int]:
        return [(self.marker + place) % self.setup.seats for place in range(self.setup.seats)]

    def owned(self, seat: int) -> list[str]:
        """Every card of a cult, wherever it is."""
        cult = self.cults[seat]
        in_play = self.turn.unused + self.turn.used if self.turn and self.turn.seat == seat else []
        return [*cult.deck, *cult.hand, *cult.discard, *cult.pyre, *cult.auras, *in_play]

    def garrisons(self, seat: int) -> dict[str, int]:
        """A cult's cubes, in the territories where it has any."""
        return {territory: cubes[seat] for territory, cubes in self.cubes.items() if cubes[seat]}

    def dominated(self, seat: int) -> list[str]:
        return [territory for territory, cubes in self.cubes.items() if cubes[seat] and sole_leader(cubes) == seat]


def sole_leader(counts: list[int]) -> int | None:
    """The seat with strictly the most. With two seats or more, that is at least 1."""
    most = max(counts)
    return counts.index(most) if counts.count(most) == 1 else None
