"""A game whose only secrets come from `below`: each seat rolls a hidden die, and guesses the sum."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import TypedDict

import pytest

from eonlog.games import kit
from eonlog.games.kit.conformance import Check, Nonconformance, check_game, make_twins

ROUNDS = 3


@dataclass
class State:
    dice: list[int]
    guesses: list[int | None]
    points: list[int]
    shown: tuple[int, ...] = ()
    round: int = 1


class View(TypedDict):
    dice: list[int | None]
    guesses: list[int | None]
    shown: list[int]


class DieRolled(kit.Effect[State]):
    seat: int
    pips: kit.Secret[int]

    def apply(self, state):
        state.dice[self.seat] = self.pips

    def seen_by(self):
        return [self.seat]

    def tell(self, words):
        return f"{words.seat(self.seat)} rolls."


class Announced(kit.Effect[State]):
    number: int

    def apply(self, state):
        pass

    def tell(self, words):
        return f"{self.number} is announced."


class SumGuessed(kit.Effect[State]):
    seat: int
    total: int

    def apply(self, state):
        state.guesses[self.seat] = self.total

    def tell(self, words):
        return f"{words.seat(self.seat)} says {self.total}."


class CupsLifted(kit.Effect[State]):
    dice: tuple[int, ...]

    def apply(self, state):
        for seat, guess in enumerate(state.guesses):
            state.points[seat] += guess == sum(self.dice)
        state.guesses = [None] * len(self.dice)
        state.shown += self.dice
        state.round += 1

    def tell(self, words):
        return f"The dice show {self.dice}."


def roll(table):
    for seat in range(len(table.state.dice)):
        table.emit(DieRolled(seat, table.below(6) + 1))


def prompt(state, seat):
    if None not in state.guesses or state.guesses.index(None) != seat:
        return None
    guess = kit.Action("guess", "Guess", [kit.Integer("total", 0, 6 * len(state.dice))])
    return kit.Prompt("Guess the sum", [guess], kit.Answer("guess", {"total": 0}), state.round, "guess")


def resolve(table):
    table.emit(CupsLifted(tuple(table.state.dice)))
    if table.state.round <= ROUNDS:
        roll(table)


def view(state, viewer):
    dice = [pips if viewer.sees(seat) else None for seat, pips in enumerate(state.dice)]
    return View(dice=dice, guesses=list(state.guesses), shown=list(state.shown))


def mask(state, viewer):
    state.dice = [pips if viewer.sees(seat) else 0 for seat, pips in enumerate(state.dice)]


GAME = kit.Game(
    id="dice",
    title="Dice",
    summary="Guess the sum of hidden dice.",
    seats=range(2, 4),
    clock=kit.Clock(60),
    effects=[DieRolled, Announced, SumGuessed, CupsLifted],
    new_state=lambda setup: State([0] * setup.seats, [None] * setup.seats, [0] * setup.seats),
    set_up=roll,
    prompt=prompt,
    decide=lambda table, seat, answer: table.emit(SumGuessed(seat, answer.integer("total"))),
    resolve=resolve,
    phase=lambda state: "guessing",
    ending=lambda state: kit.Ending.RULES if state.round > ROUNDS else None,
    score=lambda state, contenders: kit.Result(
        kit.leaders(state.points, contenders), list(state.points), [{"guesses": each} for each in state.points]
    ),
    view=view,
    view_type=View,
    mask=mask,
)


def telling_prompt(state, seat):
    asked = prompt(state, seat)
    return asked and replace(asked, text="Aim high" if sum(state.dice) > 3 * len(state.dice) else "Aim low")


def telling_answer(table, seat, answer):
    GAME.decide(table, seat, answer)
    table.emit(Announced(table.state.dice[seat] % 2))


LEAKS = {
    "the view shows all dice": {"view": lambda state, _: view(state, kit.ALL)},
    "view and mask both forget": {"view": lambda state, _: view(state, kit.ALL), "mask": lambda state, _: None},
    "the prompt depends on the sum": {"prompt": telling_prompt},
    "an effect says whether a die is odd": {"decide": telling_answer},
}


@pytest.mark.parametrize("seed", range(3))
def test_hidden_dice_pass(seed):
    assert check_game(GAME, seed=seed).twins == 2 * 2 * 6  # Seat counts, styles of play, twins of each.


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("leak", LEAKS)
def test_hidden_dice_that_leak_fail(leak, seed):
    with pytest.raises(Nonconformance, match=r"from below\(6\)") as caught:
        check_game(replace(GAME, **LEAKS[leak]), seed=seed)
    assert caught.value.check is Check.LEAK


def test_a_twin_by_another_roll_is_played_again_from_its_script():
    def acted_out(script):
        box = kit.Sandbox(GAME, 2, chance=script.chance())
        for step in script.steps:
            box.act(step.seat, step.answer.action, **step.answer.args) if step.answer else box.resolve()
        return box

    pairs = list(islice(make_twins(GAME, 2), 4))
    assert len(pairs) == 4
    for twins in pairs:
        first, second = acted_out(twins.first), acted_out(twins.second)
        assert first.state.dice != second.state.dice
        assert first.view(twins.viewer) == second.view(twins.viewer)
