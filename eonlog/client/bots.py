"""What a bot is, and the simplest one."""

import inspect
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, Protocol, TypeAlias

from eonlog.client.shapes import Answer, Field, Match, Prompt, View


class _MatchBot(Protocol):
    def __call__(self, view: View, prompt: Prompt, /, *, match: Match) -> Answer | str | None: ...


Bot: TypeAlias = Callable[[View, Prompt], Answer | str | None] | _MatchBot
"""Gives an answer, the id of an action that has no fields, or None for the prompt's default.

A bot with a parameter named `match` also gets the whole match, which names its game and seat.
"""


def is_asked(match: Match) -> bool:
    """Whether the match waits for the viewer's own answer."""
    prompt, seat = match["prompt"], match["you"]
    if match["status"] != "running" or prompt is None or seat is None:
        return False
    return not prompt.get("optional") and not match["seats"][seat]["bot"]


def ask(bot: Bot, match: Match) -> Answer | str | None:
    function: Callable[..., Answer | str | None] = bot
    extra = {"match": match} if "match" in inspect.signature(bot).parameters else {}
    return function(match["view"], match["prompt"], **extra)


def random_answer(prompt: Prompt, random: Random | None = None) -> Answer:
    """A legal answer to any prompt of any game."""
    random = random or Random()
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
