"""`eonlog moderate`."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, cast

import click

from eonlog.cli.columns import in_columns
from eonlog.cli.remote import open_client, service_options
from eonlog.cli.saving import output_option, write_or_print
from eonlog.cli.terminal.narration import ruling_lines, seat_name, short_time
from eonlog.client import Client, EonlogError
from eonlog.games.kit import plural
from eonlog.output import Unusable, json_option, json_text, notice, plain, print_json
from eonlog.referee.tournaments.state import is_tournament

_player_argument = click.argument("player", metavar="PLAYER_ID")
_reason_option = click.option("--reason", required=True, help="The reason. It is kept for good, in the operators' log.")


def _as_staff(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def with_client(url: str, token: str | None, **given: Any) -> None:
        if not token:
            raise Unusable("Pass an operator's --token. `eonlog token create --role operator` makes one.")
        with open_client(url, token) as client:
            command(client, **given)

    return service_options(with_client)


@click.group()
def moderate() -> None:
    """Look after accounts, reports and invitations, with an operator's token."""


@moderate.command()
@click.argument("name", default="")
@json_option
@_as_staff
def find(client: Client, name: str, as_json: bool) -> None:
    """List the players with NAME in their name, newest first. An auditor may, too."""

    def row(each: Any) -> list[str]:
        return [each["id"], short_time(each["created_at"]), "suspended" if each["suspended"] else "", each["name"]]

    _list(client.find_players(name), as_json, ["PLAYER", "SIGNED UP", "STATE", "NAME"], row, "No player fits.")


@moderate.command()
@_player_argument
@output_option
@_as_staff
def export(client: Client, player: str, output: Path | None) -> None:
    """Download all that the service holds on a player, as JSON. The operators' log notes it, and they can see that."""
    write_or_print(output, json_text(client.export_player(player), indent=True) + b"\n")


@moderate.command()
@_player_argument
@click.argument("name")
@_reason_option
@_as_staff
def rename(client: Client, player: str, name: str, reason: str) -> None:
    """Give a player another name."""
    notice(plain(f"{player} is now called {client.rename_player(player, name, reason)['name']}."))


@moderate.command()
@_player_argument
@_reason_option
@_as_staff
def suspend(client: Client, player: str, reason: str) -> None:
    """Let a player do no more than read, leave, resign and erase their account. They see the reason."""
    notice(plain(f"{player} ({client.suspend(player, reason)['name']}) is suspended."))


@moderate.command()
@_player_argument
@_reason_option
@_as_staff
def reinstate(client: Client, player: str, reason: str) -> None:
    """End a suspension."""
    notice(plain(f"{player} ({client.reinstate(player, reason)['name']}) may play again."))


@moderate.command()
@_player_argument
@_reason_option
@_as_staff
def erase(client: Client, player: str, reason: str) -> None:
    """Erase a player's account. It cannot be undone. Their token is then refused with the reason."""
    client.erase_player(player, reason)
    notice(plain(f"{player} is erased."))


@moderate.command("remove-title")
@click.argument("titled", metavar="MATCH|TOURNAMENT")
@_reason_option
@_as_staff
def remove_title(client: Client, titled: str, reason: str) -> None:
    """Remove a title for good. The reason is shown in its place."""
    remove = client.remove_tournament_title if is_tournament(titled) else client.remove_title
    was_titled = "title_removed" in remove(titled, reason)
    notice(plain(f"The title of {titled} is removed." if was_titled else f"{titled} has no title."))


@moderate.command("allow-packs")
@_player_argument
@click.argument("packs", nargs=-1, metavar="[GAME/NAME]...")
@_reason_option
@_as_staff
def allow_packs(client: Client, player: str, packs: tuple[str, ...], reason: str) -> None:
    """Let a player create matches with these private packs, and with no others."""
    client.allow_packs(player, packs, reason)
    notice(plain(f"{player} may use these private packs: {', '.join(packs) or 'none'}."))


@moderate.command("new-token")
@_player_argument
@_reason_option
@_as_staff
def new_token(client: Client, player: str, reason: str) -> None:
    """Print a new token for a player who lost theirs. Their old one, recovery code and webhook stop working."""
    click.echo(plain(client.give_token(player, reason)))


@moderate.command()
@click.argument("match")
@click.option("--to", type=int, required=True, metavar="SEQ", help="The event after which the table is to be again.")
@_reason_option
@_as_staff
def rewind(client: Client, match: str, to: int, reason: str) -> None:
    """Lay an unfinished match's table as it was. The match becomes unrated, and its players see the reason."""
    rewound = client.rewind(match, to, reason)
    notice(plain(f"{match} is rewound to event {to}, and is {'held' if rewound.get('held') else rewound['status']}."))


@moderate.command("resume-held")
@click.option("--game", help="Only this game's.")
@click.option("--reason", default="The rules have been mended.", show_default=True, help="The players see it.")
@click.option("--wait", type=click.FloatRange(0), default=3, show_default=True, help="Seconds to let the workers try.")
@json_option
@_as_staff
def resume_held(client: Client, game: str | None, reason: str, wait: float, as_json: bool) -> None:
    """Resume every match that a crash in its rules has held. Exits with 1 if any is held again, or fails."""
    resumed, failed = [], {}
    for match in (entry["match"] for entry in client.held_matches() if game in (None, entry["game"])):
        try:
            resumed.append(client.lift_pause(match, reason)["id"])
        except EonlogError as error:
            failed[match] = str(error)
    time.sleep(wait if resumed else 0)
    again = [entry for entry in client.held_matches() if entry["match"] in resumed]
    if as_json:
        print_json({"resumed": resumed, "held_again": again, "failed": failed})
    else:
        click.echo(f"Resumed {plural(len(resumed), 'match', 'matches')}.")
        for entry in again:
            click.echo(plain(f"{entry['match']} is held again: {entry['error']} during {entry['during']}."))
        for match, cause in failed.items():
            click.echo(plain(f"{match} could not be resumed: {cause}"))
    sys.exit(1 if again or failed else 0)


@moderate.command("cancel-open")
@_player_argument
@_reason_option
@_as_staff
def cancel_open(client: Client, player: str, reason: str) -> None:
    """Cancel the matches that a player created and that have not started. Their logs show the reason."""
    notice(f"Matches cancelled: {len(client.cancel_open_matches(player, reason))}.")


@moderate.command()
@click.argument("match")
@_reason_option
@_as_staff
def void(client: Client, match: str, reason: str) -> None:
    """Void a finished match: nobody wins it, and it leaves the ratings. Its players see the reason."""
    notice(plain(f"{client.void(match, reason)['id']} no longer counts in the ratings."))


@moderate.command()
@click.argument("match")
@click.option("--winner", "winners", type=int, multiple=True, metavar="SEAT", help="Repeat it for a shared win.")
@click.option("--draw", is_flag=True, help="Nobody won.")
@_reason_option
@_as_staff
def result(client: Client, match: str, winners: tuple[int, ...], draw: bool, reason: str) -> None:
    """Set who won a finished match. The ratings follow, and its players see the reason."""
    if bool(winners) == draw:
        raise click.UsageError("Give either --winner SEAT or --draw.")
    ruled = client.correct_result(match, winners, reason)
    notice(next(ruling_lines(ruled, [seat_name(cast(Any, seat)) for seat in ruled["seats"]])))


@moderate.command()
@click.option(
    "--status", type=click.Choice(["open", "closed", "all"]), default="open", show_default=True, help="Which reports."
)
@click.option("--player", metavar="ID", help="Only those about this player.")
@json_option
@_as_staff
def reports(client: Client, status: str, player: str | None, as_json: bool) -> None:
    """List what players have reported, newest first. Under each is the server's own copy of the talk."""

    def row(each: Any) -> list[str]:
        return [
            each["id"],
            short_time(each["created_at"]),
            each["status"],
            _named(each["player"]),
            _named(each["reporter"]),
            each["match"] or "",
            each["text"],
        ]

    found = client.reports(status=None if status == "all" else status, player=player)
    headings = ["REPORT", "SENT", "STATUS", "ABOUT", "BY", "MATCH", "THE REPORTER WROTE"]
    _list(found, as_json, headings, row, "No report fits.", _under_report)


def _under_report(report: dict[str, Any]) -> Iterator[str]:
    if report["closed_by"]:
        yield f"Closed {short_time(report['closed_at'])} by {_named(report['closed_by'])}: {report['closed_reason']}"
    if (talk := report["talk"]) is not None:
        yield "The server's copy of the talk:" if talk else "The server had no message of theirs in that match."
        for said in talk:
            yield f"{said['seq']:>4}  {short_time(said['at'])}  {_named(said['player'])}: {said['text']}"


def _named(player: dict[str, Any]) -> str:
    return f"{player['id']} {player['name'] or '(erased)'}"


@moderate.command()
@click.argument("report")
@_reason_option
@_as_staff
def close(client: Client, report: str, reason: str) -> None:
    """Mark a report as dealt with."""
    notice(plain(f"{client.close_report(report, reason)['id']} is closed."))


@moderate.command()
@click.option("--uses", type=int, default=1, show_default=True, help="How many may sign up with it.")
@click.option("--days", type=int, default=14, show_default=True, help="How long it lasts.")
@click.option("--reason", default="", help="It is kept for good, in the operators' log.")
@_as_staff
def invite(client: Client, **terms: Any) -> None:
    """Print the code of a new invitation, for a service with `--sign-up invite`."""
    made = client.create_invitation(**terms)
    notice(plain(f"{made['id']} admits {plural(made['uses_left'], 'player')}: {client.url}/#invitation={made['code']}"))
    click.echo(plain(made["code"]))


@moderate.command()
@json_option
@_as_staff
def invitations(client: Client, as_json: bool) -> None:
    """List the invitations that can still be used."""

    def row(each: Any) -> list[str]:
        return [each["id"], short_time(each["created_at"]), short_time(each["expires_at"]), str(each["uses_left"])]

    _list(client.invitations(), as_json, ["INVITATION", "MADE", "EXPIRES", "USES LEFT"], row, "There is none.")


@moderate.command()
@click.argument("invitation")
@_as_staff
def revoke(client: Client, invitation: str) -> None:
    """Revoke an invitation, by the id that `invitations` shows."""
    client.revoke_invitation(invitation)
    notice(plain(f"{invitation} is revoked."))


def _list(
    items: Iterable[Any],
    as_json: bool,
    headings: list[str],
    row: Callable[[Any], list[str]],
    none: str,
    under: Callable[[Any], Iterable[str]] = lambda _: (),
) -> None:
    found = list(items)
    if as_json:
        print_json({"items": found})
    elif found:
        heading, *lines = in_columns([headings, *map(row, found)])
        click.echo(heading)
        for item, line in zip(found, lines, strict=True):
            click.echo("\n    ".join([line, *map(plain, under(item))]))
    else:
        notice(none)
