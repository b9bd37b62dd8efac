"""Cards on the move: decks, hands, the Pyre, the Conclave and the Arcana."""

from collections import Counter
from collections.abc import Iterable, Sequence

from eonlog.games.eschaton.attributes import spend
from eonlog.games.eschaton.state import OwedDeed, State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Effect, Secret, Words, joined, plural


def counted(words: Words, cards: Iterable[str]) -> str:
    """`Acolyte and Fanatic (3)`: a pack's names have no plural that could be known."""
    return joined(words.card(card) + (f" ({copies})" if copies > 1 else "") for card, copies in Counter(cards).items())


class CultFounded(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        for card in self.cards:
            state.conclave[card] -= 1
        state.cults[self.seat].discard += self.cards

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} founds a cult with {counted(words, self.cards)}."


class ArcanaShuffled(Effect[State]):
    order: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.arcana = list(self.order)

    def tell(self, words: Words) -> str:
        return "The Arcana deck is shuffled."


class DiscardShuffled(Effect[State]):
    """The pile goes under what is left of the deck, all of which is about to be drawn."""

    seat: int
    order: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        cult = state.cults[self.seat]
        cult.deck += self.order
        cult.discard = []

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} shuffles a new deck."


class HandDrawn(Effect[State]):
    seat: int
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        cult = state.cults[self.seat]
        del cult.deck[: self.count]
        cult.hand = list(self.cards)

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {plural(self.count, 'card')}."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {counted(words, self.cards)}."


class HandRevealed(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.cults[self.seat].hand = []
        state.playing.unused += self.cards
        state.playing.revealed += len(self.cards)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} reveals {counted(words, self.cards)}."


class ZealSpent(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        spend(state, Stat.ZEAL, len(self.cards))
        del state.cults[self.seat].deck[: len(self.cards)]
        state.playing.unused += self.cards
        state.playing.revealed += len(self.cards)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {counted(words, self.cards)} through Zeal."


class CardSacrificed(Effect[State]):
    seat: int
    card: str

    def apply(self, state: State) -> None:
        state.playing.unused.remove(self.card)
        state.cults[self.seat].pyre.append(self.card)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} sacrifices {words.card(self.card)}."


class CardPurged(Effect[State]):
    seat: int
    card: str

    def apply(self, state: State) -> None:
        state.cults[self.seat].discard.remove(self.card)
        state.cults[self.seat].pyre.append(self.card)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} sacrifices {words.card(self.card)} from the discard pile."


class CardsForgotten(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        del state.cults[self.seat].deck[: len(self.cards)]
        state.cults[self.seat].pyre += self.cards

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} loses {counted(words, self.cards)} from the deck to the Pyre."


class AuraPlayed(Effect[State]):
    seat: int
    card: str

    def apply(self, state: State) -> None:
        state.playing.unused.remove(self.card)
        state.cults[self.seat].auras.append(self.card)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} puts the Aura {words.card(self.card)} into play."


class EdictPlayed(Effect[State]):
    seat: int
    card: str

    def apply(self, state: State) -> None:
        turn, edict = state.playing, state.cards.edict[self.card]
        turn.unused.remove(self.card)
        (state.cults[self.seat].pyre if edict.once else turn.used).append(self.card)
        turn.bonuses += edict.bonus
        state.deeds += [
            OwedDeed(self.seat, self.card, each) for deed in edict.deeds for each in deed.one_target_at_a_time()
        ]

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} plays the Edict {words.card(self.card)}."


class ArcanaDivined(Effect[State]):
    seat: int
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        spend(state, Stat.DIVINATION, self.count)
        del state.arcana[: self.count]
        state.playing.divined = list(self.cards)

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} divines {plural(self.count, 'card')} from the Arcana deck."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} divines {counted(words, self.cards)}."


class ArcanaKept(Effect[State]):
    """The rest go under the Arcana deck in an order that not even the diviner sees."""

    seat: int
    cards: tuple[str, ...]
    returned: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        spend(state, Stat.SCOUR, len(self.cards) - 1)
        state.cults[self.seat].discard += self.cards
        state.arcana += self.returned
        state.playing.divined = []

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} keeps {counted(words, self.cards)} from the Divination."


class ArcanaGifted(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        del state.arcana[: len(self.cards)]
        state.cults[self.seat].discard += self.cards

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} gains {counted(words, self.cards)} from the Arcana deck."


class CultistRecruited(Effect[State]):
    seat: int
    card: str
    cost: int

    def apply(self, state: State) -> None:
        spend(state, Stat.INFLUENCE, self.cost)
        state.conclave[self.card] -= 1
        state.cults[self.seat].discard.append(self.card)

    def tell(self, words: Words) -> str:
        price = f"{self.cost} Influence" if self.cost else "free"
        return f"{words.seat(self.seat)} recruits {words.card(self.card)} for {price}."
