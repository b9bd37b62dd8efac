"""Runs a game's own checks on a pack of which some cells could not be read, so that one run shows all its faults.

The gaps are filled in several ways. Only a fault that shows under all of them is the pack's, and not a guess's.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, replace
from typing import Any

from eonlog.games.kit.packs.cells import Column, columns_of
from eonlog.games.kit.packs.format import Fault, PackFormat
from eonlog.games.kit.packs.sheets import Line

_GUESSES = 3


def faults_despite_gaps(
    format: PackFormat[Any], tables: Mapping[str, list[Line]], settings: Mapping[str, Any], standard: Any
) -> list[Fault]:
    fields = columns_of(format.contents)
    lost = [name for name, each in fields.items() if each.row_type and name not in tables]
    runs = []
    for guess in range(_GUESSES):
        # A check may count on cells that fit together, and guessed ones need not.
        with suppress(Exception):
            contents = format.contents(**dict(_filled(fields, tables, settings, standard, guess)))
            runs.append(list(format.check(contents)))
    unsure: set[tuple[str | None, str | None]] = set()
    if lost:
        try:
            emptied = replace(standard, **dict.fromkeys(lost, ()))
            unsure = {(fault.table, fault.column) for fault in format.check(emptied)}
        except Exception:
            return []
    return [
        fault
        for fault in (runs[0] if len(runs) > 1 else [])
        if all(fault in run for run in runs)
        and fault.table not in lost
        and (fault.table, fault.column) not in unsure
        and not _blames_a_guess(fault, tables)
    ]


def _blames_a_guess(fault: Fault, tables: Mapping[str, list[Line]]) -> bool:
    if fault.table is None or fault.table not in tables or fault.row is None:
        return False
    line = tables[fault.table][fault.row]
    return fault.column not in line.values and line.values.keys() != line.texts.keys()


def _filled(
    fields: Mapping[str, Column],
    tables: Mapping[str, list[Line]],
    settings: Mapping[str, Any],
    standard: Any,
    guess: int,
) -> Iterator[tuple[str, Any]]:
    for name, each in fields.items():
        if each.row_type is None:
            yield name, settings[name] if name in settings else _guess(each, [getattr(standard, name, MISSING)], guess)
        elif name not in tables:
            yield name, getattr(standard, name)
        else:
            rows = _rows(columns_of(each.row_type), tables[name], getattr(standard, name, ()), guess)
            yield name, tuple(each.row_type(**values) for values in rows)


def _rows(columns: Mapping[str, Column], lines: list[Line], ours: Any, guess: int) -> Iterator[dict[str, Any]]:
    by_name = {row.name: row for row in ours} if "name" in columns else {}
    for place, line in enumerate(lines):
        values = dict(line.values)
        like = by_name.get(values.get("name"), ours[place] if place < len(ours) else None)
        for name in columns.keys() - values.keys():
            seen = [getattr(like, name, MISSING), *(other.values.get(name, MISSING) for other in lines)]
            values[name] = _guess(columns[name], seen, guess)
            if name == "name" and (guess or like is None):
                values[name] = line.texts[name] or f"Row {line.number}"
        yield values


def _guess(column: Column, seen: list[Any], guess: int) -> Any:
    """The standard pack's value first; then the ends of a number's range, or what other rows have."""
    values = [value for value in dict.fromkeys([*seen, column.default]) if value is not MISSING]
    bound = column.kind.bound("ge" if guess == 1 else "le")
    return bound if bound is not None and (guess or not values) else values[-guess % len(values)]
