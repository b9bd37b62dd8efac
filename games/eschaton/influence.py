"""The Influence step: cultists and powers from the Conclave."""

from collections.abc import Iterator

from eonlog.games.eschaton import powers
from eonlog.games.eschaton.aggression import moves
from eonlog.games.eschaton.attributes import Totals, left_to_spend
from eonlog.games.eschaton.cards import Cultist
from eonlog.games.eschaton.effects.decks import CultistRecruited
from eonlog.games.eschaton.effects.realm import CubesMarched
from eonlog.games.eschaton.state import POWER_COSTS, State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Table

_PRICES = {power: f" for {cost} Influence" for power, cost in POWER_COSTS.items()}


def cost_of(cultist: Cultist, discount: int) -> int:
    return max(cultist.cost - discount, 1)


def actions(state: State, left: Totals) -> Iterator[Action]:
    seat, influence, everyone = state.playing.seat, left[Stat.INFLUENCE], range(state.setup.seats)
    for card, cultist in state.cards.cultist.items():
        if state.conclave[card] and (cost := cost_of(cultist, left[Stat.DISCOUNT])) <= influence:
            yield Action(f"recruit:{card}", f"Recruit {cultist.name} for {cost} Influence")
    yield from moves(state, "march", state.playing.marched, left[Stat.INSPIRE] + influence // POWER_COSTS["march"])
    if influence >= POWER_COSTS["dispel"]:
        yield from powers.dispel_actions(state, seat, everyone, everyone, _PRICES["dispel"])
    if influence >= POWER_COSTS["curse"]:
        yield from powers.curse_actions(state, seat, everyone, _PRICES["curse"])
    if influence >= POWER_COSTS["plague"]:
        yield from powers.plague_actions(state, _PRICES["plague"])


def recruit(table: Table[State], seat: int, answer: Answer) -> None:
    cost = cost_of(table.state.cards.cultist[answer.subject], left_to_spend(table.state)[Stat.DISCOUNT])
    table.emit(CultistRecruited(seat, answer.subject, cost))


def march(table: Table[State], seat: int, answer: Answer) -> None:
    """Inspire pays for as many of the cubes as it can."""
    cubes = answer.integer("cubes")
    inspired = min(cubes, left_to_spend(table.state)[Stat.INSPIRE])
    table.emit(CubesMarched(seat, answer.subject, answer.one("to"), cubes, inspired))
    powers.end_plague_if_empty(table, answer.subject)


def buy_power(table: Table[State], seat: int, answer: Answer) -> None:
    powers.cast(table, seat, answer, POWER_COSTS[answer.verb])
