"""Reads a pack from its folder, as people save it, and finds all its faults in one run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from eonlog.games.kit.packs.cells import Column, columns_of
from eonlog.games.kit.packs.files import TABLE_SUFFIXES, files_called, read_text
from eonlog.games.kit.packs.findings import FaultyPack, Finding, Findings, quoted
from eonlog.games.kit.packs.format import Fault, PackFormat
from eonlog.games.kit.packs.guessing import faults_despite_gaps
from eonlog.games.kit.packs.manifest import Manifest, read_manifest
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.packs.sheets import Line, read_sheet
from eonlog.games.kit.packs.spelling import respell
from eonlog.games.kit.words import joined, slug

P = TypeVar("P")

_TOTALS = ("total", "totals", "grand-total", "sum", "summe", "gesamt")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Reading(Generic[P]):
    """There is a `pack` exactly when there are no faults."""

    pack: Pack[P] | None
    faults: list[Finding]
    notes: list[Finding]


def read_pack(format: PackFormat[P], folder: Path) -> Pack[P]:
    """The pack, or `FaultyPack` with all its faults."""
    reading = inspect_pack(format, folder)
    if reading.pack is None:
        raise FaultyPack(reading.faults)
    return reading.pack


def inspect_pack(format: PackFormat[P], folder: Path) -> Reading[P]:
    """Raises `UnreadablePack` if the folder has no pack.toml that can be read."""
    manifest = read_manifest(folder)
    ours = _read_standard(format) if format.standard not in (None, folder) else None
    if ours and manifest.game not in ("", ours.document["game"]):
        manifest.fault("game", f"This pack is for {manifest.game}, not for {ours.document['game']}.")
        return Reading(None, manifest.findings.faults, [])
    pack = _Reader(format, folder, manifest, ours and ours.contents).read()
    faults, notes = (
        sorted(found, key=lambda each: (each.file != manifest.file, each.file, each.row or 0))
        for found in (manifest.findings.faults, manifest.findings.notes)
    )
    return Reading(None if faults else pack, faults, notes)


@cache
def _read_standard(format: PackFormat[Any]) -> Pack[Any] | None:
    return read_pack(format, format.standard) if format.standard else None


class _Reader(Generic[P]):
    def __init__(self, format: PackFormat[P], folder: Path, manifest: Manifest, standard: Any) -> None:
        self._format, self._folder, self._manifest, self._standard = format, folder, manifest, standard
        self._findings: Findings = manifest.findings
        self._fields = columns_of(format.contents)
        self._files: dict[str, str] = {}
        self._tables: dict[str, list[Line]] = {}

    def read(self) -> Pack[P] | None:
        settings = self._manifest.read_settings({n: each for n, each in self._fields.items() if not each.row_type})
        for each in self._fields.values():
            if each.row_type and (lines := self._read_table(each, columns_of(each.row_type))) is not None:
                self._tables[each.name] = lines
                self._check_table(each, lines)
        for path in self._strays():
            self._findings.note(path.name, f"Not read. The tables are: {joined(self._files, 'none')}.")
        respell(self._tables, settings, self._standard)
        tables = {name: self._rows(name) for name in self._tables}
        if self._findings.faults:
            self._report(faults_despite_gaps(self._format, self._tables, settings, self._standard))
            return None
        manifest = self._manifest
        contents = self._format.contents(**settings, **tables)
        try:
            faults = list(self._format.check(contents))
        except Exception as error:
            faults = [Fault(f"The game's own check failed on this pack: {type(error).__name__}: {error}")]
        self._report(faults)
        return Pack.of(self._format, manifest.game, manifest.name, contents, private=manifest.private)

    def _read_table(self, table: Column, columns: Mapping[str, Column]) -> list[Line] | None:
        paths = files_called(self._folder, table.name, TABLE_SUFFIXES)
        file = self._files[table.name] = paths[0].name if paths else f"{table.name}.csv"
        if len(paths) == 1:
            text = read_text(paths[0], self._findings)
            return None if text is None else read_sheet(file, text, columns, self._findings)
        if paths:
            self._findings.fault(file, f"{joined(path.name for path in paths)} are all this table. Keep one.")
        elif workbooks := files_called(self._folder, table.name, _WORKBOOK_SUFFIXES):
            self._findings.fault(file, f"The file is missing. Save {workbooks[0].name} as CSV.")
        elif table.default == () and not self._strays():
            self._findings.note(file, "The file is missing, so the table is taken as empty.")
            return []
        else:
            self._findings.fault(file, f"The file is missing. Its columns are: {', '.join(columns)}.")
        return None

    def _check_table(self, table: Column, lines: list[Line]) -> None:
        file = self._files[table.name]
        least, most = table.kind.bound("min_length") or 0, table.kind.bound("max_length") or len(lines)
        if not least <= len(lines) <= most:
            bound = f"needs {least} rows" if len(lines) < least else f"may have {most} rows"
            self._findings.fault(file, f"This table {bound}, and has {len(lines)}.")
        rows: dict[str, int] = {}
        for line in lines:
            name = line.values.get("name")
            if not isinstance(name, str):
                continue
            if not slug(name):
                self._findings.fault(file, "A name needs a letter or a digit.", line.number, "name")
            elif line is lines[-1] and slug(name) in _TOTALS:
                cause = "This looks like a row of totals. Delete it; or, if it is none, move it up."
                self._findings.fault(file, cause, line.number, "name")
            elif rows.setdefault(slug(name), line.number) != line.number:
                cause = (
                    f"{quoted(name)} is the name in row {rows[slug(name)]} too, but for case or punctuation at most."
                )
                self._findings.fault(file, cause, line.number, "name")

    def _rows(self, table: str) -> tuple[Any, ...]:
        row_type: Any = self._fields[table].row_type
        rows = []
        for line in self._tables[table]:
            if line.values.keys() == line.texts.keys():
                try:
                    rows.append(row_type(**line.values))
                except ValueError as error:
                    self._findings.fault(self._files[table], str(error), line.number)
        return tuple(rows)

    def _strays(self) -> list[Path]:
        tables = {slug(name) for name in self._fields}
        sheets = (path for path in self._folder.iterdir() if path.suffix.lower() in (".csv", ".tsv"))
        return [path for path in sheets if slug(path.stem) not in tables and path.name[0] not in ".~"]

    def _report(self, faults: list[Fault]) -> None:
        """Place the game's own faults in their files, but not twice in one cell."""
        blamed = {(each.file, each.row, each.column) for each in self._findings.faults if each.row}
        for fault in faults:
            if fault.table in self._tables:
                file = self._files[fault.table]
                row = None if fault.row is None else self._tables[fault.table][fault.row].number
                column = fault.column
            else:
                file, column = self._manifest.file, fault.table if fault.table in self._fields else fault.column
                row = self._manifest.line_of(column) if column else None
            if (file, row, column) not in blamed:
                self._findings.fault(file, fault.cause, row, column)
