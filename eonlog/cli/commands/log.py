"""`eonlog log`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click

from eonlog.cli.match_sources import eyes_option, open_source
from eonlog.cli.remote import api_options
from eonlog.cli.saved_logs import logs_in
from eonlog.cli.spreadsheets import csv_line
from eonlog.cli.terminal.narration import answer_of, event_lines, text_of
from eonlog.output import Unusable, json_text, notice, plain, progress

_COLUMNS = ("seq", "at", "type", "seat", "answer", "effect", "text")


@click.command()
@click.argument("source", metavar="FILE|FOLDER|MATCH")
@eyes_option
@click.option("--seat", "seats", type=click.IntRange(0), multiple=True, help="Only this seat's events. Repeatable.")
@click.option("--type", "types", multiple=True, help="Only events of this type, or with such an effect. Repeatable.")
@click.option("--after", type=click.IntRange(0), default=0, metavar="SEQ", help="Start after this event.")
@click.option("--follow", "-f", is_flag=True, help="Keep printing until the match ends.")
@click.option("--json", "as_json", is_flag=True, help="JSON Lines: one event a line, as the API lists it.")
@click.option("--csv", "as_csv", is_flag=True, help="CSV: one effect a row.")
@api_options
def log(
    source: str,
    eyes: str | None,
    seats: tuple[int, ...],
    types: tuple[str, ...],
    after: int,
    follow: bool,
    as_json: bool,
    as_csv: bool,
    url: str,
    token: str | None,
    invite: str | None,
) -> None:
    """Tell what happened in a match, or in each match of a folder, event by event. Times are in UTC."""
    if as_json and as_csv:
        raise Unusable("Choose one of --json and --csv.")
    names = logs_in(source)
    printer, unreadable = _Printer(as_json, as_csv, names_match=names != [source]), 0
    seen_types = set()
    with progress("Reading", len(names), prints=True) as advance:
        for name in names:
            try:
                with open_source(name, url, token, invite) as match:
                    for event in match.events(after, eyes, follow=follow):
                        kinds = {event["type"], *(effect["type"] for effect in event["effects"])}
                        seen_types.add(event["type"])
                        if (not seats or event["seat"] in seats) and not (types and kinds.isdisjoint(types)):
                            printer.print(match.id, event)
            except Unusable as error:
                if not printer.names_match:
                    raise
                unreadable += 1
                notice(error.format_message() if name in error.message else plain(f"{name}: {error.message}"))
            advance()
    if printer.last_match is None:
        printer.print_columns()
        hint = f" The log has events of these types: {', '.join(sorted(seen_types))}." if types and seen_types else ""
        notice(plain(f"No event fits.{hint}"))
    if unreadable:
        raise Unusable(f"{unreadable} of the {len(names)} files could not be told.")


@dataclass
class _Printer:
    as_json: bool
    as_csv: bool
    names_match: bool
    last_match: str | None = None

    def print_columns(self) -> None:
        if self.as_csv:
            click.echo(csv_line(("match", *_COLUMNS) if self.names_match else _COLUMNS), nl=False)

    def print(self, match_id: str, event: dict[str, Any]) -> None:
        if self.last_match is None:
            self.print_columns()
        if self.as_csv:
            rows = [(match_id, *row) if self.names_match else row for row in _rows(event)]
            click.echo(b"".join(map(csv_line, rows)), nl=False)
        elif self.as_json:
            click.echo(json_text({"match": match_id} | event if self.names_match else event))
        else:
            heading = [plain(f"{match_id}:")] if self.names_match and match_id != self.last_match else []
            click.echo("\n".join([*heading, *event_lines(event)]))
        self.last_match = match_id


def _rows(event: dict[str, Any]) -> Iterator[tuple[str | int | None, ...]]:
    told = event["seq"], event["at"], event["type"], event["seat"], answer_of(event)
    for effect in event["effects"] or [{"type": "", "text": ""}]:
        yield *told, effect["type"], text_of(effect, event)
