"""Tells apart players whose names look alike, or look like a bot's or the staff's."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

Names: TypeAlias = Mapping[str, str | None]
"""Players' names by id. They are in no log; a player who is erased or unknown has none."""

_TAG_LETTERS = 6
_STAFF = ("operator", "auditor", "admin", "administrator", "moderator", "staff", "eonlog")
_NOT_PLAYERS = ("bot", "seat", "erased", *_STAFF)


@lru_cache(maxsize=4096)
def _look(name: str) -> str:
    """Equal for names that Unicode's table of confusable characters says can pass for each other."""
    from disarm import skeleton_key  # Here, since most workers and commands never show a name.

    return skeleton_key(name, digit_policy="tr39").replace("i", "l").replace("rn", "m")


@lru_cache(maxsize=4096)
def _passes_for_no_player(name: str) -> bool:
    words = set(re.findall(r"[^\W\d_]+", _look(name)))
    return "#" in _look(name) or not words.isdisjoint(map(_look, _NOT_PLAYERS))  # A `#` could imitate a tag.


def tags_for(names: Names) -> dict[str, str]:
    """For those among these players who need one: the end of their id, which they cannot choose."""
    looks = {player: _look(name).replace(" ", "") for player, name in names.items() if name}
    shared = Counter(looks.values())
    return {
        player: player[-_TAG_LETTERS:]
        for player, look in looks.items()
        if shared[look] > 1 or _passes_for_no_player(names[player] or "")
    }


def describe_players(names: Names) -> dict[str, dict[str, Any]]:
    """Each as replies show a player, for players who are shown together."""
    tags = tags_for(names)
    return {
        player: {"id": player, "name": name} | ({"tag": tags[player]} if player in tags else {})
        for player, name in names.items()
    }


def label_of(player: Mapping[str, Any]) -> str | None:
    """What to call a player that a reply shows."""
    name: str | None = player["name"]
    return f"{name} #{player['tag']}" if "tag" in player else name
