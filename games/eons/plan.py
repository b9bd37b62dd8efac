"""PLAN, high to low: discard any cards, then fill the hand."""

from collections import Counter

from eonlog.games.eons.effects import CardsDiscarded, CardsDrawn, DeckShuffled
from eonlog.games.eons.state import HAND_SIZE, Board, State
from eonlog.games.kit import Action, Answer, Counts, Prompt


def prompt(state: State, seat: int) -> Prompt | None:
    if not state.queue or state.queue[0] != seat:
        return None
    hand = state.architects[seat].hand
    actions = [
        Action("discard", "Discard these cards", [Counts("cards", dict(Counter(hand)), 1, len(hand))]),
        Action("keep", "Keep your hand"),
    ]
    return Prompt(f"Discard any cards, then draw up to {HAND_SIZE}", actions, Answer("keep"), state.turn, "plan")


def decide(table: Board, seat: int, answer: Answer) -> None:
    cards = Counter(answer.counts("cards") if answer.verb == "discard" else {})
    table.emit(CardsDiscarded(seat, tuple(sorted(cards.elements()))))
    fill_hand(table, seat)


def advance(table: Board) -> None:
    """An empty hand has nothing to discard."""
    state = table.state
    while state.queue and not state.architects[state.queue[0]].hand:
        decide(table, state.queue[0], Answer("keep"))


def fill_hand(table: Board, seat: int) -> None:
    """The discards are shuffled only when a card is needed. With both piles empty, the hand stays short."""
    state = table.state
    while (wanted := HAND_SIZE - len(state.architects[seat].hand)) > 0 and (state.deck or state.discards):
        if not state.deck:
            table.emit(DeckShuffled(len(state.discards), table.shuffle(state.discards)))
        cards = tuple(state.deck[:wanted])
        table.emit(CardsDrawn(seat, len(cards), cards))
