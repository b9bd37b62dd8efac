"""Rounds, turns, and the Event deck that paces them."""

from eonlog.games.eschaton.attributes import territory_bonuses
from eonlog.games.eschaton.state import OMEN_FAVOR, ActiveEvent, OwedDeed, Phase, State, Step, Turn
from eonlog.games.kit import Effect, Secret, Words, joined, plural


class EventDeckBuilt(Effect[State]):
    count: int
    order: Secret[tuple[str, ...]]
    boxed: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.event_deck, state.boxed = list(self.order), list(self.boxed)

    def tell(self, words: Words) -> str:
        return f"An Event deck of {self.count} cards is built, with Armageddon among the last three."


class RoundBegan(Effect[State]):
    round: int
    marker: int

    def apply(self, state: State) -> None:
        state.round, state.marker, state.phase = self.round, self.marker, Phase.EVENT
        state.reveal_due = self.round > 1
        state.events = []

    def tell(self, words: Words) -> str:
        return f"Round {self.round} begins, and {words.seat(self.marker)} takes the Round Marker."


def _turn_over(state: State) -> None:
    state.revealed.append(state.event_deck.pop(0))
    state.reveal_due = False


class EventRevealed(Effect[State]):
    """`seats` are those that it touches, in turn order."""

    card: str
    seats: tuple[int, ...]

    def apply(self, state: State) -> None:
        _turn_over(state)
        event = state.cards.event[self.card]
        state.reveal_due = event.hasten
        state.events.append(ActiveEvent(self.card, self.seats))
        deeds = [each for deed in event.deeds for each in deed.one_target_at_a_time()]
        state.deeds += [OwedDeed(seat, self.card, deed) for seat in self.seats for deed in deeds]

    def tell(self, words: Words) -> str:
        everyone = len(self.seats) == len(words.seat_names)
        touched = "every cult" if everyone else joined(map(words.seat, self.seats), "nobody")
        return f"The Event is {words.card(self.card)}, which touches {touched}."


class OmenSettled(Effect[State]):
    card: str
    seat: int | None

    def apply(self, state: State) -> None:
        state.omen = None
        if self.seat is not None:
            state.cults[self.seat].omens.append(self.card)

    def tell(self, words: Words) -> str:
        if self.seat is None:
            return f"No cult alone fulfils {words.card(self.card)}, so nobody takes it."
        return f"{words.seat(self.seat)} fulfils {words.card(self.card)}, for {OMEN_FAVOR} Favor."


class OmenRevealed(Effect[State]):
    card: str

    def apply(self, state: State) -> None:
        _turn_over(state)
        state.omen = self.card

    def tell(self, words: Words) -> str:
        return f"A new Omen appears: {words.card(self.card)}."


class DarkFavorTallied(Effect[State]):
    favor: tuple[int, ...]

    def apply(self, state: State) -> None:
        for cult, favor in zip(state.cults, self.favor, strict=True):
            cult.dark_favor += favor

    def tell(self, words: Words) -> str:
        shares = (f"{favor} to {words.seat(seat)}" for seat, favor in enumerate(self.favor))
        return f"Territories yield Dark Favor: {joined(shares)}."


class ArmageddonRevealed(Effect[State]):
    def apply(self, state: State) -> None:
        _turn_over(state)
        state.phase = Phase.ARMAGEDDON

    def tell(self, words: Words) -> str:
        return "Armageddon is revealed, and the world ends."


class DeedResolved(Effect[State]):
    """The first deed owed is struck off. What it does follows as effects of their own."""

    seat: int
    card: str

    def apply(self, state: State) -> None:
        del state.deeds[0]
        state.deeds_done += 1

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} resolves {words.card(self.card)}."


class TurnBegan(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.phase, state.turn = Phase.TURNS, Turn(self.seat)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} begins a turn."


class TerritoryBonusesFixed(Effect[State]):
    seat: int
    territories: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.playing.bonuses += territory_bonuses(state.cards, self.territories)

    def tell(self, words: Words) -> str:
        bonus = "bonus" if len(self.territories) == 1 else "bonuses"
        return f"{words.seat(self.seat)} has the {bonus} of {words.cards(self.territories)} this turn."


class StepBegan(Effect[State]):
    seat: int
    step: Step

    def apply(self, state: State) -> None:
        state.playing.step = self.step
        if self.step is Step.INFLUENCE:
            state.playing.counted_curses = state.cults[self.seat].curses

    def tell(self, words: Words) -> str:
        if self.step is Step.SACRIFICE:
            return f"{words.seat(self.seat)} has a last chance to sacrifice."
        return f"{words.seat(self.seat)} moves on to {self.step.title()}."


class TurnEnded(Effect[State]):
    seat: int
    discarded: int

    def apply(self, state: State) -> None:
        state.cults[self.seat].discard += sorted(state.playing.used + state.playing.unused)
        state.turn = None
        state.turns_taken += 1
        if self.seat == state.turn_order()[-1]:
            state.phase = Phase.ROUND_END

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} ends the turn and discards {plural(self.discarded, 'card')}."
