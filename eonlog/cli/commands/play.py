"""`eonlog play`."""

import json
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import click

from eonlog.cli.remote import api_options, open_client
from eonlog.cli.terminal.identity import kept_signer, sign_in, state_folder
from eonlog.cli.terminal.screen import say, seat_names
from eonlog.cli.terminal.signatures import check_seat, key_option
from eonlog.cli.terminal.sitting import Quit, Sitting
from eonlog.client import DEFAULT_URL, Client, Match, MatchFull, MatchNotRunning, MatchSummary
from eonlog.client.api import ClockChoice
from eonlog.client.running import has_stand_in
from eonlog.games.kit import joined, slug
from eonlog.output import Unusable

_RETRY_SECONDS = 120
_ANY = "any"
_MOST_CHALLENGES = 5


@dataclass(frozen=True)
class Wishes:
    """What was asked of a new match. Asking for anything starts one."""

    new: bool = False
    seats: int | None = None
    players: int | None = None
    bots: str | None = None
    option: tuple[str, ...] = ()
    pack: str | None = None
    clock: int | None = None
    private: bool = False
    challenge: tuple[str, ...] = ()
    title: str | None = None
    takebacks: bool = False
    unrated: bool = False


@click.command()
@click.argument("game")
@click.option("--join", metavar="MATCH|any", help="Join or resume that match, or take a seat in any open one.")
@click.option("--rematch", metavar="MATCH", help="Play that finished match's players again, on the same terms.")
@click.option("--decline", metavar="MATCH", help="Turn down the seat that is reserved for you there, and play nothing.")
@click.option("--name", help="Who you are. Each name's token is remembered.  [default: the last one used]")
@click.option("--new", is_flag=True, help="Start a match, although you have an unfinished one.")
@click.option(
    "--seats",
    type=click.IntRange(1, 64),
    help="How many seats, for players and bots.  [default: the fewest that will do]",
)
@click.option("--players", type=click.IntRange(1, 64), help="Seats for people, yours included.  [default: 1]")
@click.option("--bots", metavar="LEVEL,...", help="The bots' levels.  [default: the strongest short of expert]")
@click.option("--option", metavar="NAME=VALUE", multiple=True, help="One of the game's options. May be repeated.")
@click.option("--pack", help="The name of a pack that the service has.  [default: standard]")
@click.option(
    "--clock",
    metavar="SECONDS",
    type=click.IntRange(0),
    help="Time for each decision, or 0 for no clock.  [default: none against bots, otherwise the game's]",
)
@click.option("--private", is_flag=True, help="Only those with the invite may watch or join.")
@click.option("--challenge", metavar="PLAYER", multiple=True, help="Reserve a seat for that id. May be repeated.")
@click.option("--title", help="A title, which is shown with the match.")
@click.option("--takebacks", is_flag=True, help="Moves may be taken back by consent. The match is then unrated.")
@click.option("--unrated", is_flag=True, help="Keep the match out of the ratings.")
@click.option(
    "--signed-only", is_flag=True, help="Refuse unsigned moves in your seat. Lose your key, and you cannot play it."
)
@api_options
def play(
    game: str,
    join: str | None,
    rematch: str | None,
    decline: str | None,
    name: str | None,
    signed_only: bool,
    url: str,
    token: str | None,
    invite: str | None,
    **asked: Any,
) -> None:
    """Play a match in the terminal. With no options, resume your last match of GAME, or start one against bots."""
    wishes = Wishes(**asked)
    named = [flag for flag, given in (("--join", join), ("--rematch", rematch), ("--decline", decline)) if given]
    if len(named) > 1:
        raise click.UsageError(f"Give only one of {joined(named)}.")
    if named and wishes != Wishes():
        raise click.UsageError(f"{named[0]} takes a match as it is. The options for a new match do not go with it.")
    with open_client(url, token, invite, retry_for=_RETRY_SECONDS) as client:
        described = client.game(game)
        receipts = state_folder("receipts")
        if not token:
            sign_in(client, name, can_ask=sys.stdin.isatty())
        client.signer = client.signer or kept_signer(client)

        def take_seat(match: MatchSummary) -> Match:
            client.receipts.file = receipts / f"{slug(match['id']).replace('-', '_')}.jsonl"
            if match["you"] is not None and client.me()["suspended"]:  # They may not join, even again.
                return client.match(match)
            if "strict" in match:
                client.revealed.folder = state_folder("revealed")
            seated = client.join(match, signed_only=signed_only)
            check_seat(client, seated, is_new=match["you"] is None)
            if signed_only and not seated["seats"][seated["you"] or 0].get("signed_only"):
                say("This seat was taken without --signed-only, and stays as it is.")
            return client.take_seat_back(seated) if has_stand_in(seated) else seated

        if decline:
            client.decline(_of_game(client.match(decline), game))
            say(f"You have declined {decline}, which is now cancelled.")
            return
        if rematch:
            match = take_seat(client.rematch(_of_game(client.match(rematch), game), anew=True))
        elif join == _ANY:
            match = _join_any(client, game, take_seat)
        elif join:
            match = take_seat(_of_game(client.match(join), game))
        else:
            _tell_of_challenges(client)
            last = _unfinished(client, game) if wishes == Wishes() else None
            match = take_seat(last or _create(client, described, wishes))
            if last:
                say("Resuming your last match. --new starts another.")
        _sit(client, described["title"], match, name)


def _sit(client: Client, title: str, match: Match, name: str | None) -> None:
    at_url = _at_url(client)
    command = ["eonlog", "play", match["game"], "--join", match["id"], *at_url]
    say(f"{title}, match {match['id']}. You are {seat_names(match)[match['you'] or 0]}. Type ? for help.", bold=True)
    if match["title"]:
        say(f"Its title: {match['title']}")
    if removal := match.get("title_removed"):
        say(f"An operator removed its title: {removal['reason']}")
    if suspension := client.me().get("suspension"):
        why = suspension["reason"] and f" The reason given: {suspension['reason']}"
        say(f"An operator has suspended your account. You can watch, leave and resign.{why}")
    if match["status"] == "open" and "tournament" not in match:
        invite = ["--invite", match["invite"]] if "invite" in match else []
        say(f"Others join with: {shlex.join([*command, *invite])}")
    try:
        Sitting(client, match).play()
    except (Quit, KeyboardInterrupt):
        say(f"\nResume with: {shlex.join([*command, *(['--name', name] if name else [])])}")
        if match["clock"]:
            say("Your clock keeps running.")
        return
    if "tournament" in match:
        wait = ["eonlog", "tournament", "table", match["tournament"], *at_url, *(["--name", name] if name else [])]
        say(f"\nTo wait for your next table, which after a no-show may be in this round: {shlex.join(wait)}")
    elif "parent" not in match:
        say(f"\nTo play again: {shlex.join(['eonlog', 'play', match['game'], '--rematch', match['id'], *at_url])}")
    log, token = f"{match['id']}.jsonl", ["--token", "TOKEN"] if match["visibility"] == "private" else []
    say("\nTo check that it was fair:")
    say(f"  {shlex.join(['eonlog', 'export', match['id'], '-o', log, *at_url, *token])}")
    say(
        f"  {shlex.join(['eonlog', 'verify', log, '--receipt', str(client.receipts.file), *key_option(client, match)])}"
    )


def _at_url(client: Client) -> list[str]:
    return [] if client.url == DEFAULT_URL else ["--url", client.url]


def _tell_of_challenges(client: Client) -> None:
    for match in islice(client.challenges(), _MOST_CHALLENGES):
        command = shlex.join(["eonlog", "play", match["game"], "--join", match["id"], *_at_url(client)])
        say(f"A seat is reserved for you. Take it with: {command} (or --decline in place of --join)")


def _of_game(match: Match, game: str) -> Match:
    if match["game"] != game:
        raise Unusable(f"{match['id']} is a match of {match['game']}, not of {game}.")
    return match


def _unfinished(client: Client, game: str) -> MatchSummary | None:
    player = client.me()["id"]
    mine = [
        match
        for status in ("open", "running", "paused")
        for match in client.matches(game=game, status=status, player=player)
        if match["you"] is not None and not match["seats"][match["you"]].get("resigned")
    ]
    return max(mine, key=lambda match: match["created_at"], default=None)


def _join_any(client: Client, game: str, take_seat: Callable[[MatchSummary], Match]) -> Match:
    for match in client.matches(game=game, status="open"):
        with suppress(MatchFull, MatchNotRunning):
            return take_seat(match)
    raise Unusable(f"No match of {game} has a free seat. Start one with --players 2.")


def _create(client: Client, game: dict[str, Any], wishes: Wishes) -> Match:
    players = wishes.players or 1 + len(wishes.challenge)
    if players <= len(wishes.challenge):
        raise click.UsageError(f"You and those whom you challenge are more than {players} players.")
    reserved = [client.me()["id"], *wishes.challenge] if wishes.challenge else []
    people = [f"player:{player}" for player in reserved] + ["open"] * (players - len(reserved))
    seats = wishes.seats or max(game["seats"]["min"], players)
    if players > seats:
        raise click.UsageError(f"{players} players do not fit in {seats} seats.")
    usual = [level for level in game["bots"] if level != "expert"][-1:]
    levels = [level.strip() for level in wishes.bots.split(",")] if wishes.bots else usual
    clock: ClockChoice = "default" if players > 1 and wishes.clock is None else None
    return client.create_match(
        game["id"],
        people + [f"bot:{level}" for level in islice(cycle(levels), seats - players)],
        options=dict(map(read_option, wishes.option)),
        pack=wishes.pack or "standard",
        clock={"seconds": wishes.clock} if wishes.clock else clock,
        visibility="private" if wishes.private else "public",
        rated=not wishes.unrated,
        takebacks=wishes.takebacks,
        title=wishes.title,
    )


def read_option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter(f"{text!r} is not NAME=VALUE.", param_hint="--option")
    try:
        return name, json.loads(value, parse_constant=str, parse_float=str)
    except ValueError:
        return name, value
