"""The End phase: hands over the limit are cut down to it."""

from eonlog.games.epoch import exploration
from eonlog.games.epoch.discovery import begin_turn
from eonlog.games.epoch.effects import CardsDiscarded, PhaseBegan
from eonlog.games.epoch.state import EpochTable, Phase, State
from eonlog.games.kit import Action, Answer, Many, Prompt, plural


def begin(table: EpochTable) -> None:
    if any(table.state.excess(seat) for seat in range(table.state.setup.seats)):
        table.emit(PhaseBegan(Phase.END))
    else:
        begin_turn(table)


def prompt(state: State, seat: int) -> Prompt | None:
    excess = state.excess(seat)
    if not excess:
        return None
    hand, cards = state.seats[seat].hand, state.cards
    discard = Action("discard", f"Discard {plural(excess, 'card')}", [Many("cards", list(hand), excess, excess)])
    # A seat that runs out of time loses its highest Ages, the hardest to meld, and its Advances last.
    hardest_first = sorted(hand, key=lambda card: -cards.age[card].level if card in cards.age else 0)
    default = Answer("discard", {"cards": sorted(hardest_first[:excess])})
    text = f"Discard down to {plural(cards.hand_limit, 'card')}"
    return Prompt(text, [discard, *exploration.actions(state, seat)], default, state.turn, "discard")


def decide(table: EpochTable, seat: int, answer: Answer) -> None:
    table.emit(CardsDiscarded(seat, answer.many("cards")))
