"""The order of play: which rule asks, decides and resolves in each phase."""

from eonlog.games.age_of_eon import battles, opening, turns
from eonlog.games.age_of_eon.state import Phase, State
from eonlog.games.kit import Answer, Ending, Prompt, Table

_DECIDE = {
    Phase.EMPIRES: opening.choose_empire,
    Phase.CHARACTERS: opening.order_characters,
    Phase.STONE: opening.choose_turn_order,
    Phase.BATTLE: turns.decide,
}


def prompt(state: State, seat: int) -> Prompt | None:
    if state.active != seat:
        if state.phase is Phase.CHARACTERS and not state.players[seat].has_ordered:
            return opening.order_prompt(state, seat)
        return None
    if state.phase is Phase.BATTLE:
        return turns.prompt(state, seat)
    if state.phase is Phase.EMPIRES:
        return opening.empire_prompt(state, seat)
    return opening.turn_order_prompt(state)


def decide(table: Table[State], seat: int, answer: Answer) -> None:
    _DECIDE[table.state.phase](table, seat, answer)


def resolve(table: Table[State]) -> None:
    match table.state.phase:
        case Phase.EMPIRES:
            opening.deal_lands(table)
        case Phase.CHARACTERS:
            opening.reveal_characters(table)
            opening.contest_stone(table)
        case Phase.STONE:
            battles.begin_battle(table)
        case Phase.SCORING:
            battles.settle_battle(table)


def ending(state: State) -> Ending | None:
    return Ending.RULES if state.phase is Phase.FINISHED else None
