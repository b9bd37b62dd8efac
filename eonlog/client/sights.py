"""A match as the API shows it, turned into the `Sight` that a bot of the kit's form takes."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from eonlog.client import shapes
from eonlog.client.errors import BadSetting
from eonlog.games import kit
from eonlog.games.registry import GAMES_ON_DEMAND, UnknownGame

_FIELDS: dict[str, type[kit.Field]] = {
    "one": kit.One,
    "many": kit.Many,
    "integer": kit.Integer,
    "counts": kit.Counts,
}


class Sights:
    """It fetches each pack once."""

    def __init__(self, get: Callable[[str], Any]) -> None:
        self._get = get
        self._packs: dict[str, Any] = {}

    def of(self, match: shapes.Match) -> kit.Sight[Any, Any]:
        seat, prompt = match["you"], match["prompt"]
        assert seat is not None and prompt is not None
        return kit.Sight(seat, match["view"], _prompt(prompt), self._pack(match))

    def _pack(self, match: shapes.Match) -> Any:
        if match["pack_hash"] not in self._packs:
            try:
                game = GAMES_ON_DEMAND[match["game"]]
            except UnknownGame as unknown:
                raise BadSetting(f"A bot that takes a Sight needs its game installed here. {unknown}") from None
            self._packs[match["pack_hash"]] = kit.Pack(game.pack, self._get(f"/v1/matches/{match['id']}/pack")).contents
        return self._packs[match["pack_hash"]]


def _prompt(shown: shapes.Prompt) -> kit.Prompt:
    actions = [kit.Action(each["id"], each["label"], [*map(_field, each["fields"])]) for each in shown["actions"]]
    default = shown["default"]
    answer = None if default is None else kit.Answer(default["action"], default["args"])
    return kit.Prompt(shown["text"], actions, answer, shown["turn"], shown["decision"], shown.get("lapses", False))


def _field(shown: Mapping[str, Any]) -> kit.Field:
    kind = _FIELDS[shown["kind"]]
    return kind(**{each.name: shown[each.name] for each in fields(kind) if each.name in shown})
