"""The Age phase: each seat chooses one meld, or none, in secret."""

from eonlog.games.epoch import exploration
from eonlog.games.epoch.effects import MeldChosen
from eonlog.games.epoch.state import EpochTable, Meld, State
from eonlog.games.kit import Action, Answer, Many, Prompt

FEWEST_USABLE_CARDS = 2


def is_choosing(state: State, seat: int) -> bool:
    """A seat with no meld is asked all the same, unless the size of its hand shows everyone that it can do nothing."""
    return not state.seats[seat].ready and len(state.seats[seat].hand) >= FEWEST_USABLE_CARDS


def prompt(state: State, seat: int) -> Prompt | None:
    if not is_choosing(state, seat):
        return None
    playable = melds(state, seat)
    text = "Make a meld, or pass" if playable else "You hold no meld that you can play"
    actions = [*playable, *exploration.actions(state, seat), Action("pass", "Pass")]
    return Prompt(text, actions, Answer("pass"), state.turn, "meld")


def melds(state: State, seat: int) -> list[Action]:
    hand, aspect = state.seats[seat].hand, state.next_aspect(seat)
    advances = state.cards.advances_in(hand)
    return [
        Action(f"meld:{card}", f"Meld {_with_article(age.name)}", [Many("advances", advances, age.level, age.level)])
        for card in hand
        if (age := state.cards.age.get(card)) and aspect in (None, age.aspect) and age.level <= len(advances)
    ]


def _with_article(name: str) -> str:
    return name if name.casefold().startswith("the ") else f"the {name}"


def decide(table: EpochTable, seat: int, answer: Answer) -> None:
    table.emit(MeldChosen(seat, Meld(answer.subject, answer.many("advances")) if answer.verb == "meld" else None))
