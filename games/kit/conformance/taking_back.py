"""Moves are taken back at random, and play goes on from a table that was laid again from stored effects alone."""

from random import Random

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check
from eonlog.games.kit.conformance.playing import choose_step
from eonlog.games.kit.conformance.trial import Trial, as_stored, describe
from eonlog.games.kit.trail import Trail

_TAKE_BACKS = 6
_MOST_STEPS_BETWEEN = 8


def check_take_backs(trial: Trial) -> int:
    """From a random place in the trial. Gives how many moves were taken back."""
    game, random = trial.game, Random(f"{trial.seed} {trial.style} take-backs")
    positions = trial.positions[: random.randrange(len(trial.positions)) + 1]
    spot, taken = trial.spot(len(positions) - 1), 0
    tables = [position.state for position in positions]
    trail = Trail.begin(0, tables[0])
    for seq, position in enumerate(positions[1:], 1):
        trail = trail.then(seq, position.step.seat if position.step else None, position.effects, position.state)
    # Chance goes on from where it is: a take-back does not deal the same shuffle again.
    live, chance = clone(tables[-1]), Chance(trial.key, positions[-1].uses)
    for _ in range(_TAKE_BACKS):
        if (move := trail.last_move_of(random.randrange(trial.setup.seats))) and move.previous:
            trail, taken = move.previous, taken + 1
            with spot.running(Check.TAKE_BACK, "laying the table again"):
                live = trail.table(game)
                prompts = [
                    {s: describe(p) for s, p in trial.prompts(each).items()} for each in (tables[trail.seq], live)
                ]
            spot.require_equal(Check.TAKE_BACK, "the table is not as it was before the move", tables[trail.seq], live)
            spot.require_equal(Check.TAKE_BACK, "the prompts are not as they were before the move", *prompts)
        replayed = clone(live)
        for _ in range(random.randrange(_MOST_STEPS_BETWEEN)):
            if game.ending(live) is not None:
                break
            with spot.running(Check.TAKE_BACK, "playing on after a take-back"):
                step = choose_step(trial, spot, live, trial.prompts(live))
                effects = trial.run(live, chance, step)
                for effect in effects:
                    game.evolve(replayed, as_stored(effect))
            spot.require_equal(Check.TAKE_BACK, "the live and the replayed state differ", live, replayed)
            trail = trail.then(len(tables), step.seat, effects, live)
            tables.append(clone(live))
    return taken
