"""The end of FUSION, all at once: take any of the new cubes. The rest stay as fuel."""

from eonlog.games.eons import focus
from eonlog.games.eons.cubes import tidy
from eonlog.games.eons.effects import StarHarvested
from eonlog.games.eons.state import Board, Body, State
from eonlog.games.kit import Action, Answer, Counts, Prompt


def ripe(state: State, seat: int) -> list[Body]:
    return [body for body in state.architects[seat].bodies.values() if body.fresh]


def prompt(state: State, seat: int) -> Prompt | None:
    stars = ripe(state, seat)
    if not stars:
        return None
    fields = [
        Counts(
            star.id,
            tidy(star.fresh),
            0,
            sum(star.fresh.values()),
            labels={element: f"{element.capitalize()} from {focus.label(star)}" for element in tidy(star.fresh)},
        )
        for star in stars
    ]
    return Prompt(
        "Take any newly fused cubes. The rest stay on their stars as fuel",
        [Action("harvest", "Take these cubes", fields)],
        Answer("harvest", {star.id: tidy(star.fresh) for star in stars}),
        state.turn,
        "harvest",
    )


def decide(table: Board, seat: int, answer: Answer) -> None:
    for star in ripe(table.state, seat):
        table.emit(StarHarvested(seat, star.id, answer.counts(star.id)))
