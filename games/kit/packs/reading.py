"""Reads a pack from its folder."""

import csv
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from eonlog.games.kit.packs.format import PackFormat, Row
from eonlog.games.kit.packs.pack import Pack

P = TypeVar("P")


def read_pack(format: PackFormat[P], folder: Path) -> Pack[P]:
    manifest = tomllib.loads((folder / "pack.toml").read_text("utf-8"))
    values = dict(manifest.get("settings", {}))
    hints = get_type_hints(format.contents)
    for each in fields(format.contents):  # type: ignore[arg-type]
        row = next(iter(get_args(hints[each.name])), None)
        if isinstance(row, type) and issubclass(row, Row):
            columns = get_type_hints(row)
            with (folder / f"{each.name}.csv").open(encoding="utf-8", newline="") as file:
                lines = list(csv.DictReader(file))
            values[each.name] = [{k: _cell(columns[k], text) for k, text in line.items() if text} for line in lines]
    contents = msgspec.convert(values, format.contents)
    if faults := list(format.check(contents)):
        raise ValueError(faults)
    return Pack.of(format, manifest["game"], manifest["name"], contents)


def _cell(hint: Any, text: str) -> Any:
    if get_origin(hint) is tuple:
        return [_cell(get_args(hint)[0], item.strip()) for item in text.split("|")]
    if get_origin(hint) is Annotated or get_args(hint):
        return _cell(get_args(hint)[0], text)
    if hasattr(hint, "from_cell"):
        return msgspec.to_builtins(hint.from_cell(text))
    return text == "yes" if hint is bool else hint(text)
