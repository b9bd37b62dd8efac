"""The table."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from eonlog.games.epoch.cards import Aspect, Cards, Sort
from eonlog.games.kit import Ending, Setup, Table


class Phase(StrEnum):
    """Discovery and Scribe ask nothing of anyone, so a match never rests in them."""

    TRADE = "trade"
    AGE = "age"
    END = "end"


class Status(StrEnum):
    OPEN = "open"
    LAPSED = "lapsed"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Terms:
    """As the offerer sees them. `want_any` asks for further cards, which the other seat picks."""

    give: tuple[str, ...]
    want: tuple[str, ...]
    want_any: dict[Sort, int]


@dataclass(frozen=True)
class Choice:
    """Asks for one card, which the other seat picks: one of `cards`, or else any Age of this `level` and `aspect`."""

    cards: tuple[str, ...] = ()
    level: int = 0
    aspect: Aspect | None = None

    def allows(self, card: str, cards: Cards) -> bool:
        age = cards.age.get(card)
        return card in self.cards or (age is not None and age.level == self.level and self.aspect in (None, age.aspect))


@dataclass(frozen=True)
class Offer:
    """`given` and `received` count the cards that moved, and `paid` names those received, once it is accepted."""

    id: int
    seat: int
    to: int | None
    """None while an offer to the whole table has no taker."""
    terms: Terms
    status: Status = Status.OPEN
    given: int = 0
    received: int = 0
    paid: tuple[str, ...] = ()
    choice: Choice | None = None
    to_table: bool = False
    declined_by: tuple[int, ...] = ()
    """Of an offer to the whole table, which stays open for the others."""

    @property
    def is_bargain(self) -> bool:
        """Whether it is of a kind that rules 1 lacks."""
        return self.to_table or self.choice is not None

    def asks(self, seat: int) -> bool:
        """Whether that seat has yet to answer it. A lapse is secret, and so changes nothing here."""
        if self.status not in (Status.OPEN, Status.LAPSED):
            return False
        return seat != self.seat and seat not in self.declined_by if self.to_table else seat == self.to


@dataclass(frozen=True)
class Meld:
    age: str
    advances: tuple[str, ...]


@dataclass
class Civilization:
    """One seat's hand and record. A chosen meld's cards stay in the hand until they are shown."""

    hand: list[str] = field(default_factory=list)
    ready: bool = False
    offers_made: int = 0
    returns: int = 0
    """How often it has gone back to trading this turn."""
    passed_over: int = 0
    """The newest offer for which it has had its last call."""
    chosen: Meld | None = None
    melds: list[Meld] = field(default_factory=list)
    levels: dict[str, int] = field(default_factory=dict)
    greatness: list[str] = field(default_factory=list)
    exemplary: list[str] = field(default_factory=list)
    went_out: bool = False


@dataclass
class State:
    """The deck is listed top first. `offers` are this Trade phase's, and `leads` names each Advance's sole leader."""

    setup: Setup[Cards, Any]
    seats: list[Civilization]
    deck: list[str]
    discards: list[str] = field(default_factory=list)
    turn: int = 0
    phase: Phase = Phase.TRADE
    offers: list[Offer] = field(default_factory=list)
    last_offer: int = 0
    leads: dict[str, int] = field(default_factory=dict)
    ending: Ending | None = None

    @property
    def cards(self) -> Cards:
        return self.setup.pack

    def next_aspect(self, seat: int) -> Aspect | None:
        """None before a seat's first meld, which may be of either aspect."""
        melds = self.seats[seat].melds
        return self.cards.age[melds[-1].age].aspect.opposite if melds else None

    def excess(self, seat: int) -> int:
        return max(0, len(self.seats[seat].hand) - self.cards.hand_limit)

    def offers_left(self, seat: int) -> int:
        return self.cards.offers_per_turn - self.seats[seat].offers_made

    def last_call(self, seat: int) -> int:
        """Once all are ready, the newest offer that this seat has not answered and gets a last look at; or else 0."""
        if self.setup.rules < 2 or not all(each.ready for each in self.seats):
            return 0
        unanswered = [offer.id for offer in self.offers if offer.asks(seat)]
        return unanswered[-1] if unanswered and unanswered[-1] > self.seats[seat].passed_over else 0

    def offer(self, offer_id: int) -> Offer:
        return next(offer for offer in self.offers if offer.id == offer_id)

    def update_offer(self, updated: Offer) -> None:
        self.offers = [updated if offer.id == updated.id else offer for offer in self.offers]

    def add_to_hand(self, seat: int, cards: Iterable[str]) -> None:
        self.seats[seat].hand = sorted((*self.seats[seat].hand, *cards))

    def take_from_hand(self, seat: int, cards: Collection[str]) -> None:
        """Offers of these cards lapse here, since an effect of their own would tell the table which card moved."""
        for card in cards:
            self.seats[seat].hand.remove(card)
        for index, offer in enumerate(self.offers):
            if offer.seat == seat and offer.status is Status.OPEN and any(card in cards for card in offer.terms.give):
                self.offers[index] = replace(offer, status=Status.LAPSED)

    def discard(self, seat: int, cards: Collection[str]) -> None:
        self.take_from_hand(seat, cards)
        self.discards.extend(cards)


EpochTable: TypeAlias = Table[State]


def new_state(setup: Setup[Cards, Any]) -> State:
    return State(setup, [Civilization() for _ in range(setup.seats)], list(setup.pack.deck))


def census(state: State) -> Counter[str]:
    return Counter([*state.deck, *state.discards, *(card for each in state.seats for card in each.hand)])
