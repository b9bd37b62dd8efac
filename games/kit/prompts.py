"""Prompts, their actions, and answers to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any, cast

from eonlog.games.kit.fields import Field, Misfit

_DRAWS_AN_ANSWER = 4


class IllegalAnswer(ValueError):
    """An answer does not fit its prompt. `errors` maps `action` or `args.NAME` to the cause."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(" ".join(f"{where}: {cause}" for where, cause in errors.items()))
        self.errors = errors


@dataclass(slots=True)
class Answer:
    action: str
    args: Mapping[str, Any] = field(default_factory=dict)

    @property
    def verb(self) -> str:
        """`meld`, of the action `meld:age-of-empire`."""
        return self.action.partition(":")[0]

    @property
    def subject(self) -> str:
        """`age-of-empire`, of the action `meld:age-of-empire`."""
        return self.action.partition(":")[2]

    def one(self, name: str) -> str:
        return cast(str, self.args[name])

    def many(self, name: str) -> tuple[str, ...]:
        return tuple(self.args[name])

    def integer(self, name: str) -> int:
        return cast(int, self.args[name])

    def counts(self, name: str) -> dict[str, int]:
        return dict(self.args[name])

    def describe(self) -> dict[str, Any]:
        return {"action": self.action, "args": dict(self.args)}


@dataclass(slots=True)
class Action:
    """Its fields are independent: any values that fit them must be legal together."""

    id: str
    label: str
    fields: Sequence[Field] = ()

    def describe(self) -> dict[str, Any]:
        return {"id": self.id, "label": self.label, "fields": [each.describe() for each in self.fields]}

    def answers(self) -> Iterator[Answer]:
        return (Answer(self.id, args) for args in _fillings(self.fields))

    def sample(self, random: Random) -> Answer:
        return Answer(self.id, {each.name: each.sample(random) for each in self.fields})


def _fillings(fields: Sequence[Field]) -> Iterator[dict[str, Any]]:
    # `itertools.product` would list each field's values before it gave the first.
    if not fields:
        yield {}
        return
    for value in fields[0].values():
        for rest in _fillings(fields[1:]):
            yield {fields[0].name: value, **rest}


@dataclass(slots=True)
class Prompt:
    """Exactly the legal actions of one seat, worked out from what that seat knows.

    `default` is played at the deadline, and must move the match toward its end. A prompt without one is optional:
    the phase does not wait for it.

    `turn` and `decision` name the question. The seat's clock restarts when either changes, so prompts that share
    both share one allowance. With `lapses`, running out is normal: the bank and the strikes are untouched.
    """

    text: str
    actions: Sequence[Action]
    default: Answer | None
    turn: int
    decision: str
    lapses: bool = False

    @property
    def optional(self) -> bool:
        return self.default is None

    def action(self, action_id: str) -> Action | None:
        for action in self.actions:
            if action.id == action_id:
                return action
        return None

    def fit(self, answer: Answer) -> Answer:
        """The answer in its one stored form (unordered lists sorted, zero counts dropped), or `IllegalAnswer`."""
        action = self.action(answer.action)
        if action is None:
            raise IllegalAnswer({"action": "Choose the id of one of the prompt's actions."})
        args, errors = {}, {}
        for each in action.fields:
            try:
                args[each.name] = each.fit(answer.args.get(each.name))
            except Misfit as misfit:
                errors[f"args.{each.name}"] = str(misfit)
        if errors or len(args) != len(answer.args):
            names = {each.name for each in action.fields}
            errors |= {f"args.{name}": "This action has no such field." for name in answer.args if name not in names}
            raise IllegalAnswer(errors)
        return Answer(action.id, args)

    def sample(self, random: Random) -> Answer:
        return random.choice(self.actions).sample(random)

    def answers(self) -> Iterator[Answer]:
        """Every answer that fits, once each and in its stored form. There can be millions, so it is lazy."""
        return chain.from_iterable(action.answers() for action in self.actions)

    def some_answers(self, most: int, random: Random) -> list[Answer]:
        """Every answer, if there are at most `most`. Otherwise up to that many, from each action in turn."""
        listed = list(islice(self.answers(), most + 1))
        if len(listed) <= most:
            return listed
        actions = random.sample(self.actions, min(most, len(self.actions)))
        turns = zip_longest(*(self._shuffled_answers(action, most, random) for action in actions))
        return list(islice(filter(None, chain.from_iterable(turns)), most))

    def _shuffled_answers(self, action: Action, most: int, random: Random) -> Iterator[Answer]:
        listed = list(islice(action.answers(), most + 1))
        if len(listed) <= most:
            yield from random.sample(listed, len(listed))
            return
        seen = []
        for _ in range(_DRAWS_AN_ANSWER * most):
            if (answer := self.fit(action.sample(random))) not in seen:
                seen.append(answer)
                yield answer
