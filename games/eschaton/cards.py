"""What a pack may say."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, ClassVar, TypeAlias

from msgspec import Meta

from eonlog.games.eschaton.vocabulary import PRINTED, Bonus, Condition, Deed, Stat
from eonlog.games.kit import Row, slug

ARMAGEDDON = "armageddon"

Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=40)]
Figure: TypeAlias = Annotated[int, Meta(ge=0, le=9)]
Copies: TypeAlias = Annotated[int, Meta(ge=1, le=60)]
Position: TypeAlias = Annotated[int, Meta(ge=0, le=100)]


class Kind(StrEnum):
    CULTIST = "cultist"
    FIEND = "fiend"
    RELIC = "relic"
    EDICT = "edict"
    AURA = "aura"
    EVENT = "event"
    OMEN = "omen"
    TERRITORY = "territory"


@dataclass(frozen=True)
class Named(Row):
    kind: ClassVar[Kind]
    name: Name

    @property
    def id(self) -> str:
        return slug(self.name)


@dataclass(frozen=True, kw_only=True)
class Cultist(Named):
    """`copies` includes the starting decks. `starting` and `legacy` say how many go into each."""

    kind = Kind.CULTIST
    cost: Annotated[int, Meta(ge=1, le=20)]
    zeal: Figure = 0
    divination: Figure = 0
    influence: Figure = 0
    aggression: Figure = 0
    scour: Figure = 0
    inspire: Figure = 0
    favor: Figure = 0
    copies: Copies
    starting: Figure = 0
    legacy: Figure = 0


@dataclass(frozen=True)
class Fiend(Named):
    kind = Kind.FIEND
    zeal: Figure = 0
    divination: Figure = 0
    influence: Figure = 0
    aggression: Figure = 0
    scour: Figure = 0
    inspire: Figure = 0
    favor: Figure = 1
    copies: Copies = 1


@dataclass(frozen=True)
class Relic(Named):
    kind = Kind.RELIC
    favor: Figure
    pair: tuple[Bonus, ...] = ()
    copies: Copies = 1


@dataclass(frozen=True)
class Edict(Named):
    """With `once`, it goes to the Pyre when played."""

    kind = Kind.EDICT
    bonus: tuple[Bonus, ...] = ()
    deeds: tuple[Deed, ...] = ()
    once: bool = False
    copies: Copies = 1


@dataclass(frozen=True)
class Aura(Named):
    kind = Kind.AURA
    bonus: tuple[Bonus, ...]
    copies: Copies = 1


@dataclass(frozen=True)
class Event(Named):
    """Without `who`, it touches every cult. With `hasten`, the next card of the Event deck is revealed after it."""

    kind = Kind.EVENT
    who: Condition | None = None
    bonus: tuple[Bonus, ...] = ()
    deeds: tuple[Deed, ...] = ()
    hasten: bool = False


@dataclass(frozen=True)
class Omen(Named):
    kind = Kind.OMEN
    condition: Condition


@dataclass(frozen=True, kw_only=True)
class Territory(Named):
    kind = Kind.TERRITORY
    favor: Annotated[int, Meta(ge=0, le=20)]
    bonus: tuple[Bonus, ...] = ()
    x: Position
    y: Position
    borders: tuple[str, ...]


DeckCard: TypeAlias = Cultist | Fiend | Relic | Edict | Aura


@dataclass(frozen=True)
class Cards:
    """`citadel` names the territory where cults start, and `legion` the cultist that Cult Legion counts."""

    cultists: tuple[Cultist, ...]
    fiends: tuple[Fiend, ...]
    relics: tuple[Relic, ...]
    edicts: tuple[Edict, ...]
    auras: tuple[Aura, ...]
    events: tuple[Event, ...]
    omens: tuple[Omen, ...]
    territories: tuple[Territory, ...]
    citadel: Name = "The Citadel"
    legion: Name = "Initiate"

    @property
    def tables(self) -> dict[str, tuple[Named, ...]]:
        names = ("cultists", "fiends", "relics", "edicts", "auras", "events", "omens", "territories")
        return {name: getattr(self, name) for name in names}

    @cached_property
    def names(self) -> dict[str, str]:
        return {row.id: row.name for rows in self.tables.values() for row in rows}

    @cached_property
    def card(self) -> dict[str, DeckCard]:
        """Every card that can be in a cult's deck."""
        return self.cultist | {row.id: row for row in self.fiends} | self.relic | self.edict | self.aura

    @cached_property
    def cultist(self) -> dict[str, Cultist]:
        return {row.id: row for row in self.cultists}

    @cached_property
    def relic(self) -> dict[str, Relic]:
        return {row.id: row for row in self.relics}

    @cached_property
    def edict(self) -> dict[str, Edict]:
        return {row.id: row for row in self.edicts}

    @cached_property
    def aura(self) -> dict[str, Aura]:
        return {row.id: row for row in self.auras}

    @cached_property
    def event(self) -> dict[str, Event]:
        return {row.id: row for row in self.events}

    @cached_property
    def omen(self) -> dict[str, Omen]:
        return {row.id: row for row in self.omens}

    @cached_property
    def territory(self) -> dict[str, Territory]:
        return {row.id: row for row in self.territories}

    @cached_property
    def neighbours(self) -> dict[str, tuple[str, ...]]:
        return {row.id: tuple(map(slug, row.borders)) for row in self.territories}

    @cached_property
    def citadel_id(self) -> str:
        return slug(self.citadel)

    @cached_property
    def arcana(self) -> tuple[str, ...]:
        return tuple(card for card, row in self.card.items() if card not in self.cultist for _ in range(row.copies))

    @cached_property
    def printed(self) -> dict[str, dict[Stat, int]]:
        """Each card's stats, without the zeros."""
        return {
            card: {stat: amount for stat in PRINTED if (amount := getattr(row, stat, 0))}
            for card, row in self.card.items()
        }

    @cached_property
    def favor(self) -> dict[str, int]:
        """The cards that are worth Favor."""
        return {card: favor for card, row in self.card.items() if (favor := getattr(row, "favor", 0))}

    def starting_deck(self, *, legacy: bool) -> tuple[str, ...]:
        return tuple(row.id for row in self.cultists for _ in range(row.legacy if legacy else row.starting))
