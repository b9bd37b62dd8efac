"""`eonlog feed`."""

import sys
from pathlib import Path
from typing import Literal

import click

from eonlog.cli.remote import api_options, open_client
from eonlog.client import CursorExpired, InvalidRequest
from eonlog.files import write_whole
from eonlog.output import Unusable, explained, json_text, notice, plain, progress
from eonlog.text import decode

_WAIT_SECONDS = 25
_OUTAGE_SECONDS = 300
_MOST_CURSOR_BYTES = 8000


@click.command()
@click.option(
    "--from",
    "start",
    type=click.Choice(["start", "now"]),
    default="now",
    show_default=True,
    help="Where to begin if there is no cursor.",
)
@click.option(
    "--cursor-file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Go on from the cursor in this file, and keep the newest one there.",
)
@click.option(
    "--logs",
    type=click.Choice(["matches", "all"]),
    help="`all` adds the tournaments' events and the operators' log.  [default: matches, or the cursor's]",
)
@click.option("--follow", "-f", is_flag=True, help="Keep printing events as they come.")
@api_options
def feed(
    start: Literal["start", "now"],
    cursor_file: Path | None,
    logs: Literal["matches", "all"] | None,
    follow: bool,
    url: str,
    token: str | None,
    invite: str | None,
) -> None:
    """Print the events of every match as JSON Lines. For operators and auditors.

    Exits with 1 if a log cannot be read.
    """
    cursor = _read_cursor(cursor_file) if cursor_file else None
    if not (follow or cursor_file or start == "start"):
        notice("From now on there is nothing yet. Add --follow, --from start or --cursor-file.")
    has_gap = False
    with (
        open_client(url, token, invite, retry_for=_OUTAGE_SECONDS if follow else 30) as client,
        progress("Events", 0 if follow else None, prints=True) as advance,
    ):
        while True:
            try:
                wait = _WAIT_SECONDS if follow and cursor else 0
                page = client.feed(cursor=cursor, start=start, logs=logs, wait=wait)
            except CursorExpired as expired:
                raise Unusable(f"{expired} Delete {cursor_file} to do so." if cursor_file else str(expired)) from None
            except InvalidRequest as refusal:
                if "logs" in (refusal.errors or ()):
                    raise Unusable(f"{cursor_file} was begun with other --logs. Name a new file.") from None
                raise _no_cursor(cursor_file) from None
            # Printed first: a run that is killed in between repeats a page, and loses none.
            click.echo(b"".join(json_text(item) + b"\n" for item in page["items"]), nl=False)
            cursor = page["cursor"]
            if cursor_file:
                _save_cursor(cursor_file, cursor)
            for item in page["items"]:
                advance()
                if "error" in item:
                    has_gap = True
                    notice(plain(f"{item.get('match') or item['log']} cannot be read. {item['error']['detail']}"))
            if page["caught_up"] and not follow:
                break
    sys.exit(has_gap)


def _read_cursor(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            cursor = decode(file.read(_MOST_CURSOR_BYTES), "replace").strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unusable(f"{path} cannot be read: {error.strerror}.") from None
    if len(cursor.split()) > 1 or len(cursor) > _MOST_CURSOR_BYTES // 4 or not cursor.isascii():
        raise _no_cursor(path)
    return cursor or None


def _no_cursor(path: Path | None) -> Unusable:
    return Unusable(f"{path} holds no cursor of the feed. Name the file that `eonlog feed` wrote, or a new one.")


def _save_cursor(path: Path, cursor: str) -> None:
    with explained(f"{path} cannot be written"):
        write_whole(path, f"{cursor}\n".encode())
