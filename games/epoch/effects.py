"""What can happen, and what each thing does to the table."""

from collections.abc import Sequence
from dataclasses import replace

from eonlog.games.epoch.state import Meld, Offer, Phase, State, Status, Terms
from eonlog.games.kit import Effect, Ending, Secret, Transfer, Words, joined, plural


def tell_meld(meld: Meld, words: Words) -> str:
    return f"{words.card(meld.age)} with {words.cards(meld.advances)}"


def tell_price(terms: Terms, words: Words) -> list[str]:
    counts = sorted(terms.want_any.items())
    unnamed = [f"any {sort.noun if count == 1 else plural(count, sort.noun)}" for sort, count in counts]
    return [*map(words.card, terms.want), *unnamed]


def tell_offer(seat: int, to: int, terms: Terms, words: Words) -> str:
    price = tell_price(terms, words)
    if not terms.give:
        return f"{words.seat(seat)} asks {words.seat(to)} for {joined(price)} as a gift"
    offered = f"{words.seat(seat)} offers {words.seat(to)} {words.cards(terms.give)}"
    return f"{offered} for {joined(price)}" if price else f"{offered} as a gift"


class DeckShuffled(Effect[State]):
    """The new deck takes in the discard pile."""

    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.deck = list(self.cards)
        state.discards = []

    def tell(self, words: Words) -> str:
        return f"A new deck of {plural(self.count, 'card')} is shuffled."

    def confide(self, words: Words) -> str:
        return f"A new deck is shuffled. From the top: {words.cards(self.cards)}."


class CardsDrawn(Effect[State]):
    seat: int
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        for card in self.cards:
            state.deck.remove(card)
        state.add_to_hand(self.seat, self.cards)

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {plural(self.count, 'card')}."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {words.cards(self.cards)}."


class TurnBegan(Effect[State]):
    turn: int

    def apply(self, state: State) -> None:
        state.turn = self.turn
        for each in state.seats:
            each.offers_made = 0

    def tell(self, words: Words) -> str:
        return f"Turn {self.turn} begins."


class PhaseBegan(Effect[State]):
    phase: Phase

    def apply(self, state: State) -> None:
        state.phase = self.phase
        state.offers = []
        for each in state.seats:
            each.ready = False

    def tell(self, words: Words) -> str:
        return {
            Phase.TRADE: "Trading opens.",
            Phase.AGE: "Trading closes, and melds are chosen in secret.",
            Phase.END: "Hands over the limit must be cut down.",
        }[self.phase]


class Explored(Effect[State]):
    seat: int
    ages: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.discard(self.seat, self.ages)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} gives up {words.cards(self.ages)} to explore."


class OfferMade(Effect[State]):
    offer: int
    seat: int
    to: int
    terms: Secret[Terms]

    def apply(self, state: State) -> None:
        terms = replace(self.terms, want_any=dict(self.terms.want_any))
        state.offers.append(Offer(self.offer, self.seat, self.to, terms))
        state.last_offer = self.offer
        state.seats[self.seat].offers_made += 1

    def seen_by(self) -> Sequence[int]:
        return (self.seat, self.to)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} makes {words.seat(self.to)} an offer."

    def confide(self, words: Words) -> str:
        return f"{tell_offer(self.seat, self.to, self.terms, words)}."


class OfferDeclined(Effect[State]):
    offer: int
    seat: int
    to: int

    def apply(self, state: State) -> None:
        state.update_offer(replace(state.offer(self.offer), status=Status.DECLINED))

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.to)} declines an offer from {words.seat(self.seat)}."


class OfferWithdrawn(Effect[State]):
    offer: int
    seat: int
    to: int

    def apply(self, state: State) -> None:
        state.update_offer(replace(state.offer(self.offer), status=Status.WITHDRAWN))

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} withdraws an offer to {words.seat(self.to)}."


class CardsTraded(Effect[State]):
    """`seat` made the offer: it gives `given`, and receives `received`."""

    offer: int
    seat: int
    to: int
    given_count: int
    received_count: int
    given: Secret[tuple[str, ...]]
    received: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        accepted = replace(state.offer(self.offer), status=Status.ACCEPTED, paid=self.received)
        state.update_offer(replace(accepted, given=self.given_count, received=self.received_count))
        for giver, taker, cards in ((self.seat, self.to, self.given), (self.to, self.seat, self.received)):
            state.take_from_hand(giver, cards)
            state.add_to_hand(taker, cards)
            state.seats[giver].ready = False

    def seen_by(self) -> Sequence[int]:
        return (self.seat, self.to)

    def tell(self, words: Words) -> str:
        return self._sentence(words, plural(self.given_count, "card"), plural(self.received_count, "card"))

    def confide(self, words: Words) -> str:
        return self._sentence(words, words.cards(self.given), words.cards(self.received))

    def transfers(self) -> Sequence[Transfer]:
        return Transfer(self.seat, self.to, self.given_count), Transfer(self.to, self.seat, self.received_count)

    def _sentence(self, words: Words, given: str, received: str) -> str:
        offerer, taker = words.seat(self.seat), words.seat(self.to)
        if not self.received_count:
            return f"{offerer} gives {given} to {taker}."
        if not self.given_count:
            return f"{taker} gives {received} to {offerer}."
        return f"{offerer} trades {given} to {taker} for {received}."


class SeatReadied(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].ready = True

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} is done trading."


class MeldChosen(Effect[State]):
    """A pass is this effect too, with no meld, so that rivals cannot tell the two apart."""

    seat: int
    meld: Secret[Meld | None]

    def apply(self, state: State) -> None:
        state.seats[self.seat].chosen = self.meld
        state.seats[self.seat].ready = True

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def discloses(self) -> bool:
        return False

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} has chosen."

    def confide(self, words: Words) -> str:
        choice = f"meld {tell_meld(self.meld, words)}" if self.meld else "pass"
        return f"{words.seat(self.seat)} chooses to {choice}."


class MeldScribed(Effect[State]):
    seat: int
    meld: Meld

    def apply(self, state: State) -> None:
        melder = state.seats[self.seat]
        melder.chosen = None
        melder.melds.append(self.meld)
        state.discard(self.seat, (self.meld.age, *self.meld.advances))
        for advance in self.meld.advances:
            level = melder.levels[advance] = melder.levels.get(advance, 0) + 1
            best_rival = max(each.levels.get(advance, 0) for each in state.seats if each is not melder)
            if level > best_rival:
                state.leads[advance] = self.seat
            elif level == best_rival:
                state.leads.pop(advance, None)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} melds {tell_meld(self.meld, words)}."


class GreatnessEarned(Effect[State]):
    seat: int
    set: str
    points: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].greatness.append(self.set)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} completes {words.card(self.set)}, for {plural(self.points, 'point')}."


class ExemplaryEarned(Effect[State]):
    seat: int
    set: str
    points: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].exemplary.append(self.set)

    def tell(self, words: Words) -> str:
        bonus = f"an Exemplary bonus of {plural(self.points, 'point')}"
        return f"{words.seat(self.seat)} earns {bonus}, with all of {words.card(self.set)} in one meld."


class WentOut(Effect[State]):
    seat: int
    points: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].went_out = True

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} goes out, for {plural(self.points, 'point')}."


class CardsDiscarded(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.discard(self.seat, self.cards)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} discards {words.cards(self.cards)}."


class EpochEnded(Effect[State]):
    reason: Ending

    def apply(self, state: State) -> None:
        state.ending = self.reason

    def tell(self, words: Words) -> str:
        if self.reason is Ending.TURN_LIMIT:
            return "The last turn is over, and nobody has gone out. The records are scored."
        return "The epoch is over, and the records are scored."
