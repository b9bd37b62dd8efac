"""PURCHASE, low to high: one turn each, at fixed prices, while stock lasts."""

from eonlog.games.eons.cubes import Heap, tidy
from eonlog.games.eons.effects import CubesBought, SeatPassed
from eonlog.games.eons.state import Board, State
from eonlog.games.kit import Action, Answer, Counts, Prompt


def affordable(state: State, seat: int) -> Heap:
    essence, stock = state.architects[seat].essence, state.stockpile
    return tidy({element: min(stock.get(element, 0), essence // price) for element, price in state.pack.price.items()})


def prompt(state: State, seat: int) -> Prompt | None:
    if not state.queue or state.queue[0] != seat:
        return None
    limits, essence = affordable(state, seat), state.architects[seat].essence
    costs = {element: state.pack.price[element] for element in limits}
    most = min(sum(limits.values()), essence // min(costs.values()))
    actions = [
        Action("buy", "Buy these cubes", [Counts("cubes", limits, 1, most, costs, essence)]),
        Action("pass", "Buy nothing"),
    ]
    return Prompt(f"Buy cubes with your {essence} Essence, or pass", actions, Answer("pass"), state.turn, "purchase")


def decide(table: Board, seat: int, answer: Answer) -> None:
    if answer.verb == "pass":
        table.emit(SeatPassed(seat))
        return
    cubes, price = answer.counts("cubes"), table.state.pack.price
    table.emit(CubesBought(seat, cubes, sum(price[element] * number for element, number in cubes.items())))


def advance(table: Board) -> None:
    """Essence and the stockpile are public, so a seat that can buy nothing is not asked."""
    state = table.state
    while state.queue and not affordable(state, state.queue[0]):
        table.emit(SeatPassed(state.queue[0]))
