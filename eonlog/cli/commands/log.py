"""`eonlog log`."""

from collections.abc import Iterator
from typing import Any

import click

from eonlog.cli.match_sources import eyes_option, open_source
from eonlog.cli.remote import api_options
from eonlog.cli.spreadsheets import csv_line
from eonlog.cli.terminal.narration import answer_of, event_lines
from eonlog.output import Unusable, json_text, notice, plain

_COLUMNS = ("seq", "at", "type", "seat", "answer", "effect", "text")


@click.command()
@click.argument("source", metavar="FILE|MATCH")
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
    """Tell what happened in a match, event by event. Times are in UTC."""
    if as_json and as_csv:
        raise Unusable("Choose one of --json and --csv.")
    shown, seen_types = 0, set()
    with open_source(source, url, token, invite) as match:
        for event in match.events(after, eyes, follow=follow):
            kinds = {event["type"], *(effect["type"] for effect in event["effects"])}
            seen_types.add(event["type"])
            if (seats and event["seat"] not in seats) or (types and kinds.isdisjoint(types)):
                continue
            if as_csv:
                rows = _rows(event) if shown else [_COLUMNS, *_rows(event)]
                click.echo(b"".join(map(csv_line, rows)), nl=False)
            else:
                click.echo(json_text(event) if as_json else "\n".join(event_lines(event)))
            shown += 1
    if not shown:
        if as_csv:
            click.echo(csv_line(_COLUMNS), nl=False)
        hint = f" The log has events of these types: {', '.join(sorted(seen_types))}." if types and seen_types else ""
        notice(plain(f"No event fits.{hint}"))


def _rows(event: dict[str, Any]) -> Iterator[tuple[str | int | None, ...]]:
    for effect in event["effects"] or [{"type": "", "text": ""}]:
        yield event["seq"], event["at"], event["type"], event["seat"], answer_of(event), effect["type"], effect["text"]
