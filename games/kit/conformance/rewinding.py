"""The table is rewound at random, also into play that was undone, and laid again from stored effects."""

from random import Random

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check
from eonlog.games.kit.conformance.playing import choose_step
from eonlog.games.kit.conformance.trial import Trial, as_stored, describe

_REWINDS = 3
_MOST_STEPS_BETWEEN = 8


def check_rewinds(trial: Trial) -> int:
    """Gives how many there were."""
    game, random = trial.game, Random(f"{trial.seed} {trial.style} rewinds")
    positions = trial.positions[: random.randrange(len(trial.positions)) + 1]
    spot = trial.spot(len(positions) - 1)
    steps = [position.effects for position in positions]
    # Every table that there has been: the state, and the first so many of some steps, which led to it.
    tables = [(position.state, steps, count) for count, position in enumerate(positions, 1)]
    chance = Chance(trial.key, positions[-1].uses)  # It goes on from where it is.
    for _ in range(_REWINDS):
        wanted, steps, count = random.choice(tables)
        steps = steps[:count]
        with spot.running(Check.REWIND, "laying the table again"):
            live = game.new_state(trial.setup)
            for effect in as_stored([effect for step in steps for effect in step]):
                game.evolve(live, effect)
            prompts = [{s: describe(p) for s, p in trial.prompts(each).items()} for each in (wanted, live)]
        spot.require_equal(Check.REWIND, "the table is not as it was", wanted, live)
        spot.require_equal(Check.REWIND, "the prompts are not as they were", *prompts)
        for _ in range(random.randrange(_MOST_STEPS_BETWEEN)):
            if game.ending(live) is not None:
                break
            with spot.running(Check.REWIND, "playing on after a rewind"):
                steps.append(trial.run(live, chance, choose_step(trial, spot, live, trial.prompts(live))))
            tables.append((clone(live), steps, len(steps)))
    return _REWINDS
