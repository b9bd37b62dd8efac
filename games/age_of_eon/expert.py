"""The expert bot. It plays the likeliest moves out to the end of the battle, on many deals of the hidden cards."""

from functools import partial
from math import tanh
from random import Random

from eonlog.games.age_of_eon import phases
from eonlog.games.age_of_eon.bot import Rated, empire_worths, rated_answers, standard_bot
from eonlog.games.age_of_eon.cards import Cards
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, SEATS
from eonlog.games.age_of_eon.sampling import sample_state
from eonlog.games.age_of_eon.sketch import Sketch
from eonlog.games.age_of_eon.state import State, Step
from eonlog.games.age_of_eon.view import AgeOfEonView
from eonlog.games.kit import Answer, Playout, Prompt, Searcher, Sight, best_choice, clone

_PLAYS_TRIED = 12
_FORCES_TRIED = 3
_SKETCHES = 4
"""The endings that are sketched in one play-out. They cost less than playing its first move by the rules."""
_MARGIN_WEIGHT = 0.5
_MARGIN_SCALE = 6.0
_FIRST_SIGHT_WEIGHT = 0.5
"""Of the standard bot's rating, which steadies a choice among moves that the play-outs barely tell apart."""


def choose(sight: Sight[AgeOfEonView, Cards], random: Random, playouts: int) -> Answer:
    if worths := empire_worths(sight):
        return Answer(max(worths, key=worths.__getitem__))
    if sight.view["step"] is None:
        return standard_bot(sight, random)
    plays, forces = rated_answers(sight)
    choices = [(rating - plays[0][0], answer) for rating, answer in plays[:_PLAYS_TRIED]]
    choices += [(min(0.0, rating), answer) for rating, answer in forces[:_FORCES_TRIED]]
    return best_choice(choices, partial(sample_state, sight), partial(_worth, sight.seat), playouts, random)[1]


expert_bot = Searcher(choose, playouts=80)


def _worth(seat: int, deal: State, choice: Rated, random: Random) -> float:
    playout = Playout(phases, clone(deal), len(SEATS), random)
    playout.act(seat, choice[1])
    sketch = Sketch(playout.play_on(_best_flip, until=lambda state: state.step not in (Step.FLIP, Step.DISCARD)))
    worth = 0.0
    for _ in range(_SKETCHES):
        # The middle Land decides a battle. Its margin tells moves apart when all of them win, or all lose.
        margin = sorted(sketch.margins(random))[1] * (-1 if seat else 1)
        worth += (margin > 0) + (margin == 0) / 2 + _MARGIN_WEIGHT * tanh(margin / _MARGIN_SCALE)
    return worth / _SKETCHES + _FIRST_SIGHT_WEIGHT * choice[0]


def _best_flip(state: State, seat: int, prompt: Prompt, random: Random) -> Answer | None:
    """Or else the default, which flips nothing, and discards the weakest cards."""

    def gain(space: str) -> int:
        placed, holder = state.at(space), LAND_AND_SEAT[space][1]
        power = state.setup.pack.power[placed.card] - state.players[holder].face_down_power
        return power if placed.face_up != (holder == seat) else -power

    best = max(state.flip_spaces, key=gain, default=None)
    return Answer(f"flip:{best}") if best and gain(best) > 0 else None
