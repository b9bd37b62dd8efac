"""The effects of Eons: how each changes the state, and how it is told."""

from collections import Counter
from collections.abc import Iterable, Sequence

from eonlog.games.eons.cards import Kind
from eonlog.games.eons.cubes import Heap, add, amounts, move
from eonlog.games.eons.state import Body, Phase, State
from eonlog.games.kit import Effect, Ending, Secret, Words, joined, plural


def body_name(words: Words, body: str) -> str:
    card, _, number = body.rpartition("-")
    return f"{words.card(card)} #{number}"


def card_list(words: Words, cards: Iterable[str]) -> str:
    copies = sorted(Counter(cards).items())
    return joined(words.card(card) + (f" (x{number})" if number > 1 else "") for card, number in copies)


class DeckShuffled(Effect[State]):
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.deck = list(self.cards)
        state.discards.clear()

    def tell(self, words: Words) -> str:
        return f"A new deck of {plural(self.count, 'card')} is shuffled."


class CardsDrawn(Effect[State]):
    seat: int
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        del state.deck[: self.count]
        architect = state.architects[self.seat]
        architect.hand = sorted((*architect.hand, *self.cards))

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {plural(self.count, 'card')}."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {card_list(words, self.cards)}."


class ResourcesTaken(Effect[State]):
    seat: int
    cubes: Heap
    essence: int

    def apply(self, state: State) -> None:
        move(self.cubes, state.stockpile, state.architects[self.seat].pool)
        state.architects[self.seat].essence += self.essence

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} takes {amounts(self.cubes, self.essence)} from the stockpile."


class OrderSet(Effect[State]):
    order: tuple[int, ...]

    def apply(self, state: State) -> None:
        state.order = list(self.order)

    def tell(self, words: Words) -> str:
        return f"From high to low, the order is {joined(map(words.seat, self.order))}."


class PhaseBegan(Effect[State]):
    eon: int
    phase: Phase

    def apply(self, state: State) -> None:
        state.eon, state.phase = self.eon, self.phase
        state.turn += 1
        if self.phase is Phase.PURCHASE:
            state.queue = state.order[::-1]
        else:
            state.queue = list(state.order) if self.phase in (Phase.CREATE, Phase.PLAN) else []
        for architect in state.architects:
            architect.focus_moved = False
            architect.chosen_orbits = None
            if self.phase is Phase.FUSION:
                for body in architect.bodies.values():
                    body.must_fuse = body.card.kind is Kind.STAR

    def tell(self, words: Words) -> str:
        return f"Eon {self.eon}: {self.phase.capitalize()} begins."


class CardPlayed(Effect[State]):
    """Pays for a card, but for a star's fuel. An event goes to the discard pile; another effect places the rest."""

    seat: int
    card: str
    essence: int
    returned: Heap
    destroyed: Heap

    def apply(self, state: State) -> None:
        architect = state.architects[self.seat]
        architect.hand.remove(self.card)
        architect.essence -= self.essence
        move(self.returned, architect.pool, state.stockpile)
        move(self.destroyed, architect.pool, state.destroyed)
        if state.pack.card[self.card].kind is Kind.EVENT:
            state.discards.append(self.card)
        state.card_played = True

    def tell(self, words: Words) -> str:
        paid = f" for {amounts(self.returned, self.essence)}" if self.returned or self.essence else ""
        lost = f", removing {amounts(self.destroyed)} from the game" if self.destroyed else ""
        return f"{words.seat(self.seat)} plays {words.card(self.card)}{paid}{lost}."


class BodyCreated(Effect[State]):
    seat: int
    card: str
    body: str
    fuel: Heap

    def apply(self, state: State) -> None:
        architect = state.architects[self.seat]
        body = architect.bodies[self.body] = Body(self.body, state.pack.card[self.card])
        move(self.fuel, architect.pool, body.fuel)
        state.bodies_created += 1

    def tell(self, words: Words) -> str:
        fuel = f", fuelled with {amounts(self.fuel)}" if self.fuel else ""
        return f"{words.seat(self.seat)} creates {body_name(words, self.body)}{fuel}."


class _BodyEffect(Effect[State]):
    """Something that happens to a body. `seat` owns it."""

    seat: int
    body: str

    def subject(self, state: State) -> Body:
        return state.architects[self.seat].bodies[self.body]

    def named(self, words: Words) -> str:
        return f"{words.seat(self.seat)}'s {body_name(words, self.body)}"


class CardAttached(_BodyEffect):
    card: str

    def apply(self, state: State) -> None:
        self.subject(state).attachments.append(state.pack.card[self.card])

    def tell(self, words: Words) -> str:
        return f"{words.card(self.card)} arises on {self.named(words)}."


class PlanetSterilized(_BodyEffect):
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        self.subject(state).attachments.clear()
        state.discards += self.cards

    def tell(self, words: Words) -> str:
        return f"{self.named(words)} loses its {words.cards(self.cards)}."


class StarSiphoned(_BodyEffect):
    by: int
    cubes: Heap

    def apply(self, state: State) -> None:
        move(self.cubes, self.subject(state).fuel, state.architects[self.by].pool)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.by)} siphons {amounts(self.cubes)} from {self.named(words)}."


class BodyDestroyed(_BodyEffect):
    def apply(self, state: State) -> None:
        architect = state.architects[self.seat]
        body = architect.bodies.pop(self.body)
        add(state.stockpile, body.fuel)
        state.discards += [card.id for card in (body.card, *body.attachments)]
        if architect.focus == self.body:
            architect.focus = None

    def tell(self, words: Words) -> str:
        return f"{self.named(words)} is destroyed."


class StarDied(BodyDestroyed):
    def apply(self, state: State) -> None:
        super().apply(state)
        state.narrowed.clear()

    def tell(self, words: Words) -> str:
        return f"{self.named(words)} burns out."


class EntropyFell(Effect[State]):
    entropy: int

    def apply(self, state: State) -> None:
        state.entropy = self.entropy

    def tell(self, words: Words) -> str:
        return f"Entropy falls to {self.entropy}" + ("." if self.entropy else ": the next Account is the last.")


class FocusMoved(_BodyEffect):
    """A `free` move follows the loss of the focused body, and does not use the one move of CREATE."""

    free: bool

    def apply(self, state: State) -> None:
        architect = state.architects[self.seat]
        architect.focus = self.body
        architect.focus_moved |= not self.free
        state.refocusing = None

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} puts their Focus on {body_name(words, self.body)}."


class FocusFreed(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.refocusing = self.seat

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} may put their Focus on another body."


class FocusWithheld(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.refocusing = None

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} leaves their Focus off the table."


class TurnEnded(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.queue.append(state.queue.pop(0))
        state.card_played = False
        state.turn += 1

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)}'s turn ends."


class SeatPassed(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.queue.remove(self.seat)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} passes."


class OrbitsChosen(Effect[State]):
    seat: int
    planets: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.architects[self.seat].chosen_orbits = list(self.planets)

    def tell(self, words: Words) -> str:
        planets = joined((body_name(words, planet) for planet in self.planets), "no planet")
        return f"{words.seat(self.seat)} puts {planets} into orbit."


class CubesReturned(Effect[State]):
    seat: int
    cubes: Heap

    def apply(self, state: State) -> None:
        move(self.cubes, state.architects[self.seat].pool, state.stockpile)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} is over the threshold and returns {amounts(self.cubes)}."


class SeatScored(Effect[State]):
    seat: int
    points: int
    essence: int

    def apply(self, state: State) -> None:
        state.architects[self.seat].points = self.points
        state.architects[self.seat].essence += self.essence

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} stands at {plural(self.points, 'point')} and collects {self.essence} Essence."


class CardsDiscarded(Effect[State]):
    """A seat's turn in PLAN, even if it discards nothing."""

    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        for card in self.cards:
            state.architects[self.seat].hand.remove(card)
        state.discards += self.cards
        state.queue.remove(self.seat)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} discards {card_list(words, self.cards)}."


class ReactionsNarrowed(_BodyEffect):
    """Changes only which of the star's reactions its owner's prompt lists."""

    recipe: str
    times: int

    def apply(self, state: State) -> None:
        state.narrowed.setdefault(self.body, {})[self.recipe] = self.times

    def tell(self, words: Words) -> str:
        runs = f"{words.card(self.recipe)} {plural(self.times, 'time')}"
        return f"{words.seat(self.seat)} looks at the reactions of {body_name(words, self.body)} that run {runs}."


class StarFused(_BodyEffect):
    spent: Heap
    made: Heap
    essence: int

    def apply(self, state: State) -> None:
        star = self.subject(state)
        move(self.spent, star.fuel, state.stockpile)
        move(self.made, state.stockpile, star.fresh)
        star.must_fuse = False
        state.narrowed.clear()
        state.architects[self.seat].essence -= self.essence

    def tell(self, words: Words) -> str:
        return f"{self.named(words)} turns {amounts(self.spent, self.essence)} into {amounts(self.made)}."


class StarHarvested(_BodyEffect):
    """The new cubes that are not taken become fuel."""

    cubes: Heap

    def apply(self, state: State) -> None:
        star = self.subject(state)
        move(self.cubes, star.fresh, state.architects[self.seat].pool)
        move(star.fresh, star.fresh, star.fuel)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} harvests {amounts(self.cubes)} from {body_name(words, self.body)}."


class CubesBought(Effect[State]):
    seat: int
    cubes: Heap
    essence: int

    def apply(self, state: State) -> None:
        move(self.cubes, state.stockpile, state.architects[self.seat].pool)
        state.architects[self.seat].essence -= self.essence
        state.queue.remove(self.seat)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} buys {amounts(self.cubes)} for {self.essence} Essence."


class UniverseEnded(Effect[State]):
    ending: Ending

    def apply(self, state: State) -> None:
        state.ending = self.ending

    def tell(self, words: Words) -> str:
        if self.ending is Ending.RULES:
            return "Entropy has run out, and the universe ends."
        return "The match has reached its last eon, and ends by house rule."
