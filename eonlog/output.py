"""How commands report."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import orjson

json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")

_OBEYED_BY_TERMINALS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


class Unusable(click.ClickException):
    """Bad usage or unreadable input."""

    exit_code = 2

    def format_message(self) -> str:
        return plain(self.message, keep="\n")


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """An `OSError` ends the command with these words, and the system's reason."""
    try:
        yield
    except OSError as error:
        raise Unusable(f"{failure}: {error.strerror}.") from None


def plain(text: str, keep: str = "") -> str:
    """Users' text, with whatever a terminal would obey spelled out instead."""
    if text.isprintable():
        return text
    return "".join(
        letter.encode("unicode_escape").decode()
        if letter not in keep and (unicodedata.category(letter) in ("Cc", "Cs") or letter in _DIRECTION_CONTROLS)
        else letter
        for letter in text
    )


def json_text(value: Any, *, indent: bool = False) -> bytes:
    data = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0)
    if data.isascii() and b"\x7f" not in data:
        return data
    return _OBEYED_BY_TERMINALS.sub(lambda found: f"\\u{ord(found[0]):04x}", data.decode()).encode()


def print_json(value: Any) -> None:
    click.echo(json_text(value, indent=True))


def notice(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress(label: str, total: int | None, *, prints: bool = False) -> Iterator[Callable[[], None]]:
    """A bar on stderr, if that is a terminal and the command has no --json. Call what this gives after each step.

    `prints` is for work that prints as it goes. In a terminal, its lines are themselves the sign of progress.
    """
    command = click.get_current_context(silent=True)
    is_for_a_program = not sys.stderr.isatty() or (command and command.params.get("as_json"))
    if is_for_a_program or total in (0, 1) or (prints and sys.stdout.isatty()):
        yield lambda: None
        return
    from rich.console import Console  # Here, since most runs draw no bar.
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
        steps = bar.tasks[0].completed
        bar.update(task, total=steps, visible=steps > 0)  # The total may have been an estimate.
