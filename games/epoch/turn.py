"""The turn sequence: which phase asks, plays an answer, and closes."""

from eonlog.games.epoch import age, discovery, end, exploration, scribe, trade
from eonlog.games.epoch.state import EpochTable, Phase, State
from eonlog.games.kit import Answer, Prompt

_PROMPT = {Phase.TRADE: trade.prompt, Phase.AGE: age.prompt, Phase.END: end.prompt}
_DECIDE = {Phase.TRADE: trade.decide, Phase.AGE: age.decide, Phase.END: end.decide}
_RESOLVE = {Phase.TRADE: trade.resolve, Phase.AGE: scribe.resolve, Phase.END: discovery.begin_turn}


def prompt(state: State, seat: int) -> Prompt | None:
    return None if state.ending else _PROMPT[state.phase](state, seat)


def decide(table: EpochTable, seat: int, answer: Answer) -> None:
    rule = exploration.explore if answer.verb == "explore" else _DECIDE[table.state.phase]
    rule(table, seat, answer)


def resolve(table: EpochTable) -> None:
    _RESOLVE[table.state.phase](table)


def is_ready(state: State, seat: int) -> bool:
    """Whether the phase can close without this seat."""
    match state.phase:
        case Phase.TRADE:
            return state.seats[seat].ready and not state.last_call(seat)
        case Phase.AGE:
            return not age.is_choosing(state, seat)
        case Phase.END:
            return not state.excess(seat)
