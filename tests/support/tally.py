"""A small game with every kind of decision that the referee tells apart.

In a turn each seat chats, which may lapse, and then adds two numbers. A seat that is done may still nudge another.
"""

from dataclasses import dataclass
from typing import Any, TypedDict

from eonlog.games.kit import Action, Answer, Clock, Effect, Ending, Game, Integer, Prompt, Result, Setup, leaders

CHAT, FIRST, SECOND, DONE = range(4)


@dataclass(frozen=True)
class Options:
    turns: int = 5
    chat: bool = False
    resolve_raises: bool = False


@dataclass
class State:
    setup: Setup[Any, Options]
    steps: list[int]
    totals: list[int]
    turn: int = 0


class View(TypedDict):
    turn: int
    totals: list[int]


class TurnBegan(Effect[State]):
    def apply(self, state):
        state.turn += 1
        state.steps = [CHAT if state.setup.options.chat else FIRST] * state.setup.seats

    def tell(self, words):
        return "A turn begins."


class Moved(Effect[State]):
    seat: int
    step: int
    added: int = 0

    def apply(self, state):
        state.steps[self.seat] = self.step
        state.totals[self.seat] += self.added

    def tell(self, words):
        return f"{words.seat(self.seat)} adds {self.added}."


def prompt(state, seat):
    step = state.steps[seat]
    if step == CHAT:
        return Prompt(
            "Chat", [Action("say", "Say"), Action("ready", "Ready")], Answer("ready"), state.turn, "chat", True
        )
    if step == DONE:
        return (
            Prompt("Nudge", [Action("nudge", "Nudge")], None, state.turn, "idle") if state.setup.options.chat else None
        )
    actions = [Action("add", "Add", [Integer("number", 0, 9)]), Action("cheat", "Cheat")]
    return Prompt(
        "Add",
        actions[: 1 + state.setup.options.resolve_raises],
        Answer("add", {"number": 0}),
        state.turn,
        f"add {step}",
    )


def decide(table, seat, answer):
    step = table.state.steps[seat]
    table.emit(Moved(seat, step + (answer.action in ("ready", "add")), answer.args.get("number", 0)))
    if answer.action == "cheat":
        table.emit(Moved(seat, step, 100))
        raise KeyError("the hidden card")


def resolve(table):
    if table.state.setup.options.resolve_raises:
        raise KeyError("the hidden card")
    table.emit(TurnBegan())


TALLY = Game(
    id="tally",
    title="Tally",
    summary="Add numbers.",
    seats=range(2, 5),
    clock=Clock(60),
    options=Options,
    effects=[TurnBegan, Moved],
    new_state=lambda setup: State(setup, [DONE] * setup.seats, [0] * setup.seats),
    set_up=lambda table: table.emit(TurnBegan()),
    prompt=prompt,
    decide=decide,
    resolve=resolve,
    phase=lambda state: "adding",
    ending=lambda state: Ending.RULES if state.turn > state.setup.options.turns else None,
    score=lambda state, seats: Result(leaders(state.totals, seats), state.totals, [{"sum": n} for n in state.totals]),
    view=lambda state, viewer: {"turn": state.turn, "totals": list(state.totals)},
    view_type=View,
    bots={"standard": lambda sight, _: Answer("add", {"number": 9}) if sight.prompt.action("add") else None},
    mask=lambda state, viewer: None,
)
