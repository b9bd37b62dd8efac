"""Prompts, their actions, and answers to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, cast

from eonlog.games.kit.fields import Field, Misfit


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

    def sample(self, random: Random) -> Answer:
        return Answer(self.id, {each.name: each.sample(random) for each in self.fields})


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
