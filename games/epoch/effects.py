"""What can happen, and what each thing does to the table."""

from collections.abc import Sequence
from dataclasses import replace

from eonlog.games.epoch.state import Choice, Meld, Offer, Phase, State, Status, Terms
from eonlog.games.kit import Effect, Ending, Secret, Transfer, Words, joined, plural


def tell_meld(meld: Meld, words: Words) -> str:
    return f"{words.card(meld.age)} with {words.cards(meld.advances)}"


def tell_price(terms: Terms, words: Words, choice: Choice | None = None) -> list[str]:
    if choice and choice.cards:
        return [f"one of {words.cards(choice.cards)}"]
    if choice:
        return [
            f"any {choice.aspect} Age of level {choice.level}" if choice.aspect else f"any Age of level {choice.level}"
        ]
    counts = sorted(terms.want_any.items())
    unnamed = [f"any {sort.noun if count == 1 else plural(count, sort.noun)}" for sort, count in counts]
    return [*map(words.card, terms.want), *unnamed]


def tell_offer(seat: int, to: int | None, terms: Terms, words: Words, choice: Choice | None = None) -> str:
    price, partner = tell_price(terms, words, choice), "the table" if to is None else words.seat(to)
    if not terms.give:
        return f"{words.seat(seat)} asks {partner} for {joined(price)} as a gift"
    offered = f"{words.seat(seat)} offers {partner} {words.cards(terms.give)}"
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
            each.offers_made = each.returns = 0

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


def _add_offer(state: State, offer: Offer) -> None:
    state.offers.append(replace(offer, terms=replace(offer.terms, want_any=dict(offer.terms.want_any))))
    state.last_offer = offer.id
    state.seats[offer.seat].offers_made += 1


class OfferMade(Effect[State]):
    offer: int
    seat: int
    to: int
    terms: Secret[Terms]

    def apply(self, state: State) -> None:
        _add_offer(state, Offer(self.offer, self.seat, self.to, self.terms))

    def seen_by(self) -> Sequence[int]:
        return (self.seat, self.to)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} makes {words.seat(self.to)} an offer."

    def confide(self, words: Words) -> str:
        return f"{tell_offer(self.seat, self.to, self.terms, words)}."


class ChoiceOffered(Effect[State]):
    """An offer to one seat, which picks the card that it pays with."""

    offer: int
    seat: int
    to: int
    terms: Secret[Terms]
    choice: Secret[Choice]

    def apply(self, state: State) -> None:
        _add_offer(state, Offer(self.offer, self.seat, self.to, self.terms, choice=self.choice))

    def seen_by(self) -> Sequence[int]:
        return (self.seat, self.to)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} makes {words.seat(self.to)} an offer."

    def confide(self, words: Words) -> str:
        return f"{tell_offer(self.seat, self.to, self.terms, words, self.choice)}."


class TableOfferMade(Effect[State]):
    """An offer that any seat may take. It is made aloud, so its terms are public."""

    offer: int
    seat: int
    terms: Terms
    choice: Choice | None

    def apply(self, state: State) -> None:
        _add_offer(state, Offer(self.offer, self.seat, None, self.terms, choice=self.choice, to_table=True))

    def tell(self, words: Words) -> str:
        return f"{tell_offer(self.seat, None, self.terms, words, self.choice)}."


class TableOfferDeclined(Effect[State]):
    """`by` turns it down. It is closed once every rival has."""

    offer: int
    seat: int
    by: int

    def apply(self, state: State) -> None:
        offer = state.offer(self.offer)
        declined_by = (*offer.declined_by, self.by)
        status = Status.DECLINED if len(declined_by) == len(state.seats) - 1 else offer.status
        state.update_offer(replace(offer, declined_by=declined_by, status=status))

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.by)} declines what {words.seat(self.seat)} offered the table."


class TableOfferWithdrawn(Effect[State]):
    offer: int
    seat: int

    def apply(self, state: State) -> None:
        state.update_offer(replace(state.offer(self.offer), status=Status.WITHDRAWN))

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} withdraws an offer to the table."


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
        accepted = replace(state.offer(self.offer), to=self.to, status=Status.ACCEPTED, paid=self.received)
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


class TradingResumed(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].ready = False
        state.seats[self.seat].returns += 1

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} goes back to trading."


class LastCallPassed(Effect[State]):
    """The seat leaves unanswered what was offered to it, up to this offer."""

    seat: int
    offer: int

    def apply(self, state: State) -> None:
        state.seats[self.seat].passed_over = self.offer

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} lets the open offers go."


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
