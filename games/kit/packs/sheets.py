"""One table's text as rows of cells: the delimiter, the header and the columns, as a spreadsheet left them."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from eonlog.games.kit.packs.cells import Column, tidy
from eonlog.games.kit.packs.findings import Findings, closest, quoted
from eonlog.games.kit.words import joined, slug

MOST_ROWS = 1000
MOST_COLUMNS = 1000
_MOST_ROWS_WITH_ASIDES = 3 * MOST_ROWS
_ROWS_ABOVE_HEADER = 20
_DELIMITERS = ",;\t|"


@dataclass
class Line:
    """One row. A column that is not in `values` could not be read; `texts` has what was typed."""

    number: int
    texts: dict[str, str]
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Split:
    delimiter: str
    rows: list[tuple[int, list[str]]]
    broken_at: int | None = None
    too_wide_at: int | None = None


def read_sheet(file: str, text: str, columns: Mapping[str, Column], findings: Findings) -> list[Line] | None:
    """The table's rows, or None if it is too broken to have any."""
    splits = [_split(text, delimiter) for delimiter in _DELIMITERS]
    candidates = [
        (len(columns.keys() & set(map(key_of, cells))), split, place)
        for split in splits
        for place, (_, cells) in enumerate(split.rows[:_ROWS_ABOVE_HEADER])
    ]
    known, split, place = max(candidates, key=lambda each: each[0], default=(0, None, 0))
    if too_wide := [each.too_wide_at for each in splits if each.too_wide_at and (each is split or not known)]:
        findings.fault(file, f"A table may have {MOST_COLUMNS} columns, and this row has more.", too_wide[0])
        return None
    if split is None or not known:
        findings.fault(file, f"No header row was found. It names the columns: {', '.join(columns)}.", 1)
        return None
    if len(below := split.rows[place + 1 :]) > _MOST_ROWS_WITH_ASIDES:
        findings.fault(file, _too_many(len(below)), below[MOST_ROWS][0])
        return None
    if split.broken_at:
        cause = 'A quotation mark (") is not closed, or text follows it. Inside quotes, write it twice.'
        findings.fault(file, cause, split.broken_at)
    sheet = _Sheet(file, columns, findings, split, place)
    lines = sheet.lines(ends_cleanly=text.endswith("\n"))
    return lines if sheet.whole and not split.broken_at else None


def key_of(heading: str) -> str:
    return slug(tidy(heading)).replace("-", "_")


def _too_many(rows: int) -> str:
    return f"A table may have {MOST_ROWS} rows, and this one has {rows}."


def _split(text: str, delimiter: str) -> _Split:
    split = _split_strictly(text, delimiter)
    if split.broken_at:
        return _split_strictly(re.sub(rf'"[ \xa0]+(?=[{delimiter}\n]|$)', '"', text), delimiter)
    return split


def _split_strictly(text: str, delimiter: str) -> _Split:
    split = _Split(delimiter, [])
    number = 0
    try:
        for cells in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True):
            number += 1
            # A spreadsheet may save thousands of empty cells after the last column.
            if not split.too_wide_at and any(map(tidy, cells[MOST_COLUMNS:])):
                split.too_wide_at = number
            if any(map(tidy, cells)):
                split.rows.append((number, cells[:MOST_COLUMNS]))
    except csv.Error:
        split.broken_at = number + 1
    return split


class _Sheet:
    def __init__(self, file: str, columns: Mapping[str, Column], findings: Findings, split: _Split, place: int) -> None:
        self._file, self._columns, self._findings, self._delimiter = file, columns, findings, split.delimiter
        self._above, self._below = split.rows[:place], split.rows[place + 1 :]
        self._header_row, self._headings = split.rows[place]
        self._keys = [key_of(heading) for heading in self._headings]
        self.whole = True

    def lines(self, *, ends_cleanly: bool) -> list[Line]:
        self._check_header()
        for number, cells in self._above:
            self._check_title(number, cells)
        rows = [(number, cells) for number, cells in self._below if not self._is_aside(number, cells)]
        if len(rows) > MOST_ROWS:
            self._refuse(_too_many(len(rows)), rows[MOST_ROWS][0])
        short = [number for number, cells in rows if any(key in self._columns for key in self._keys[len(cells) :])]
        if short and not ends_cleanly and len(rows) > 1 and short == [rows[-1][0]]:
            self._findings.fault(self._file, "The file stops in the middle of this row.", short[0])
        elif short:
            self._findings.note(self._file, "Cells missing at the end of a row are taken as empty.", short[0])
        return [self._line(number, cells) for number, cells in rows[:MOST_ROWS]]

    def _refuse(self, cause: str, row: int, column: str | None = None) -> None:
        self._findings.fault(self._file, cause, row, column)
        self.whole = False

    def _check_header(self) -> None:
        missing = [name for name in self._columns if name not in self._keys]
        ignored = []
        filled = {place for _, cells in self._below for place, cell in enumerate(cells) if tidy(cell)}
        for place, (key, heading) in enumerate(zip(self._keys, self._headings, strict=True)):
            if key in self._columns:
                if key in self._keys[:place]:
                    self._refuse("Two columns have this name.", self._header_row, key)
            elif meant := _misspelt(key, missing):
                missing.remove(meant)
                cause = f"The column {quoted(heading)} looks like {meant}. Call it that, or something quite different."
                self._refuse(cause, self._header_row, meant)
            elif place in filled:
                ignored.append(quoted(heading) if key else f"number {place + 1}")
        for name in missing:
            if self._columns[name].required:
                self._refuse("The header lacks this column.", self._header_row, name)
        if ignored:
            self._findings.note(self._file, f"Columns that are not read: {joined(ignored)}.", self._header_row)

    def _check_title(self, number: int, cells: list[str]) -> None:
        texts = self._texts(cells)
        if sum(map(bool, texts.values())) > 1 and not _read(texts, self._columns)[1]:
            self._refuse("This row looks like data, but stands above the header. Move the header up.", number)
        else:
            self._findings.note(self._file, "Skipped, since it stands above the header.", number)

    def _is_aside(self, number: int, cells: list[str]) -> bool:
        filled = list(filter(None, map(tidy, cells)))
        if [key_of(cell) for cell in filled] == list(filter(None, self._keys)):
            reason = "it repeats the header"
        elif len(filled) == 1 and filled[0].startswith("# "):
            reason = "it is a comment"
        elif not any(self._texts(cells).values()) and len(cells) <= len(self._keys):
            reason = "it has nothing in the columns that are read"
        else:
            return False
        self._findings.note(self._file, f"Skipped, since {reason}.", number)
        return True

    def _texts(self, cells: list[str]) -> dict[str, str]:
        typed = dict(reversed(list(zip(self._keys, cells, strict=False))))
        return {name: tidy(typed.get(name, "")) for name in self._columns}

    def _line(self, number: int, cells: list[str]) -> Line:
        line = Line(number, self._texts(cells))
        width = len(self._keys)
        if beyond := [cell for cell in cells[width:] if tidy(cell)]:
            cause = (
                f"{quoted(beyond[0])} lies past the last column. Put a cell that holds {self._delimiter!r} in quotes."
            )
            self._findings.fault(self._file, cause, number, f"number {cells.index(beyond[0], width) + 1}")
            return line
        for key, cell in zip(self._keys, cells, strict=False):
            if "\n" in cell.strip() and cell.count(self._delimiter) >= max(width - 1, 2):
                self._refuse('This cell seems to hold further rows. Look for a stray quotation mark (").', number, key)
                return line
        line.values, causes = _read(line.texts, self._columns)
        for name, cause in causes.items():
            if name in self._keys:
                self._findings.fault(self._file, cause, number, name)
        return line


def _misspelt(key: str, missing: list[str]) -> str | None:
    jumbled = (name for name in missing if sorted(name) == sorted(key))
    return closest(key, missing, cutoff=0.7) or next(jumbled, None)


def _read(texts: Mapping[str, str], columns: Mapping[str, Column]) -> tuple[dict[str, Any], dict[str, str]]:
    """The values of the cells that can be read, and why the others cannot."""
    values, causes = {}, {}
    for name, column in columns.items():
        try:
            values[name] = column.read(texts[name])
        except ValueError as error:
            causes[name] = str(error)
    return values, causes
