"""Plays a trial to its end, with the checks that are cheap enough for every step."""

from collections.abc import Mapping
from typing import Any

from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.answers import check_form
from eonlog.games.kit.conformance.failure import Check, Spot
from eonlog.games.kit.conformance.sharing import shared_part
from eonlog.games.kit.conformance.trial import DEFAULTS, Position, RecordingChance, Step, Trial, awaited
from eonlog.games.kit.prompts import Prompt

_STEPS_BETWEEN_CLONE_CHECKS = 64


def play(trial: Trial, most_events: int) -> Trial:
    chance = RecordingChance(trial.key)
    trial.shuffles, trial.rolls = chance.shuffles, chance.rolls
    with trial.spot(0).running(Check.DECLARATION, "new_state"):
        state = trial.game.new_state(trial.setup)
    offered: set[tuple[str, str]] = set()
    step: Step | None = None
    for index in range(most_events):
        spot = trial.spot(index)
        with spot.running(Check.ANSWER, str(step or "set_up")):
            effects = trial.run(state, chance, step)
        kept = _copy(spot, state)
        if step and (step.answer is None or trial.style == DEFAULTS) and kept == trial.positions[-1].state:
            raise spot.failure(Check.DEAD_END, f"{step} changed nothing, so the match cannot go on")
        trial.positions.append(Position(step, effects, kept, chance.uses))

        with spot.running(Check.PROMPT, "prompt, phase or ending"):
            prompts, phase, ending = trial.prompts(state), trial.game.phase(state), trial.game.ending(state)
        spot.require_equal(Check.PURITY, "prompt, phase or ending changed the state", kept, state)
        if ending is not None:
            return trial
        verbs = {(phase, action.id.partition(":")[0]) for prompt in prompts.values() for action in prompt.actions}
        if not verbs <= offered:
            offered |= verbs
            trial.novel.append(index)
        step = choose_step(trial, spot, state, prompts)
    raise trial.spot(most_events).failure(Check.DEAD_END, f"the match has not ended after {most_events} events")


def _copy(spot: Spot, state: Any) -> Any:
    with spot.running(Check.CLONE, "clone"):
        copy = clone(state)
    if spot.step % _STEPS_BETWEEN_CLONE_CHECKS < 2:
        spot.require_equal(Check.CLONE, "a clone differs from its state", state, copy)
        if path := shared_part(copy, state):
            raise spot.failure(Check.CLONE, f"a clone shares {path} with its state; is its type hint exact?")
    return copy


def choose_step(trial: Trial, spot: Spot, state: Any, prompts: Mapping[int, Prompt]) -> Step:
    # A worker resolves as soon as nobody is waited for, but an optional answer may still get in first.
    if not awaited(prompts) and trial.random.random() < 0.8:
        return Step()
    for seat in trial.random.sample(list(prompts), len(prompts)):
        prompt = prompts[seat]
        check_form(spot, seat, prompt)
        if trial.style != DEFAULTS:
            if step := trial.ask_bot(spot, trial.style, state, seat, prompt):
                return step
        elif prompt.default:
            return trial.fitted(spot, Check.PROMPT, seat, prompt, prompt.default)
    return Step()
