"""A pack format with a column of every type, for testing the reader and the writer. Its pack is in realm/."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from eonlog.games.kit import Fault, PackFormat, Row, slug

FOLDER = Path(__file__).parent / "realm"


class Suit(StrEnum):
    CRAFT = "craft"
    WAR_BAND = "war-band"


@dataclass(frozen=True)
class Gain:
    amount: Annotated[int, Meta(le=9)]
    metal: str

    @classmethod
    def from_cell(cls, text):
        if not (found := re.fullmatch(r"gain (\d+) (iron|gold)", text)):
            raise ValueError("Write a gain as 'gain 2 iron'.")
        return cls(int(found[1]), found[2])

    def to_cell(self):
        return f"gain {self.amount} {self.metal}"


@dataclass(frozen=True)
class Card(Row):
    name: Annotated[str, Meta(min_length=1, max_length=30)]
    suit: Suit
    cost: Annotated[int, Meta(ge=0, le=2000)]
    copies: Annotated[int, Meta(ge=1, le=9)] = 1
    rare: bool = False
    gains: tuple[Gain, ...] = ()
    home: str | None = None


@dataclass(frozen=True)
class Land(Row):
    name: str
    borders: tuple[str, ...]


@dataclass(frozen=True)
class Realm:
    cards: tuple[Card, ...]
    lands: tuple[Land, ...]
    capital: str
    hand: Annotated[int, Meta(ge=1, le=9)] = 2


def check(realm):
    borders = {slug(land.name): set(map(slug, land.borders)) for land in realm.lands}
    for row, land in enumerate(realm.lands):
        for other in land.borders:
            if slug(land.name) not in borders.get(slug(other), ()):
                yield Fault(f"{other} does not border {land.name}.", "lands", row, "borders")
    for row, card in enumerate(realm.cards):
        if card.home and slug(card.home) not in borders:
            yield Fault("There is no such land.", "cards", row, "home")
    if sum(card.copies for card in realm.cards) < 2 * realm.hand:
        yield Fault("There are too few cards to deal.", "cards")
    if slug(realm.capital) not in borders:
        yield Fault("There is no such land.", column="capital")


FORMAT = PackFormat(Realm, FOLDER, check)
