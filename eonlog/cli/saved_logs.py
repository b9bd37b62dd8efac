"""How commands take exports and public keys from the command line."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.saved_json import MOST_BYTES
from eonlog.events.exports.writing import Export
from eonlog.events.signing.signatures import is_strong_key
from eonlog.output import Unusable, plain
from eonlog.referee.tournaments.state import is_tournament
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


def logs_under(folder: str) -> list[str]:
    return sorted(str(path) for pattern in ("*.jsonl", "*.jsonl.gz") for path in Path(folder).rglob(pattern))


def logs_in(name: str) -> list[str]:
    """A folder stands for the logs under it."""
    if name == STDIN or not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return [name]
    if not (found := logs_under(name)):
        raise Unusable(f"The folder {name} holds no .jsonl or .jsonl.gz file.")
    return found


class LeftOut(NamedTuple):
    cause: str


def matches_in(sources: Iterable[str]) -> list[str | Export]:
    """For `read_match`. Standard input is read at once, since no other process can."""
    names = dict.fromkeys(name for source in sources for name in logs_in(source))
    return [read_file(name, read_export) if name == STDIN else name for name in names]


def read_match(item: str | Export | LeftOut) -> Export | LeftOut | None:
    """None for a tournament's log, which a folder of exports may hold too."""
    try:
        export = read_file(item, read_export) if isinstance(item, str) else item
    except Unusable as error:
        return LeftOut(error.message)
    return None if isinstance(export, Export) and is_tournament(export.match) else export


def check_keys(_: click.Context, __: click.Parameter, keys: tuple[str, ...]) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in keys)
    for key in keys:
        if not is_public_key(key):
            cause = "is not a public key in base64. Give a `public_key` from GET /v1/keys, not its `id`."
            raise click.BadParameter(f"'{plain(key[:60])}' {cause}")
    return keys


def check_player_keys(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for each in given:
        player, _equals, key = (part.strip() for part in each.partition("="))
        if not (player and is_strong_key(key)):
            raise click.BadParameter(f"'{plain(each[:80])}' is not a player's id, =, and their public key in base64.")
        if keys.setdefault(player, key) != key:
            raise click.BadParameter(f"{plain(player[:40])} is given two keys.")
    return keys
