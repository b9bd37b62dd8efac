"""`eonlog tables`, `sql` and `screen`. DuckDB is imported only as one of them runs, so that `--help` needs none."""

import os
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.cells import cell_len

from eonlog.cli.saved_logs import logs_under
from eonlog.cli.spreadsheets import csv_line
from eonlog.files import make_folder, new_files_private
from eonlog.games.kit import plural
from eonlog.games.registry import installed_games
from eonlog.output import Unusable, json_option, json_text, notice, plain, print_json, progress
from eonlog.text import decode

if TYPE_CHECKING:
    from eonlog.analysis.tables import Sources, Tables

_ROWS_FOR_WIDTHS = 1000

_sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)


@click.command()
@_sources_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@json_option
def tables(sources: tuple[str, ...], out: Path, as_json: bool) -> None:
    """Write matches, seats, events and effects as Parquet files.

    A source is an export, a folder of them, or a folder of tables. A damaged file is named and left out, and the
    command then exits with 2.
    """
    with _opened(sources, out.expanduser()) as (opened, scratch):
        from eonlog.analysis.tables import save_tables

        with progress("Writing", None):
            counts = save_tables(opened, scratch, out.expanduser())
        if as_json:
            print_json({"rows": counts, "left_out": [plain(problem) for problem in opened.problems]})
        else:
            click.echo(plain(f"Rows in {out}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}."))


@click.command()
@click.argument("query")
@_sources_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a row.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def sql(query: str, sources: tuple[str, ...], as_json: bool, as_csv: bool) -> None:
    """Run a query in DuckDB's SQL over the tables matches, seats, events and effects. A QUERY of - is standard input.

    A source is an export, a folder of them, or a folder of tables. `DESCRIBE effects` lists a table's columns.
    """
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    query = decode(sys.stdin.buffer.read(), "replace") if query == "-" else query
    if not query.strip():
        raise click.UsageError("The query is empty.")
    with _opened(sources) as (opened, _):
        from eonlog.analysis import querying

        if as_json:
            for row in querying.as_json(opened.database, query):
                click.echo(json_text(row))
        elif (answer := querying.as_text(opened.database, query)).columns and as_csv:
            for cells in chain([answer.columns], answer.rows):
                click.echo(csv_line(cells), nl=False)
        elif answer.columns:
            _print_table(answer.columns, answer.rows)


@click.command()
@_sources_argument
@json_option
def screen(sources: tuple[str, ...], as_json: bool) -> None:
    """List accounts that seem to feed each other wins. Each finding is a lead, not a verdict.

    A source is an export, a folder of them, or a folder of tables.
    """
    with _opened(sources) as (opened, _):
        from eonlog.analysis import screening

        with progress("Screening", None):
            found = screening.screen(opened.database, installed_games())
        for game in found.unknown_games:
            notice(plain(f"The game {game!r} is not installed, so its trades were not looked at."))
        if as_json:
            print_json({"findings": [lead.describe() for lead in found.leads], "matches": found.matches})
            return
        for lead in found.leads:
            click.echo(plain(f"LEAD  {lead.kind}: {', '.join(lead.players)}"))
            for text in (lead.reason, f"Matches: {' '.join(lead.matches)}"):
                click.echo(textwrap.indent(textwrap.fill(plain(text), 94), " " * 6))
        among = f"{found.matches:,} {'match' if found.matches == 1 else 'matches'} between players"
        advice = " Each is a lead, not a verdict: read its matches with `eonlog log`." if found.leads else ""
        click.echo(f"{plural(len(found.leads), 'lead')} in {among}.{advice}")


@contextmanager
def _opened(names: Sequence[str], out: Path | None = None) -> Iterator[tuple["Tables", Path]]:
    """The tables, and a scratch folder: inside `out`, if given. Exits with 2 afterwards if a file was left out."""
    if find_spec("duckdb") is None:
        raise Unusable("This command needs DuckDB. Install it with: pip install 'eonlog[analysis]'")
    import duckdb

    from eonlog.analysis.tables import open_tables

    try:
        sources = _sources(names)
        if out:
            make_folder(out)
        with tempfile.TemporaryDirectory(prefix=".eonlog-tables-", dir=out) as scratch, ExitStack() as stack:
            stack.enter_context(new_files_private())
            with progress("Reading", len(sources.exports)) as advance:
                opened = stack.enter_context(open_tables(sources, Path(scratch), advance))
            for problem in opened.problems:
                notice(plain(f"Error: {problem}"))
            if not opened.matches:
                raise Unusable("The sources hold no match that can be read.")
            yield opened, Path(scratch)
    except duckdb.Error as error:
        raise Unusable(str(error)) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Unusable(f"{error.filename or out or 'A temporary file'} cannot be used: {error.strerror}.") from None
    if opened.problems:
        notice(f"The result leaves out {plural(len(opened.problems), 'file')}.")
        sys.exit(2)


def _sources(names: Sequence[str]) -> "Sources":
    from eonlog.analysis.tables import Sources, holds_tables

    sources = Sources()
    for name in dict.fromkeys(names):
        if name.endswith(".parquet"):
            raise Unusable(f"{name} is one table. Give the folder that holds all four.")
        if not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            sources.exports.append(name)
            continue
        sources.exports += (logs := logs_under(name))
        if holds_tables(Path(name)):
            sources.saved.append(Path(name))
        elif not logs:
            raise Unusable(f"The folder {name} holds no tables, and no .jsonl or .jsonl.gz file.")
    return sources


def _print_table(columns: Sequence[str], rows: Iterator[tuple[Any, ...]]) -> None:
    """The first rows set the widths, so that a long result is not held in memory."""
    first = list(islice(rows, _ROWS_FOR_WIDTHS))
    by_column = list(zip(columns, *first, strict=True))
    widths = [max(cell_len(_cell(value)) for value in column) for column in by_column]
    to_right = [any(not isinstance(value, str | None) for value in column) for column in by_column]
    for row in chain([columns, ["-" * width for width in widths]], first, rows):
        cells = []
        for value, width, is_right in zip(row, widths, to_right, strict=True):
            gap = " " * (width - cell_len(text := _cell(value)))
            cells.append(gap + text if is_right else text + gap)
        click.echo("  ".join(cells).rstrip())


def _cell(value: object) -> str:
    return "" if value is None else plain(str(value))
