"""How commands take exports and public keys from the command line."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from eonlog.events.exports.reading import UnreadableExport
from eonlog.events.exports.saved_json import MOST_BYTES
from eonlog.output import Unusable, plain
from eonlog.referee.verification.seals import is_public_key

T = TypeVar("T")

STDIN = "-"


def read_file(name: str, read: Callable[[bytes], T]) -> T:
    try:
        if name == STDIN:
            return read(sys.stdin.buffer.read(MOST_BYTES + 1))
        with Path(name).open("rb") as file:
            return read(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise Unusable(f"{name} cannot be read: {error.strerror}.") from None
    except UnreadableExport as error:
        raise Unusable(f"{'The input' if name == STDIN else name} {error.cause}.") from None


def check_keys(_: click.Context, __: click.Parameter, keys: tuple[str, ...]) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in keys)
    for key in keys:
        if not is_public_key(key):
            cause = "is not a public key in base64. Give a `public_key` from GET /v1/keys, not its `id`."
            raise click.BadParameter(f"'{plain(key[:60])}' {cause}")
    return keys
