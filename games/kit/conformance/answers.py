"""A prompt is exact: whatever fits it can be played, and nothing else is let through."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check, Spot
from eonlog.games.kit.conformance.trial import Trial, as_stored, describe
from eonlog.games.kit.fields import Counts, Field, Integer, Many, One
from eonlog.games.kit.prompts import Action, Answer, IllegalAnswer, Prompt


def check_form(spot: Spot, seat: int, prompt: Prompt) -> None:
    for flaw in _flaws(prompt):
        raise spot.failure(Check.PROMPT, f"seat {seat}'s prompt {prompt.text!r} {flaw}")


def _flaws(prompt: Prompt) -> Iterator[str]:
    if not (prompt.text and prompt.actions and prompt.decision):
        yield "lacks its text, its decision or any action"
    if _repeats([action.id for action in prompt.actions]):
        yield "has two actions with one id"
    for action in prompt.actions:
        if not (action.id and action.label):
            yield f"has an action without an id or a label: {action.id!r}"
        if _repeats([each.name for each in action.fields]):
            yield f"has two fields with one name in {action.id}"
        for each in action.fields:
            if not (each.name and _can_be_filled(each)):
                yield f"has an empty, repetitive or impossible field in {action.id}: {each.describe()}"
    if prompt.default:
        try:
            prompt.fit(prompt.default)
        except IllegalAnswer as refusal:
            yield f"refuses its own default, {prompt.default}: {refusal}"


def _repeats(names: Sequence[str]) -> bool:
    return len(set(names)) != len(names)


def _can_be_filled(field: Field) -> bool:
    match field:
        case One():
            return bool(field.options) and not _repeats(field.options)
        case Many():
            most = min(field.max, len(field.options))
            return bool(field.options) and not _repeats(field.options) and 0 <= field.min <= most
        case Integer():
            return field.min <= field.max
        case Counts():
            costs = field.costs or {}
            prices = sorted(costs.get(name, 0) for name, n in field.limits.items() for _ in range(min(n, field.min)))
            return (
                min(field.limits.values(), default=-1) >= 0
                and 0 <= field.min <= min(field.max, len(prices))
                and sum(prices[: field.min]) <= field.budget
            )


def check_answers(trial: Trial, index: int) -> int:
    """Play a sample of every action, each default and each bot's choice on copies of a position; count them."""
    spot, position = trial.spot(index), trial.positions[index]
    state = clone(position.state)
    census = trial.census(state)
    played = 0
    for seat, prompt in trial.prompts(state).items():
        check_form(spot, seat, prompt)
        with spot.running(Check.PROMPT, f"seat {seat}'s prompt, as JSON,"):
            sent = as_stored(describe(prompt))
        with spot.running(Check.ANSWER, f"sampling seat {seat}'s prompt"):
            answers = [action.sample(trial.random) for action in prompt.actions]
        _check_near_misses(spot, prompt, trial.random.choice(answers))
        answers += [prompt.default] if prompt.default else []
        steps = [trial.fitted(spot, Check.ANSWER, seat, prompt, answer) for answer in answers]
        steps += filter(None, (trial.ask_bot(spot, level, state, seat, prompt) for level in trial.game.bots))
        spot.require_equal(Check.PURITY, "a bot changed its prompt", sent, as_stored(describe(prompt)))
        for step in steps:
            after = clone(state)
            with spot.running(Check.ANSWER, f"{step}, which fits the prompt,"):
                trial.run(after, Chance(trial.key, position.uses), step)
            spot.require_equal(Check.CENSUS, f"{step} changed the census", census, trial.census(after))
        played += len(steps)
    spot.require_equal(Check.PURITY, "a view, a bot or a refused answer changed the state", position.state, state)
    return played


def _check_near_misses(spot: Spot, prompt: Prompt, answer: Answer) -> None:
    action = prompt.action(answer.action)
    assert action is not None
    for miss in _near_misses(action, answer):
        with spot.running(Check.NEAR_MISS, f"fitting {miss}"), suppress(IllegalAnswer):
            prompt.fit(miss)
            raise spot.failure(Check.NEAR_MISS, f"{miss} was let through by {action.describe()}")


def _near_misses(action: Action, answer: Answer) -> Iterator[Answer]:
    yield Answer(f"{action.id}?", answer.args)
    yield Answer(action.id, {**answer.args, "?": 1})
    for each in action.fields:
        yield Answer(action.id, {name: value for name, value in answer.args.items() if name != each.name})
        for value in (True, *_wrong_values(each)):
            yield Answer(action.id, {**answer.args, each.name: value})


def _wrong_values(field: Field) -> Iterator[object]:
    match field:
        case One():
            yield from ("?", "", field.options[0][:-1] + "?", [field.options[0]])
        case Many():
            options = list(field.options)
            yield [*options[: max(field.min - 1, 0)], "?"]
            yield options[:1] * max(field.min, 2)
            if field.min:
                yield options[: field.min - 1]
            if len(options) > field.max:
                yield options[: field.max + 1]
        case Integer():
            yield from (field.min - 1, field.max + 1, field.min + 0.5, str(field.min))
        case Counts():
            name, limit = next(iter(field.limits.items()))
            yield from ({"?": 1}, {name: limit + 1}, {name: -1})
            if field.min:
                yield {}
            price = sum((field.costs or {}).get(name, 0) * limit for name, limit in field.limits.items())
            if sum(field.limits.values()) > field.max or price > field.budget:
                yield dict(field.limits)
