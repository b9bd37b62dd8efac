"""Bots that are no level of the game's, named as `module:function`."""

from functools import cache
from random import Random
from typing import Any, cast

import orjson

from eonlog import client
from eonlog.client.bots import AnyBot
from eonlog.games.kit import Answer, Viewer
from eonlog.own_code import Unloadable, load_function
from eonlog.projections.matches.views import describe_match
from eonlog.referee import duties
from eonlog.referee.match import Match


def is_own(bot: str) -> bool:
    return ":" in bot


@cache
def load_bot(name: str) -> Any:
    function = load_function(name)
    try:
        AnyBot(function)
    except Exception as error:
        raise Unloadable(name, error) from None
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
