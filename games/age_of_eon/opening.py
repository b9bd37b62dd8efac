"""Set-up: empires, the order of characters, and who goes first."""

from eonlog.games.age_of_eon.cards import COMMAND_CARDS, Symbol
from eonlog.games.age_of_eon.layout import LANDS, SEATS
from eonlog.games.age_of_eon.match_effects import (
    CharacterRevealed,
    CharactersOrdered,
    EmpireChosen,
    FirstPickWon,
    LandsDealt,
    StoneContested,
    TurnOrderChosen,
)
from eonlog.games.age_of_eon.state import State
from eonlog.games.kit import Action, Answer, Many, Prompt, Table


def toss_for_first_pick(table: Table[State]) -> None:
    """The book draws two cards from one deck. They cannot tie, so that is a coin toss."""
    table.emit(FirstPickWon(table.below(len(SEATS))))


def empire_prompt(state: State, seat: int) -> Prompt:
    taken = state.players[1 - seat].empire
    actions = [
        Action(f"empire:{empire_id}", f"Play as {empire.name}")
        for empire_id, empire in state.setup.pack.empire.items()
        if empire_id != taken
    ]
    return Prompt("Choose your empire", actions, Answer(actions[0].id), state.turn, "empire")


def choose_empire(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(EmpireChosen(seat, answer.subject))


def deal_lands(table: Table[State]) -> None:
    empires = table.shuffle(table.state.setup.pack.empire)[: len(LANDS)]
    commands = table.shuffle(COMMAND_CARDS)[: len(LANDS)]
    table.emit(LandsDealt(empires, tuple(map(Symbol, commands))))


def order_prompt(state: State, seat: int) -> Prompt:
    characters = state.players[seat].waiting
    field = Many("characters", characters, len(characters), len(characters), ordered=True)
    return Prompt(
        "Line up your characters in secret, first fighter first",
        [Action("order", "Fight in this order", [field])],
        Answer("order", {"characters": list(characters)}),
        state.turn,
        "order",
    )


def order_characters(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(CharactersOrdered(seat, answer.many("characters")))


def reveal_characters(table: Table[State]) -> None:
    for seat, player in enumerate(table.state.players):
        if player.character is None:
            table.emit(CharacterRevealed(seat, player.waiting[0]))


def contest_stone(table: Table[State]) -> None:
    """Each seat shows a card. The higher takes the Eternal Stone, and a tie is tossed for."""
    cards = tuple(player.deck[table.below(len(player.deck))] for player in table.state.players)
    first, second = (table.state.setup.pack.power[card] for card in cards)
    winner = table.below(len(SEATS)) if first == second else int(second > first)
    table.emit(StoneContested(cards, winner, by_toss=first == second))


def turn_order_prompt(state: State) -> Prompt:
    actions = [Action("go:first", "Go first"), Action("go:second", "Go second")]
    return Prompt("You hold the Eternal Stone: go first or second", actions, Answer("go:first"), state.turn, "go")


def choose_turn_order(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(TurnOrderChosen(seat, goes_first=answer.subject == "first"))
