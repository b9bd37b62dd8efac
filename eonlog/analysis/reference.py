"""The page of every column, and of every installed game's effects: `python -m eonlog.analysis.reference`."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from eonlog.analysis.schema import TABLES, columns
from eonlog.games.kit import Effect, Game
from eonlog.games.kit.effects import secret_fields
from eonlog.games.registry import installed_games
from eonlog.referee.effects import RULINGS

COMMAND = "python -m eonlog.analysis.reference"

_SCALARS = {int: "integer", str: "text", bool: "boolean", NoneType: "null"}


def page(games: Iterable[Game[Any]]) -> str:
    lines = [
        "# Columns and effects",
        "",
        "What [`eonlog tables` and `eonlog sql`](analysis.md) give. Times are in UTC.",
        f"`{COMMAND}` prints this page for the games that you have installed.",
    ]
    for table, row in TABLES.items():
        lines += [
            "",
            f"## The table `{table}`",
            "",
            row.__doc__ or "",
            "",
            "| Column | Type | Meaning |",
            "|---|---|---|",
        ]
        lines += [f"| `{column.name}` | `{column.type}` | {column.meaning} |" for column in columns(table)]
    lines += [
        "",
        "## Effects",
        "",
        "Each row below is a `type` in the table `effects`, with the members of its `fields`. A field in **bold** was",
        "secret during play. Cards and other pieces go by their slugs in the game's pack.",
    ]
    lines += _section("The referee's, in every game", RULINGS.values())
    for game in games:
        lines += _section(f"{game.title} (`{game.id}`)", game.effects)
    return "\n".join(lines) + "\n"


def _section(title: str, effects: Iterable[type[Effect[Any]]]) -> Iterator[str]:
    named: dict[type, None] = {}
    yield from ("", f"### {title}", "", "| Effect | Fields | Note |", "|---|---|---|")
    for kind in sorted(effects, key=lambda kind: kind.stored_as):
        yield f"| `{kind.stored_as}` | {_fields(kind, named)} | {_note(kind)} |"
    rows: dict[type, str] = {}
    while waiting := [each for each in named if each not in rows]:
        for each in waiting:
            is_enum = issubclass(each, Enum)
            rows[each] = f"One of {_values(each)}" if is_enum else f"An object of {_fields(each, named)}"
    if rows:
        yield from ("", "| Type | Is |", "|---|---|")
        yield from sorted(f"| {each.__name__} | {row} |" for each, row in rows.items())


def _fields(kind: type, named: dict[type, None]) -> str:
    hints, secret = get_type_hints(kind), secret_fields(kind)
    names = {each.name: f"**`{each.name}`**" if each.name in secret else f"`{each.name}`" for each in fields(kind)}
    return "; ".join(f"{shown}: {_type(hints[name], named)}" for name, shown in names.items())


def _type(hint: Any, named: dict[type, None]) -> str:
    """As the log stores it. Enums and records are added to `named`."""
    origin, parts = get_origin(hint), [each for each in get_args(hint) if each is not Ellipsis]
    if origin is Annotated:
        return _type(parts[0], named)
    if origin is Literal:
        return " or ".join(f"`{part}`" for part in parts)
    inner = list(dict.fromkeys(_type(part, named) for part in parts))
    if origin in (Union, UnionType):
        return " or ".join(inner)
    if origin and hasattr(origin, "keys"):
        return f"object from {inner[0]} to {inner[-1]}"
    if origin:
        return f"list of {inner[0]}" if len(inner) == 1 else f"list of ({', '.join(inner)})"
    if isinstance(hint, type) and (issubclass(hint, Enum) or is_dataclass(hint)):
        named[hint] = None
        return hint.__name__
    return _SCALARS.get(hint, "any JSON")


def _values(kind: Any) -> str:
    return ", ".join(f"`{member.value}`" for member in kind)


def _note(kind: type) -> str:
    """A dataclass without a docstring is given its signature as one."""
    text = inspect.cleandoc(kind.__doc__ or "")
    return "" if text.startswith(f"{kind.__name__}(") else " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    print(page(installed_games().values()), end="")
