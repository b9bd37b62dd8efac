"""A user's query, and its rows in forms that can be printed."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.analysis.engine import Database

_NUMBERS = ("INT", "DOUBLE", "FLOAT", "DECIMAL")


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def as_text(database: Database, query: str) -> Answer:
    """Each value is a number, text or None."""
    return _ask(database, query, lambda column, kind: column if _is_number(kind) else f"{column}::VARCHAR")


def as_json(database: Database, query: str) -> Iterator[dict[str, Any]]:
    answer = _ask(database, query, lambda column, kind: f"to_json({_iso(column) if _is_time(kind) else column})")
    names = _distinct(answer.columns)
    return (dict(zip(names, map(_json_value, row), strict=True)) for row in answer.rows)


def _ask(database: Database, query: str, shown: Callable[[str, str], str]) -> Answer:
    """DuckDB turns values into text itself, since it has types that Python lacks."""
    result: Any = database.sql(query)  # The stubs lack a relation's methods.
    if result is None:  # As after CREATE.
        return Answer([], iter(()))
    chosen = result.select(", ".join(shown(f"#{n}", str(kind)) for n, kind in enumerate(result.types, 1)))
    return Answer(result.columns, chosen.iter_rows())


def _is_number(kind: str) -> bool:
    name = kind.partition("(")[0]
    return not kind.endswith("]") and name != "INTERVAL" and any(part in name for part in _NUMBERS)


def _is_time(kind: str) -> bool:
    return kind.startswith("TIMESTAMP") and not kind.endswith("]")


def _iso(column: str) -> str:
    return f"strftime({column}, '%Y-%m-%dT%H:%M:%S.%gZ')"


def _json_value(text: str | None) -> orjson.Fragment | None:
    """JSON has no NaN or infinity, which become null."""
    if text is None:
        return None
    return orjson.Fragment(json.dumps(json.loads(text, parse_constant=lambda _: None), separators=(",", ":")))


def _distinct(names: list[str]) -> list[str]:
    """An object cannot hold a name twice, and a join often gives one."""
    taken: list[str] = []
    for name in names:
        candidates = (name, *(f"{name}_{number}" for number in range(1, len(names) + 1)))
        taken.append(next(each for each in candidates if each not in taken and (each == name or each not in names)))
    return taken
