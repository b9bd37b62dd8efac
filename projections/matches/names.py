"""Tells apart players whose names look alike, or look like a bot's or the staff's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

Names: TypeAlias = Mapping[str, str | None]
"""Players' names by id. They are in no log; a player who is erased or unknown has none."""

_TAG_LETTERS = 6
_ACCENTS = re.compile("[\u0300-\u036f]")
_DECORATED = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) ([A-Z])")
_STAFF = ("operator", "auditor", "admin", "administrator", "moderator", "staff", "eonlog")
_NOT_PLAYERS = ("bot", "seat", "erased", *_STAFF)


@lru_cache(maxsize=4096)
def _looks(name: str) -> frozenset[str]:
    """The forms that a name can be read as. Names that share one can pass for each other, or differ only in case.

    There can be two, since a letter and its capital may resemble different letters: Greek nu looks like v and N.
    """
    from eonlog.projections.matches.confusables import skeleton  # Here, since most processes never show a name.

    spellings = skeleton(name), unicodedata.normalize("NFKD", name)
    looks = (_undecorated(skeleton(_undecorated(each).casefold())).casefold() for each in spellings)
    return frozenset(look.replace("i", "l").replace("rn", "m") for look in looks)


def _undecorated(text: str) -> str:
    """The text with no accents, and plain letters for small capitals and boxed ones, which Unicode's table lacks."""
    letters = ((each, _DECORATED.fullmatch(unicodedata.name(each, ""))) for each in _ACCENTS.sub("", text))
    return "".join(decorated[1] if decorated else each for each, decorated in letters)


@lru_cache(maxsize=4096)
def _passes_for_no_player(name: str) -> bool:
    shown = " ".join(_looks(name))
    words = set(re.findall(r"[^\W\d_]+", shown))
    return "#" in shown or any(words & _looks(each) for each in _NOT_PLAYERS)  # A `#` could imitate a tag.


def tags_for(names: Names) -> dict[str, str]:
    """A tag for each of these players whose name could mislead: the end of their id, which they cannot choose."""
    looks = {player: {look.replace(" ", "") for look in _looks(name)} for player, name in names.items() if name}
    shared = Counter(look for own in looks.values() for look in own)
    return {
        player: player[-_TAG_LETTERS:]
        for player, own in looks.items()
        if any(shared[look] > 1 for look in own) or _passes_for_no_player(names[player] or "")
    }


def describe_players(names: Names) -> dict[str, dict[str, Any]]:
    """Each player as replies show them. Tags tell apart the players of this one group."""
    tags = tags_for(names)
    return {
        player: {"id": player, "name": name} | ({"tag": tags[player]} if player in tags else {})
        for player, name in names.items()
    }


def label_of(player: Mapping[str, Any]) -> str | None:
    """What to call a player that a reply shows."""
    name: str | None = player["name"]
    return f"{name} #{player['tag']}" if "tag" in player else name
