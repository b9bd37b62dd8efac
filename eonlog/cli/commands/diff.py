"""`eonlog diff`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from eonlog.cli.match_sources import eyes_option, open_source
from eonlog.cli.remote import api_options
from eonlog.cli.terminal.narration import compact
from eonlog.output import json_option, plain, print_json

_COMPARED = ("status", "phase", "seats", "waiting_for", "banks", "view", "outcome")


@click.command()
@click.argument("source", metavar="FILE|MATCH")
@click.argument("first", metavar="SEQ", type=int)
@click.argument("second", metavar="SEQ", type=int)
@eyes_option
@json_option
@api_options
def diff(
    source: str,
    first: int,
    second: int,
    eyes: str | None,
    as_json: bool,
    url: str,
    token: str | None,
    invite: str | None,
) -> None:
    """List what differs between two positions of a match."""
    with open_source(source, url, token, invite) as opened:
        before, after = opened.match(first, eyes), opened.match(second, eyes)
    found = [change for name in _COMPARED for change in changes(name, before.get(name), after.get(name))]
    if as_json:
        print_json({"match": after["id"], "from": first, "to": second, "changes": found})
        return
    click.echo(f"{after['id']}, from event {first} to event {second}{':' if found else ': nothing differs.'}")
    for change in found:
        click.echo(plain(f"  {change['path']}: {_in_words(change['before'], change['after'])}"))


def changes(path: str, before: Any, after: Any) -> Iterator[dict[str, Any]]:
    """The smallest parts that differ. A list of plain values is one part, and what is absent is null."""
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changes(f"{path}.{name}", before.get(name), after.get(name))
    elif _is_nested(before) and _is_nested(after) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from changes(f"{path}[{index}]", *pair)
    else:
        yield {"path": path, "before": before, "after": after}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _in_words(before: Any, after: Any) -> str:
    # In a list of numbers, places matter. In a pile of cards, it is what came and went.
    if isinstance(before, list) and isinstance(after, list) and not any(type(i) is int for i in before + after):
        had, has = Counter(map(compact, before)), Counter(map(compact, after))
        moves = [*(f"-{item}" for item in (had - has).elements()), *(f"+{item}" for item in (has - had).elements())]
        return " ".join(moves) or f"reordered: {compact(after)}"
    return f"{compact(before)} -> {compact(after)}"
