"""Exports and saved tables, gathered into one database in which each match is once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import msgspec

from eonlog.analysis import engine
from eonlog.analysis.parts import Copy, Part, better, convert, file_of
from eonlog.analysis.schema import TABLES, columns
from eonlog.parallel import in_parallel, usable_cores
from eonlog.projections.saved_rulings import UnreadableRulings, read_rulings, write_rulings
from eonlog.referee.winners import Ruling, is_void, winners_of

_FILES_A_BATCH = 50
_BYTES_A_BATCH = 4 * 2**20

_FROM_RULINGS = ("voided", "ruling")
"""These columns are never read from a file, so tables that an earlier release saved need not have them."""
_AS_RULED = {
    "matches": """SELECT logged.* REPLACE (coalesce(ruled.winners, logged.winners) AS winners),
        coalesce(ruled.voided, false) AS voided, ruled.reason AS ruling
        FROM ({}) AS logged LEFT JOIN _ruled AS ruled USING (match)""",
    "seats": """SELECT logged.* REPLACE (
            CASE WHEN ruled.voided THEN NULL ELSE coalesce(list_contains(ruled.winners, seat), won) END AS won
        ) FROM ({}) AS logged LEFT JOIN _ruled AS ruled USING (match)""",
}


@dataclass
class Sources:
    exports: list[str] = field(default_factory=list)
    saved: list[Path] = field(default_factory=list)
    """Folders of tables."""


@dataclass(frozen=True)
class Tables:
    database: engine.Database
    """It has a view for each table."""
    matches: int
    problems: Sequence[str]
    """What was left out, and why."""
    rulings: dict[str, list[Ruling]]


def holds_tables(folder: Path) -> bool:
    return any(file_of(folder, table).exists() for table in TABLES)


@contextmanager
def open_tables(sources: Sources, scratch: Path, advance: Callable[[], None] = lambda: None) -> Iterator[Tables]:
    """`scratch` is an empty folder. `advance` is called for each export."""
    batches = [(scratch / str(number), names) for number, names in enumerate(_batches(sources.exports))]
    converted = []
    for part in in_parallel(convert, batches, min(usable_cores(), len(batches) // 2)):
        converted.append(part)
        for _ in range(part.files):
            advance()
    with engine.connect(scratch, usable_cores()) as database:
        parts = [*(_saved_part(database, folder) for folder in sources.saved), *converted]
        problems = [problem for part in parts for problem in part.problems]
        outdone, count = _outdone(parts, problems)
        known = {match for part in parts for match, copy in part.copies.items() if copy.is_finished}
        rulings = {match: each for match, each in _rulings(sources, problems).items() if match in known}
        if usable := [part for part in parts if part.copies]:
            _create_ruled(database, rulings)
            _create_views(database, usable, outdone)
        yield Tables(database, count, problems, rulings)


def save_tables(tables: Tables, scratch: Path, folder: Path) -> dict[str, int]:
    """Gives each table's count of rows. The old files are replaced only once all four new ones are written."""
    counts = {}
    for table in TABLES:
        copying = f"COPY {table} TO {engine.quoted(file_of(scratch, table))} {engine.PARQUET}"
        [(counts[table],)] = tables.database.execute(copying).fetchall()
    for table in TABLES:
        file_of(scratch, table).replace(file_of(folder, table))
    write_rulings(folder, tables.rulings)
    return counts


def _rulings(sources: Sources, problems: list[str]) -> dict[str, list[Ruling]]:
    """From the files beside the sources. Rulings are only ever added, so a match's longest list is its newest."""
    found: dict[str, list[Ruling]] = {}
    for folder in dict.fromkeys([*sources.saved, *(Path(name).parent for name in sources.exports)]):
        try:
            found |= {
                match: each for match, each in read_rulings(folder).items() if len(each) > len(found.get(match, ()))
            }
        except UnreadableRulings as error:
            problems.append(str(error))
    return found


def _create_ruled(database: engine.Database, rulings: Mapping[str, Sequence[Ruling]]) -> None:
    """One row for each match that has a ruling."""
    rows = [
        {"match": match, "winners": winners_of((), each), "voided": is_void(each), "reason": each[-1].reason}
        for match, each in rulings.items()
    ]
    shape = '[{"match": "VARCHAR", "winners": "INTEGER[]", "voided": "BOOLEAN", "reason": "VARCHAR"}]'
    rows_of_json = f"SELECT unnest(from_json(?, '{shape}'), recursive := true)"
    database.execute(f"CREATE TABLE _ruled AS {rows_of_json}", [msgspec.json.encode(rows).decode()])


def _batches(names: Sequence[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for name in names:
        batch.append(name)
        size += Path(name).stat().st_size if Path(name).is_file() else 0
        if len(batch) == _FILES_A_BATCH or size >= _BYTES_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _saved_part(database: engine.Database, folder: Path) -> Part:
    for table in TABLES:
        path = file_of(folder, table)
        try:
            database.execute(f"SELECT {_names(table)} FROM {engine.parquet([path])} LIMIT 1").fetchall()
        except duckdb.Error:
            cause = "is damaged, or lacks a column" if path.exists() else "is missing"
            return Part(folder, problems=[f"{path} {cause}. Make the tables again with `eonlog tables`."])
    listing = f"SELECT match, ended_at IS NOT NULL, events, hash FROM {engine.parquet([file_of(folder, 'matches')])}"
    rows = database.execute(listing).fetchall()
    return Part(folder, {row[0]: Copy(row[0], row[1], row[2], row[3], str(folder)) for row in rows})


def _outdone(parts: Sequence[Part], problems: list[str]) -> tuple[dict[Path, list[str]], int]:
    """By part, the matches that are taken from another; and how many matches there are."""
    chosen: dict[str, tuple[Copy, Path]] = {}
    outdone = defaultdict(list)
    for part in parts:
        for match, copy in part.copies.items():
            held, where = chosen.setdefault(match, (copy, part.folder))
            if held is copy:
                continue
            if better(held, copy, problems) is copy:
                chosen[match] = copy, part.folder
                outdone[where].append(match)
            else:
                outdone[part.folder].append(match)
    return outdone, len(chosen)


def _create_views(database: engine.Database, parts: Sequence[Part], outdone: dict[Path, list[str]]) -> None:
    whole = [part.folder for part in parts if part.folder not in outdone]
    partial = [part.folder for part in parts if 0 < len(outdone.get(part.folder, ())) < len(part.copies)]
    for table in TABLES:
        selections = []
        if whole:
            selections.append(f"SELECT {_names(table)} FROM {engine.parquet(file_of(each, table) for each in whole)}")
        for folder in partial:
            left_out = ", ".join(map(engine.quoted, outdone[folder]))
            source = engine.parquet([file_of(folder, table)])
            selections.append(f"SELECT {_names(table)} FROM {source} WHERE match NOT IN ({left_out})")
        logged = " UNION ALL ".join(selections)
        database.execute(f"CREATE VIEW {table} AS {_AS_RULED.get(table, '{}').format(logged)}")


def _names(table: str) -> str:
    return ", ".join(f'"{column.name}"' for column in columns(table) if column.name not in _FROM_RULINGS)
