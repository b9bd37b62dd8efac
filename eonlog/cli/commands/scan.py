"""`eonlog scan`."""

import sys
from contextlib import closing
from functools import partial
from typing import NamedTuple

import click

from eonlog.cli.saved_logs import LeftOut, matches_in, read_match
from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog
from eonlog.games.kit import plural
from eonlog.games.registry import GAMES_ON_DEMAND, UnknownGame
from eonlog.output import Unusable, json_text, notice, plain, progress
from eonlog.own_code import Unloadable, load_function
from eonlog.parallel import in_parallel, usable_cores
from eonlog.projections.matches.exported import blank_of, terms_in
from eonlog.referee.replay import Unreplayable, apply_event
from eonlog.tracebacks import explain_error

_WORTH_A_PROCESS = 32
"""Matches."""


class _Scanned(NamedTuple):
    match: str
    seq: int | None


@click.command()
@click.argument("function", metavar="MODULE:FUNCTION")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--game", help="Pass over the matches of other games.")
@click.option("--processes", type=click.IntRange(1, 256), help="How many to use. Default: one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a match.")
def scan(function: str, sources: tuple[str, ...], game: str | None, processes: int | None, as_json: bool) -> None:
    """Find, in each match, the first event after which FUNCTION(state) is true.

    The function gets the game's whole state, and must not change it. A source is an export or a folder of them. Exits
    with 1 if it finds any, or with 2 if a match could not be scanned.
    """
    try:
        load_function(function)
    except Unloadable as error:
        raise click.BadParameter(plain(str(error)), param_hint="MODULE:FUNCTION") from None
    files, scanned, left_out = matches_in(sources), 0, 0
    found: list[_Scanned] = []
    processes = min(processes or usable_cores(), len(files) // _WORTH_A_PROCESS)
    results = in_parallel(partial(_scan, function, game), files, processes)
    with progress("Scanning", len(files)) as advance, closing(results):
        for result in results:
            if isinstance(result, LeftOut):
                left_out += 1
                notice(plain(f"Error: {result.cause}"))
            elif result:
                scanned += 1
                found += [result] if result.seq else []
            advance()
    for each in found:
        click.echo(json_text(each._asdict()) if as_json else plain(f"{each.match} after event {each.seq}"))
    if not (scanned or left_out):
        raise Unusable(f"The sources hold no match{f' of {game}' if game else ''}.")
    if not as_json:
        unread = f" {left_out:,} more could not be scanned." if left_out else ""
        click.echo(f"Found in {len(found):,} of {plural(scanned, 'match', 'matches')}.{unread}")
    sys.exit(2 if left_out else 1 if found else 0)


def _scan(function: str, game: str | None, item: str | Export) -> _Scanned | LeftOut | None:
    export = read_match(item)
    if not isinstance(export, Export):
        return export
    holds, doing, seq = load_function(function), "Replaying", 1
    try:
        if game not in (None, played := terms_in(export.match, export.records).game):
            return None
        match = blank_of(export, GAMES_ON_DEMAND)
        for record in export.records:
            doing, seq = "Replaying", record.seq
            apply_event(match, record.event, record.hash, record.body)
            doing = f"On a state of {played}, {function}"
            if match.state is not None and holds(match.state):
                return _Scanned(export.match, seq)
    except (CorruptLog, UnknownGame, Unreplayable) as error:
        return LeftOut(f"{export.match} cannot be replayed. {error}")
    except Exception as error:
        return LeftOut(f"{export.match}, event {seq}: {doing} raises {explain_error(error)}.")
    return _Scanned(export.match, None)
