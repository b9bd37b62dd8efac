"""`eonlog simulate`."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from eonlog.cli.pack_folder import GameId
from eonlog.files import write_output
from eonlog.games.kit import FaultyPack, Game, Pack, read_pack
from eonlog.games.kit.packs.findings import UnreadablePack
from eonlog.output import json_option, print_json, progress
from eonlog.own_code import Unloadable
from eonlog.parallel import ProcessKilled, usable_cores
from eonlog.referee.refusals import InvalidRequest
from eonlog.simulation.comparison import compare
from eonlog.simulation.matches import MatchFailed, Plan, Summary
from eonlog.simulation.own_bots import is_own
from eonlog.simulation.page import html_report
from eonlog.simulation.report import report_on
from eonlog.simulation.running import play_matches
from eonlog.simulation.terminal import terminal_comparison, terminal_report

_MOST_MATCHES = 100_000


@click.command()
@click.argument("game", type=GameId())
@click.option(
    "--matches", type=click.IntRange(1, _MOST_MATCHES), default=200, show_default=True, help="How many to play."
)
@click.option("--seats", type=int, help="How many. Default: one for each bot, or the game's fewest.")
@click.option(
    "--bots",
    metavar="BOT,...",
    help="Levels, or your own as MODULE:FUNCTION. They are repeated to fill the seats, and moved on by one seat with"
    " every match. Default: the game's stand-in, such as standard.",
)
@click.option(
    "--pack",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A pack's folder. Default: the standard pack.",
)
@click.option(
    "--against",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Play the same seeds with this second pack too, and report the differences.",
)
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME[=VALUE]",
    help="One of the game's options; NAME alone turns it on. May be repeated.",
)
@click.option("--rules", type=int, metavar="VERSION", help="A version of the rules. Default: the newest.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same matches.")
@click.option("--processes", type=click.IntRange(1, 256), help="How many to use. Default: one for each core.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the report, with charts, to this file.",
)
@json_option
def simulate(
    game: Game[Any],
    matches: int,
    seats: int | None,
    bots: str | None,
    folder: Path | None,
    against: Path | None,
    options: Sequence[str],
    rules: int | None,
    seed: int,
    processes: int | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Play matches between bots, with no server, and report who wins, how long it takes and which cards count."""
    if html and not (html.parent.is_dir() and os.access(html.parent, os.W_OK)):
        raise click.BadParameter(f"{html.parent} is not a folder that can be written to.", param_hint="--html")
    if against and matches < 2:
        raise click.BadParameter("A comparison needs at least 2.", param_hint="--matches")
    pack, seating = _pack(game, folder, "--pack"), _bots(game, bots, seats)
    plan = Plan(game, pack, seating, matches, seed, dict(map(_option, options)), rules)
    rival = replace(plan, pack=_pack(game, against, "--against")) if against else None
    for each in filter(None, (plan, rival)):
        _check(each)
    played = _play(plan, processes)
    report, comparison = report_on(plan, played), None
    if rival:
        again = _play(rival, processes)
        comparison = compare((report, report_on(rival, again)), (played, again))
    if as_json:
        print_json(asdict(report) | ({"against": asdict(comparison)} if comparison else {}))
    else:
        console = Console()
        for part in (*terminal_report(report), *(terminal_comparison(comparison) if comparison else ())):
            console.print(part)
    if html:
        try:
            write_output(html, html_report(report, comparison).encode())
        except OSError as error:
            raise click.BadParameter(f"{html} cannot be written: {error.strerror}.", param_hint="--html") from None


def _check(plan: Plan) -> None:
    try:
        plan.game.rules_version(plan.rules)
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--rules") from None
    try:
        plan.full_options()
    except Unloadable as error:
        raise click.BadParameter(str(error), param_hint="--bots") from None
    except InvalidRequest as error:
        raise click.UsageError(str(error)) from None


def _pack(game: Game[Any], folder: Path | None, option: str) -> Pack[Any]:
    try:
        return game.standard_pack if folder is None else read_pack(game.pack, folder)
    except UnreadablePack as error:
        raise click.BadParameter(str(error), param_hint=option) from None
    except FaultyPack as error:
        raise click.ClickException(f"The pack has faults. It is in {folder}.\n{error}") from None


def _bots(game: Game[Any], listed: str | None, seats: int | None) -> list[str]:
    known = list(game.bot_levels)
    levels = [level.strip() for level in listed.split(",")] if listed else [game.stand_in_level]
    for level in levels:
        if level not in known and not is_own(level):
            raise click.BadParameter(
                f"{level!r} is not one of: {', '.join(known)}, MODULE:FUNCTION.", param_hint="--bots"
            )
    seats = max(len(levels), game.seats[0]) if seats is None else seats
    if seats not in game.seats:
        span = f"{game.seats[0]} to {game.seats[-1]}" if len(game.seats) > 1 else game.seats[0]
        raise click.UsageError(f"{game.title} takes {span} seats, not {seats}.")
    if len(levels) > seats:
        raise click.BadParameter(f"{len(levels)} bots do not fit into {seats} seats.", param_hint="--bots")
    return [levels[seat % len(levels)] for seat in range(seats)]


def _option(typed: str) -> tuple[str, Any]:
    name, has_value, text = (part.strip() for part in typed.partition("="))
    text = {"yes": "true", "true": "true", "no": "false", "false": "false"}.get(text.lower(), text)
    try:
        value = json.loads(text) if has_value else True
    except (ValueError, RecursionError):
        value = text
    return name.replace("-", "_"), value


def _play(plan: Plan, processes: int | None) -> list[Summary]:
    played, processes = [], processes or usable_cores()
    with progress("Playing", plan.matches) as advance, closing(play_matches(plan, processes)) as summaries:
        try:
            for summary in summaries:
                played.append(summary)
                advance()
        except (MatchFailed, ProcessKilled) as error:
            raise click.ClickException(str(error)) from None
    return played
