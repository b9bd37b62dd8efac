"""One spelling for each name, so that letter case in a reference does not make another pack."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from eonlog.games.kit.packs.sheets import Line


def respell(tables: Mapping[str, list[Line]], settings: dict[str, Any], standard: Any) -> None:
    """Spell the standard pack's texts as it does, and every reference as the name that it refers to."""
    ours: dict[str, dict[str, dict[str, str]]] = {table: {} for table in tables}
    for table, by_column in ours.items():
        for row in getattr(standard, table, ()):
            for each in fields(row):
                by_column.setdefault(each.name, {}).update(_spellings(getattr(row, each.name)))
    lines = [(table, line) for table, rows in tables.items() for line in rows]
    names: dict[str, str] = {}
    for table, line in lines:
        if "name" in line.values:
            line.values["name"] = _respelt(line.values["name"], ours[table].get("name", {}))
            names |= _spellings(line.values["name"])
    for table, line in lines:
        for column, value in line.values.items():
            if column != "name":
                line.values[column] = _respelt(_respelt(value, names), ours[table].get(column, {}))
    for key, value in settings.items():
        settings[key] = _respelt(_respelt(value, names), dict(_spellings(getattr(standard, key, None))))


def _folded(text: str) -> str:
    return text.casefold().replace("\u2019", "'")


def _spellings(value: Any) -> Iterator[tuple[str, str]]:
    for item in value if isinstance(value, tuple) else (value,):
        if type(item) is str:
            yield _folded(item), item


def _respelt(value: Any, spellings: Mapping[str, str]) -> Any:
    if isinstance(value, tuple):
        return tuple(_respelt(item, spellings) for item in value)
    return spellings.get(_folded(value), value) if type(value) is str else value
