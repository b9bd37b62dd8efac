"""Bots that are no level of the game's, named as `module:function`."""

import os
import sys
from functools import cache
from pkgutil import resolve_name
from random import Random
from typing import Any, cast

import orjson

from eonlog import client
from eonlog.client.bots import AnyBot
from eonlog.games.kit import Answer, Viewer
from eonlog.projections.matches.views import describe_match
from eonlog.referee import duties
from eonlog.referee.match import Match


class UnusableBot(ValueError):
    pass


def is_own(bot: str) -> bool:
    return ":" in bot


@cache
def load_bot(name: str) -> Any:
    """The module may also be in the working folder, which comes last so that nothing in it shadows a library."""
    if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.append(here)
    try:
        function = resolve_name(name)
        AnyBot(function)
    except (Exception, SystemExit) as error:
        raise UnusableBot(f"{name} cannot be loaded. {type(error).__name__}: {error}") from None
    return function


def ask_own_bot(bot: AnyBot, match: Match, seat: int, random: Random) -> Answer | None:
    """It gets exactly what it would over HTTP."""
    prompt = match.prompt(seat)
    if prompt is None or (prompt.optional and not bot.takes_sight):
        return None

    def shown() -> client.Match:
        return cast(client.Match, orjson.loads(orjson.dumps(describe_match(match, Viewer(seat), {}))))

    given = bot.answer(shown, lambda: duties.sight_of(match, seat, prompt), random)
    return prompt.fit(Answer(given["action"], given.get("args", {}))) if given else prompt.default
