"""Errors in other people's code, told in one line."""

from pathlib import Path
from traceback import extract_tb

_OURS = f"{Path(__file__).parent}/"


def explain_error(error: BaseException, *, with_message: bool = True) -> str:
    """With the last line of a game, or outside Eonlog, that led to it. A message may name a hidden card."""
    theirs = [each for each in extract_tb(error.__traceback__) if _is_theirs(each.filename)]
    where = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}{f': {error}' if with_message else ''}{where}"


def _is_theirs(file: str) -> bool:
    name = file.removeprefix(_OURS)
    return name == file or (name.startswith("games/") and not name.startswith("games/kit/"))
