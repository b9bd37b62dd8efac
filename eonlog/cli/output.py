"""How commands report."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import orjson
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")

_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


class Unusable(click.ClickException):
    """Bad usage or unreadable input."""

    exit_code = 2

    def format_message(self) -> str:
        return plain(self.message, keep="\n")


def plain(text: str, keep: str = "") -> str:
    """Users' text, with whatever a terminal would obey spelled out instead."""
    return "".join(
        letter.encode("unicode_escape").decode()
        if letter not in keep and (unicodedata.category(letter) in ("Cc", "Cs") or letter in _DIRECTION_CONTROLS)
        else letter
        for letter in text
    )


def print_json(value: Any) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))


def notice(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A bar on stderr. Call what this gives after each step."""
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
