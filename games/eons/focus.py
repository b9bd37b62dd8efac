"""The Focus token."""

from eonlog.games.eons.effects import FocusFreed, FocusMoved, FocusWithheld
from eonlog.games.eons.state import Architect, Board, Body, State
from eonlog.games.kit import Action, Answer, Prompt


def label(body: Body) -> str:
    return f"{body.card.name} #{body.id.rpartition('-')[2]}"


def moves(architect: Architect) -> list[Action]:
    return [
        Action(f"focus:{body.id}", f"Put your Focus on {label(body)}")
        for body in architect.bodies.values()
        if body.id != architect.focus
    ]


def offer_if_lost(table: Board, seat: int, focus_before: str | None) -> None:
    """A seat that loses its focused body may place the token again at once."""
    architect = table.state.architects[seat]
    if focus_before and architect.focus is None and architect.bodies:
        table.emit(FocusFreed(seat))


def prompt(state: State, seat: int) -> Prompt | None:
    if seat != state.refocusing:
        return None
    architect = state.architects[seat]
    best = max(architect.bodies.values(), key=lambda body: (body.points, body.income))
    return Prompt(
        "Your focused body is gone. Put your Focus on another, for free",
        [*moves(architect), Action("withhold", "Leave your Focus off the table")],
        Answer(f"focus:{best.id}"),
        state.turn,
        f"refocus:{len(architect.bodies)}",
    )


def decide(table: Board, seat: int, answer: Answer) -> None:
    table.emit(FocusMoved(seat, answer.subject, free=True) if answer.verb == "focus" else FocusWithheld(seat))
