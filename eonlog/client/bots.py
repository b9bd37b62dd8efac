"""What a bot is, in its two forms, and the simplest one."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from random import Random, getrandbits
from typing import Any, Protocol, TypeAlias, cast

from eonlog.client.errors import IllegalAction
from eonlog.client.shapes import Answer, Field, Match, Prompt, View


class _MatchBot(Protocol):
    def __call__(self, view: View, prompt: Prompt, /, *, match: Match) -> Answer | str | None: ...


Bot: TypeAlias = Callable[[View, Prompt], Answer | str | None] | _MatchBot | Callable[[Any, Random], Any]
"""Gives an answer, the id of an action that has no fields, or None for the prompt's default.

A bot with a parameter named `match` also gets the whole match, which names its game and seat. A bot may instead be
written as the kit's are, from a `Sight` and a `Random`.
"""


class AnyBot:
    """A bot in either form. Both take two arguments, so the parameters' names and annotations tell which."""

    def __init__(self, bot: Bot) -> None:
        signature = inspect.signature(bot)
        self._function: Callable[..., Any] = bot
        self._takes_match = "match" in signature.parameters
        try:
            signature.bind(None, None, **({"match": None} if self._takes_match else {}))
        except TypeError:
            raise TypeError(f"A bot takes (view, prompt) or (sight, random), not {signature}.") from None
        first, *others = signature.parameters.values()
        if [each.name for each in (first, *others)] == ["prompt", "random"]:
            raise TypeError("That function takes a prompt alone. Wrap it: lambda view, prompt: function(prompt).")
        takes_view = self._takes_match or first.name == "view" or any(each.name == "prompt" for each in others)
        self.takes_sight = not takes_view and (
            first.name == "sight"
            or "Sight" in str(first.annotation)
            or any(each.name in ("random", "rng") for each in others[:1])
        )

    def answer(self, match: Callable[[], Match], sight: Callable[[], object], random: Random) -> Answer | None:
        """Only what the bot's form needs is made."""
        if self.takes_sight:
            return _as_answer(self._function(sight(), random))
        shown = match()
        extra = {"match": shown} if self._takes_match else {}
        return _as_answer(self._function(shown["view"], shown["prompt"], **extra))


def _as_answer(given: Any) -> Answer | None:
    if isinstance(given, str):
        return Answer(action=given)
    if not given:
        return None
    answer = given.describe() if hasattr(given, "describe") else given
    if not isinstance(answer, Mapping) or "action" not in answer:
        raise IllegalAction(f"A bot returns an answer, an action's id or None, not {given!r:.80}.")
    return cast(Answer, answer)


def is_asked(match: Match, *, optional: bool = False) -> bool:
    """Whether the match waits for the viewer's own answer or, with `optional`, would take one."""
    prompt, seat = match["prompt"], match["you"]
    if match["status"] != "running" or prompt is None or seat is None:
        return False
    return (optional or not prompt.get("optional")) and not match["seats"][seat]["bot"]


def random_answer(prompt: Prompt, random: Random | None = None) -> Answer:
    """A legal answer to any prompt of any game."""
    random = random or Random(getrandbits(64))  # From the module's, which a simulation seeds.
    action = random.choice(prompt["actions"])
    return {"action": action["id"], "args": {each["name"]: _random_value(each, random) for each in action["fields"]}}


def _random_value(field: Field, random: Random) -> Any:
    if field["kind"] == "one":
        return random.choice(field["options"])
    if field["kind"] == "many":
        return random.sample(field["options"], random.randint(field["min"], min(field["max"], len(field["options"]))))
    if field["kind"] == "integer":
        return random.randint(field["min"], field["max"])
    units = [name for name, limit in field["limits"].items() for _ in range(min(limit, field["max"]))]
    random.shuffle(units)
    wanted = random.randint(field["min"], field["max"])
    picked = _afford(field, units, wanted)
    if len(picked) < field["min"]:
        picked = _afford(field, sorted(units, key=lambda name: field.get("costs", {}).get(name, 0)), wanted)
    return dict(Counter(picked))


def _afford(field: Field, units: list[str], wanted: int) -> list[str]:
    costs, left, picked = field.get("costs", {}), field.get("budget", 0), list[str]()
    for name in units:
        if len(picked) < wanted and costs.get(name, 0) <= left:
            picked.append(name)
            left -= costs.get(name, 0)
    return picked
