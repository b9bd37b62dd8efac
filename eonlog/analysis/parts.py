"""A batch of exports as four Parquet files. Each core converts a batch at a time, so memory does not grow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from eonlog.analysis import engine
from eonlog.analysis.rows import rows_of
from eonlog.analysis.schema import TABLES, columns
from eonlog.events.exports.reading import UnreadableExport
from eonlog.events.exports.saved_json import MOST_BYTES


class Copy(NamedTuple):
    """One source's log of a match."""

    match: str
    is_finished: bool
    events: int
    hash: str
    source: str


@dataclass
class Part:
    """A folder with the four tables."""

    folder: Path
    copies: dict[str, Copy] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    files: int = 0


def file_of(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def better(held: Copy, other: Copy, problems: list[str]) -> Copy:
    """A match counts once, by its longest log. Two ends to one match are evidence, and are not passed over."""
    if held.is_finished and other.is_finished and held.hash != other.hash:
        problems.append(f"{other.source} is left out: it has another log of {held.match} than {held.source}.")
        return held
    return other if (other.is_finished, other.events) > (held.is_finished, held.events) else held


def convert(batch: tuple[Path, Sequence[str]]) -> Part:
    folder, names = batch
    folder.mkdir()
    part, encoder = Part(folder, files=len(names)), msgspec.json.Encoder()
    lines: dict[str, dict[str, bytes]] = {}
    for name in names:
        try:
            with Path(name).open("rb") as file:
                rows = rows_of(file.read(MOST_BYTES + 1))
        except OSError as error:
            part.problems.append(f"{name} cannot be read: {error.strerror}.")
        except UnreadableExport as error:
            part.problems.append(f"{name} {error.cause}.")
        else:
            for row in rows.matches:
                copy = Copy(row.match, row.ended_at is not None, row.events, row.hash, name)
                part.copies[row.match] = better(part.copies.get(row.match, copy), copy, part.problems)
                if part.copies[row.match] is copy:
                    lines[row.match] = {table: encoder.encode_lines(getattr(rows, table)) for table in TABLES}
    with engine.connect(folder, threads=1) as database:
        for table in TABLES:
            _write(database, folder, table, [each[table] for each in lines.values()])
    return part


def _write(database: engine.Database, folder: Path, table: str, lines: Sequence[bytes]) -> None:
    staged = folder / f"{table}.ndjson"
    with staged.open("wb") as file:
        file.writelines(lines)
    times = {column.name for column in columns(table) if column.type == "TIMESTAMP"}
    types = {column.name: "BIGINT" if column.name in times else column.type for column in columns(table)}
    chosen = ", ".join(f'epoch_ms("{name}") AS "{name}"' if name in times else f'"{name}"' for name in types)
    longest = max([2**20, *map(len, lines)])
    database.execute(
        f"""COPY (SELECT {chosen} FROM read_json({engine.file_list([staged])}, format = 'newline_delimited',
        columns = {types}, maximum_object_size = {longest}, hive_partitioning = false))
        TO {engine.quoted(file_of(folder, table))} {engine.PARQUET}"""
    )
    staged.unlink()
