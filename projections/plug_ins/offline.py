"""Runs a read model on exports, in this process."""

import json
import os
from pathlib import Path
from typing import Any

from eonlog.events.exports.reading import read_export
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.projections.matches.exported import history_of
from eonlog.projections.other_logs import item_of
from eonlog.projections.plug_ins.logs import steps_of_match
from eonlog.projections.plug_ins.model import Item, ReadModel, Rows
from eonlog.referee.tournaments.state import is_tournament


def fold_logs(model: ReadModel, *sources: str | os.PathLike[str] | Item) -> dict[str, Any]:
    """The rows after these sources, in order. Each is an export, a folder of exports, or one item such as a ruling.

    The fold gets what the service would give it of an export, may write as much, and its errors are raised.
    """
    stored: dict[str, str] = {}
    ends: dict[str, int] = {}
    for source in sources:
        for items in [[source]] if isinstance(source, dict) else (_items(model, each, ends) for each in _files(source)):
            for item in items:
                model.fold(json.loads(json.dumps(item)), rows := Rows(stored.get, stored.keys))
                for key, text in rows.writes().items():
                    if text is None:
                        stored.pop(key, None)
                    else:
                        stored[key] = text
    return {key: json.loads(stored[key]) for key in sorted(stored)}


def _files(source: str | os.PathLike[str]) -> list[Path]:
    if not (path := Path(source)).is_dir():
        return [path]
    if not (found := sorted([*path.rglob("*.jsonl"), *path.rglob("*.jsonl.gz")])):
        raise ValueError(f"The folder {path} holds no .jsonl or .jsonl.gz file.")
    return found


def _items(model: ReadModel, path: Path, ends: dict[str, int]) -> list[Item]:
    """The items of an export that no earlier file has given."""
    export = read_export(path.read_bytes())
    after = ends.get(export.match, 0)
    ends[export.match] = max(after, len(export.records))
    if is_tournament(export.match):
        return [item_of(export.match, record) for record in export.records[after:]]
    return [step.item for step in steps_of_match(history_of(export, GAMES_ON_DEMAND), after, model.public) if step.item]
