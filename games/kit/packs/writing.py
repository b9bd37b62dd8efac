"""Writes a pack as a folder that a spreadsheet can open safely, and that reads back as the same pack."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from eonlog.games.kit.packs.cells import Kind, columns_of, disarmed
from eonlog.games.kit.packs.manifest import MANIFEST
from eonlog.games.kit.packs.pack import Pack


def pack_files(pack: Pack[Any]) -> dict[str, str]:
    """Each file's text, by its name."""
    manifest = [f"game = {json.dumps(pack.document['game'])}", f"name = {json.dumps(pack.name)}"]
    if pack.private:
        manifest.append("private = true")
    settings, files = [], {}
    for name, each in columns_of(pack.format.contents).items():
        value = getattr(pack.contents, name)
        if each.row_type:
            files[f"{name}.csv"] = _table(each.row_type, value)
        elif value is not None:
            settings.append(f"{name} = {_setting(each.kind, value)}")
    if settings:
        manifest += ["", "[settings]", *settings]
    return {MANIFEST: "\n".join(manifest) + "\n", **files}


def write_pack(pack: Pack[Any], folder: Path) -> list[Path]:
    """Raises `FileExistsError`, and writes nothing, if one of the files is there already."""
    files = {folder / name: text for name, text in pack_files(pack).items()}
    for path in files:
        if path.exists() or path.is_symlink():
            raise FileExistsError(f"{path} exists already")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        # Without a byte-order mark, Excel takes UTF-8 for the local code page. Plain ASCII is the same in both.
        needs_bom = path.suffix == ".csv" and not text.isascii()
        path.write_text(text, "utf-8-sig" if needs_bom else "utf-8", newline="")
    return list(files)


def _table(row_type: type[Any], rows: tuple[Any, ...]) -> str:
    columns = columns_of(row_type)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([disarmed(each.write(getattr(row, name))) for name, each in columns.items()] for row in rows)
    return text.getvalue()


def _setting(kind: Kind, value: Any) -> str:
    if kind.item:
        return f"[{', '.join(_setting(kind.item, each) for each in value)}]"
    return json.dumps(value if isinstance(value, int) else disarmed(kind.write(value)), ensure_ascii=False)
