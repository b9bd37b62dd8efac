"""Setup, the Discovery phase, and every other draw from the deck."""

from collections.abc import Sequence

from eonlog.games.epoch.effects import CardsDrawn, DeckShuffled, PhaseBegan, TurnBegan
from eonlog.games.epoch.state import EpochTable, Phase


def set_up(table: EpochTable) -> None:
    state = table.state
    table.emit(DeckShuffled(len(state.deck), table.shuffle(state.deck)))
    deal(table, list(range(state.setup.seats)) * state.cards.opening_hand)
    begin_turn(table)


def begin_turn(table: EpochTable) -> None:
    """The deal starts one seat later each turn, so that a shortage does not always fall on the same seat."""
    state = table.state
    table.emit(TurnBegan(state.turn + 1))
    order = [(state.turn - 1 + step) % state.setup.seats for step in range(state.setup.seats)]
    deal(table, order * state.cards.discovery_cards)
    table.emit(PhaseBegan(Phase.TRADE))


def deal(table: EpochTable, takers: Sequence[int]) -> None:
    """One card to each taker in order. The discards are shuffled only when a card is needed; with none, deal short."""
    state = table.state
    while takers and (state.deck or state.discards):
        if not state.deck:
            table.emit(DeckShuffled(len(state.discards), table.shuffle(state.discards)))
        dealt = list(zip(takers, state.deck, strict=False))
        for seat in dict.fromkeys(taker for taker, _ in dealt):
            cards = tuple(card for taker, card in dealt if taker == seat)
            table.emit(CardsDrawn(seat, len(cards), cards))
        takers = takers[len(dealt) :]
