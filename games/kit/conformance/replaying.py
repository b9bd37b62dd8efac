"""The stored effects alone give the match back."""

from collections.abc import Collection, Iterator
from typing import Any

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check
from eonlog.games.kit.conformance.trial import Trial, as_stored, describe
from eonlog.games.kit.game import ALL

_LARGEST_INTEGER = 2**53 - 1


def check_replay(trial: Trial, sampled: Collection[int]) -> None:
    game = trial.game
    state = game.new_state(trial.setup)
    first_census = None
    for index, position in enumerate(trial.positions):
        spot = trial.spot(index)
        for effect in position.effects:
            for flaw in _outside_the_log(effect):
                raise spot.failure(Check.EFFECT, f"{effect['type']} holds {flaw}, which a log cannot")
            if any(seat not in range(trial.setup.seats) for seat in effect.get("seen_by", ())):
                raise spot.failure(Check.EFFECT, f"{effect['type']} is seen by a seat that the match has not")
            with spot.running(Check.REPLAY, f"replaying {effect['type']}"):
                game.evolve(state, as_stored(effect))
        spot.require_equal(Check.REPLAY, "the live and the replayed state differ", position.state, state)

        with spot.running(Check.CENSUS, "census"):
            census = {name: count for name, count in game.census(state).items() if count}
        first_census = census if first_census is None else first_census
        spot.require_equal(Check.CENSUS, f"{position.step} changed the census", first_census, census)
        if index in sampled:
            _check_restart(trial, index, state)


def _check_restart(trial: Trial, index: int, replayed: Any) -> None:
    """Equal states may still hold their dicts in other orders. Nothing may depend on that."""
    spot, position = trial.spot(index), trial.positions[index]
    with spot.running(Check.VIEW, "the view for all"):
        views = [as_stored(trial.game.view(clone(state), ALL)) for state in (position.state, replayed)]
    spot.require_equal(Check.REPLAY, "the live and the replayed view differ", *views)
    prompts = [{s: describe(p) for s, p in trial.prompts(state).items()} for state in (position.state, replayed)]
    spot.require_equal(Check.REPLAY, "the live and the replayed prompts differ", *prompts)
    for following in trial.positions[index + 1 : index + 2]:
        with spot.running(Check.REPLAY, f"{following.step}, after a replay,"):
            effects = trial.run(clone(replayed), Chance(trial.key, position.uses), following.step)
        spot.require_equal(
            Check.REPLAY, f"{following.step} has other effects the next time", following.effects, effects
        )


def _outside_the_log(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, part in value.items():
            if type(key) is not str or not key.isascii():
                yield f"the key {key!r}"
            if type(part) is not str:
                yield from _outside_the_log(part)
    elif isinstance(value, list | tuple):
        for part in value:
            if type(part) is not str:
                yield from _outside_the_log(part)
    elif not (value is None or (isinstance(value, int) and abs(value) <= _LARGEST_INTEGER)):
        yield f"the value {value!r}"
