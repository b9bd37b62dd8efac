"""How commands report."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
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
    return "".join(
        letter.encode("unicode_escape").decode()
        if letter not in keep and (unicodedata.category(letter) in ("Cc", "Cs") or letter in _DIRECTION_CONTROLS)
        else letter
        for letter in text
    )


def json_text(value: Any, *, indent: bool = False) -> bytes:
    text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0).decode()
    return _OBEYED_BY_TERMINALS.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def print_json(value: Any) -> None:
    click.echo(json_text(value, indent=True))


def notice(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A bar on stderr. Call what this gives after each step."""
    from rich.console import Console  # Here, since most runs draw no bar.
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
        bar.update(task, total=bar.tasks[0].completed)  # The total may have been an estimate.


def progress_in_terminal(label: str, total: int | None) -> AbstractContextManager[Callable[[], None]]:
    """No bar under cron, which would mail it."""
    return progress(label, total) if sys.stderr.isatty() else nullcontext(lambda: None)
