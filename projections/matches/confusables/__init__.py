"""What a text looks like, by Unicode's table of confusable characters: https://www.unicode.org/reports/tr39/."""

from functools import cache
from importlib.resources import files
from unicodedata import normalize

import regex

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}]")


def skeleton(text: str) -> str:
    """A form of the text that is the same for texts that can pass for each other."""
    return normalize("NFD", _INVISIBLE.sub("", normalize("NFD", text)).translate(_table()))


@cache
def _table() -> dict[int, str]:
    lines = files(__package__).joinpath("table.txt").read_text("ascii").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {int(letter, 16): "".join(chr(int(each, 16)) for each in looks) for letter, *looks in rows}
