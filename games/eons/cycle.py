"""Setting up, and the cycle of phases that makes an eon."""

from collections.abc import Callable
from dataclasses import dataclass

from eonlog.games.eons import account, create, focus, fusion, harvest, plan, purchase
from eonlog.games.eons.effects import DeckShuffled, OrderSet, PhaseBegan, ResourcesTaken, TurnEnded
from eonlog.games.eons.state import STARTING_CUBES, STARTING_ESSENCE, Board, Phase, State
from eonlog.games.kit import Answer, Prompt


@dataclass(frozen=True)
class _Rules:
    following: Phase
    prompt: Callable[[State, int], Prompt | None]
    decide: Callable[[Board, int, Answer], None]
    advance: Callable[[Board], None] = lambda _: None
    """Plays the steps in which nobody has a choice."""


_RULES = {
    Phase.CREATE: _Rules(Phase.ACCOUNT, create.prompt, create.decide, create.advance),
    Phase.ACCOUNT: _Rules(Phase.PLAN, account.prompt, account.decide, account.advance),
    Phase.PLAN: _Rules(Phase.FUSION, plan.prompt, plan.decide, plan.advance),
    Phase.FUSION: _Rules(Phase.HARVEST, fusion.prompt, fusion.decide, fusion.advance),
    Phase.HARVEST: _Rules(Phase.PURCHASE, harvest.prompt, harvest.decide),
    Phase.PURCHASE: _Rules(Phase.CREATE, purchase.prompt, purchase.decide, purchase.advance),
}


def set_up(table: Board) -> None:
    state, seats = table.state, table.state.setup.seats
    table.emit(DeckShuffled(len(state.deck), table.shuffle(state.deck)))
    for seat in range(seats):
        plan.fill_hand(table, seat)
        table.emit(ResourcesTaken(seat, STARTING_CUBES, STARTING_ESSENCE))
    first = table.below(seats)
    table.emit(OrderSet(tuple((first + step) % seats for step in range(seats))))
    begin(table, Phase.CREATE)


def begin(table: Board, phase: Phase) -> None:
    table.emit(PhaseBegan(table.state.eon + (phase is Phase.CREATE), phase))
    _RULES[phase].advance(table)


def prompt(state: State, seat: int) -> Prompt | None:
    if state.ending:
        return None
    if state.refocusing is not None:
        return focus.prompt(state, seat)
    return _RULES[state.phase].prompt(state, seat)


def decide(table: Board, seat: int, answer: Answer) -> None:
    state, rules = table.state, _RULES[table.state.phase]
    if state.refocusing is None:
        rules.decide(table, seat, answer)
    else:
        focus.decide(table, seat, answer)
        if state.card_played:  # The free move has just offered all that the usual one could.
            table.emit(TurnEnded(seat))
    if state.refocusing is None:
        rules.advance(table)


def resolve(table: Board) -> None:
    state = table.state
    if state.phase is Phase.ACCOUNT:
        account.settle(table)
    if not state.ending:
        begin(table, _RULES[state.phase].following)
