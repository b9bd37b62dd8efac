"""A sampled state is one that the seat cannot tell from the true one, and a searcher cannot either."""

from random import Random
from typing import Any

from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check, Spot
from eonlog.games.kit.conformance.sharing import shared_part
from eonlog.games.kit.conformance.trial import Trial, as_stored, describe
from eonlog.games.kit.game import Sight, Viewer
from eonlog.games.kit.playouts import Playout

_STEPS_PLAYED_ON = 6


def check_sample(trial: Trial, index: int, *, with_bot: bool = False) -> int:
    """Sample a state for one seat that is asked, and count it. `with_bot` asks the trial's bot in both states."""
    game, spot, state = trial.game, trial.spot(index), clone(trial.positions[index].state)
    asked = list(trial.prompts(state))
    if game.sample_state is None or not asked:
        return 0
    seat, seed = asked[index % len(asked)], f"{trial.seed} {index}"
    sight = _sight(trial, spot, state, seat)
    shown, census = _shown(sight), trial.census(state)
    with spot.running(Check.SAMPLE, f"sample_state for seat {seat}"):
        sample, again = (game.sample_state(sight, Random(seed)) for _ in range(2))
    spot.require_equal(Check.SAMPLE, "one seed gave two sampled states", sample, again)
    spot.require_equal(Check.PURITY, "sample_state changed its sight", shown, _shown(sight))
    if path := shared_part(sample, sight.view):
        raise spot.failure(Check.PURITY, f"a sampled state shares {path} with the view")

    sampled_sight = _sight(trial, spot, sample, seat)
    spot.require_equal(Check.SAMPLE, f"seat {seat} can tell a sampled state apart", shown, _shown(sampled_sight))
    spot.require_equal(Check.SAMPLE, "a sampled state has another census", census, trial.census(sample))
    if with_bot:
        with spot.running(Check.BOT, f"the {trial.style} bot in seat {seat}"):
            answers = [game.bots[trial.style](each, Random(seed)) for each in (sight, sampled_sight)]
        spot.require_equal(Check.BOT, f"the {trial.style} bot chose otherwise after a new deal", *answers)
    with spot.running(Check.SAMPLE, f"playing on from a state sampled for seat {seat}"):
        Playout(game, sample, trial.setup.seats, Random(seed)).play_on(most_steps=_STEPS_PLAYED_ON)
    spot.require_equal(Check.SAMPLE, "playing a sampled state on changed the census", census, trial.census(sample))
    return 1


def _sight(trial: Trial, spot: Spot, state: Any, seat: int) -> Sight[Any, Any]:
    with spot.running(Check.SAMPLE, f"seat {seat}'s view or prompt of a sampled state"):
        view, prompt = trial.game.view(state, Viewer(seat)), trial.prompts(state).get(seat)
    if prompt is None:
        raise spot.failure(Check.SAMPLE, f"a state sampled for seat {seat} does not ask it")
    return Sight(seat, view, prompt, trial.setup.pack)


def _shown(sight: Sight[Any, Any]) -> Any:
    return as_stored({"view": sight.view, "prompt": describe(sight.prompt)})
