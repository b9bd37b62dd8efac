"""Who won a finished match: as its log ends, unless an operator has ruled otherwise."""

from collections.abc import Sequence
from typing import Literal

import msgspec


class Ruling(msgspec.Struct, omit_defaults=True):
    """As the API shows it."""

    kind: Literal["void", "result"]
    reason: str
    at: str
    winners: list[int] | None = None


def winners_of(logged: Sequence[int], rulings: Sequence[Ruling]) -> list[int]:
    """`logged` are the winners in the log's outcome. The last ruling counts, and nobody wins a void match."""
    return list(rulings[-1].winners or () if rulings else logged)


def is_void(rulings: Sequence[Ruling]) -> bool:
    return bool(rulings) and rulings[-1].kind == "void"
