"""What a pack may say: Ages, Advances, their sets, and the figures of the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from eonlog.games.kit import Fault, PackFormat, Row, joined, plural, slug

SEATS = range(2, 9)
MOST_ROWS = 200

Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=60)]
Points: TypeAlias = Annotated[int, Meta(ge=0, le=99)]


class Aspect(StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"

    @property
    def opposite(self) -> "Aspect":
        return Aspect.NEGATIVE if self is Aspect.POSITIVE else Aspect.POSITIVE


class Sort(StrEnum):
    """What an offer can ask for without naming a card. Every card is of exactly one sort."""

    ADVANCES = "advances"
    POSITIVE_AGES = "positive_ages"
    NEGATIVE_AGES = "negative_ages"

    @property
    def noun(self) -> str:
        return _SORT_NOUNS[self]


_SORT_NOUNS = {Sort.ADVANCES: "Advance", Sort.POSITIVE_AGES: "positive Age", Sort.NEGATIVE_AGES: "negative Age"}
SORT_OF_ASPECT = {Aspect.POSITIVE: Sort.POSITIVE_AGES, Aspect.NEGATIVE: Sort.NEGATIVE_AGES}


@dataclass(frozen=True)
class Age(Row):
    name: Name
    aspect: Aspect
    level: Annotated[int, Meta(ge=1, le=12)]


@dataclass(frozen=True)
class Advance(Row):
    name: Name
    set: Name


@dataclass(frozen=True)
class AdvanceSet(Row):
    name: Name
    points: Points


@dataclass(frozen=True)
class Cards:
    """The deck holds one card for each row of `ages` and `advances`."""

    ages: tuple[Age, ...]
    advances: tuple[Advance, ...]
    sets: tuple[AdvanceSet, ...]
    opening_hand: Annotated[int, Meta(ge=0, le=12)] = 3
    discovery_cards: Annotated[int, Meta(ge=1, le=6)] = 3
    hand_limit: Annotated[int, Meta(ge=1, le=20)] = 7
    melds_to_go_out: Annotated[int, Meta(ge=1, le=30)] = 10
    going_out_points: Points = 5
    exemplary_points: Points = 2
    lead_points: Points = 1
    turn_limit: Annotated[int, Meta(ge=1, le=80)] = 60
    offers_per_turn: Annotated[int, Meta(ge=1, le=8)] = 6

    @cached_property
    def names(self) -> dict[str, str]:
        rows: tuple[Age | Advance | AdvanceSet, ...] = (*self.ages, *self.advances, *self.sets)
        return {slug(each.name): each.name for each in rows}

    @cached_property
    def age(self) -> dict[str, Age]:
        return {slug(age.name): age for age in self.ages}

    @cached_property
    def set_of(self) -> dict[str, str]:
        """Each Advance's set."""
        return {slug(advance.name): slug(advance.set) for advance in self.advances}

    @cached_property
    def set_points(self) -> dict[str, int]:
        return {slug(each.name): each.points for each in self.sets}

    @cached_property
    def members(self) -> dict[str, tuple[str, ...]]:
        """Each set's Advances."""
        return {name: tuple(card for card, own in self.set_of.items() if own == name) for name in self.set_points}

    @cached_property
    def sort_of(self) -> dict[str, Sort]:
        ages = {card: SORT_OF_ASPECT[age.aspect] for card, age in self.age.items()}
        return ages | dict.fromkeys(self.set_of, Sort.ADVANCES)

    @cached_property
    def deck(self) -> tuple[str, ...]:
        return tuple(sorted(self.sort_of))

    def ages_in(self, cards: Iterable[str]) -> list[str]:
        return [card for card in cards if card in self.age]

    def advances_in(self, cards: Iterable[str]) -> list[str]:
        return [card for card in cards if card in self.set_of]

    def too_few_for(self, seats: int) -> str | None:
        needed = seats * (self.opening_hand + self.discovery_cards)
        if len(self.deck) >= needed:
            return None
        return f"The first turn deals {needed} cards to {seats} seats, and the pack has only {len(self.deck)}."


def check(cards: Cards) -> Iterator[Fault]:
    yield from _check_names(cards)
    for row, age in enumerate(cards.ages):
        if age.level > len(cards.advances):
            cause = f"This Age needs {plural(age.level, 'Advance')}, and the pack has only {len(cards.advances)}."
            yield Fault(cause, "ages", row, "level")
    for aspect in Aspect:
        if all(age.aspect is not aspect for age in cards.ages):
            yield Fault(f"Melds alternate in aspect, so the pack needs a {aspect} Age.", "ages", column="aspect")
    for row, advance in enumerate(cards.advances):
        if slug(advance.set) not in cards.set_points:
            yield Fault(f"The sets table has no set called {advance.set!r}.", "advances", row, "set")
    for row, each in enumerate(cards.sets):
        if not cards.members[slug(each.name)]:
            yield Fault("No Advance belongs to this set.", "sets", row, "name")
    if shortage := cards.too_few_for(SEATS.start):
        yield Fault(shortage, "advances")


def _check_names(cards: Cards) -> Iterator[Fault]:
    """Cards and sets share one catalogue, so a name must be unique across the tables."""
    tables: dict[str, tuple[Age | Advance | AdvanceSet, ...]] = {
        "ages": cards.ages,
        "advances": cards.advances,
        "sets": cards.sets,
    }
    taken: dict[str, str] = {}
    for table, rows in tables.items():
        if len(rows) > MOST_ROWS:
            yield Fault(f"A table may have {MOST_ROWS} rows at most, and this one has {len(rows)}.", table)
        for row, each in enumerate(rows):
            name = slug(each.name)
            if not name:
                yield Fault("A name needs a letter or a digit.", table, row, "name")
            elif name in taken:
                yield Fault(f"The name {each.name!r} is already used in the {taken[name]} table.", table, row, "name")
            taken.setdefault(name, table)


def catalogue(cards: Cards) -> list[dict[str, Any]]:
    names = cards.names
    ages = [
        {
            "id": card,
            "name": age.name,
            "kind": "age",
            "aspect": age.aspect.value,
            "level": age.level,
            "text": f"Meld it with exactly {plural(age.level, 'Advance')}, "
            f"as your first Age or after a {age.aspect.opposite} one.",
            "source": age.source.value,
        }
        for card, age in cards.age.items()
    ]
    advances = [
        {
            "id": slug(advance.name),
            "name": advance.name,
            "kind": "advance",
            "set": slug(advance.set),
            "text": f"Meld it to gain a level in {advance.name}, which counts toward {names[slug(advance.set)]}. "
            f"The seat that leads in it alone scores {plural(cards.lead_points, 'point')}.",
            "source": advance.source.value,
        }
        for advance in cards.advances
    ]
    sets = [
        {
            "id": slug(each.name),
            "name": each.name,
            "kind": "set",
            "points": each.points,
            "advances": list(cards.members[slug(each.name)]),
            "text": f"A level in {joined(names[card] for card in cards.members[slug(each.name)])} scores "
            f"{plural(each.points, 'point')}, and {cards.exemplary_points} more if one meld holds them all.",
            "source": each.source.value,
        }
        for each in cards.sets
    ]
    return [*ages, *advances, *sets]


PACK = PackFormat(Cards, Path(__file__).parent / "pack", check, catalogue)
