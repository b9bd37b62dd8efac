"""`eonlog tournament`."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from eonlog.cli.columns import in_columns
from eonlog.cli.remote import as_player, open_client, service_options
from eonlog.cli.standings import standings_lines
from eonlog.cli.terminal.identity import kept_signer
from eonlog.cli.terminal.narration import short_time
from eonlog.client import DEFAULT_URL, Client, Tournament
from eonlog.games.kit import plural
from eonlog.output import json_option, notice, plain, print_json
from eonlog.projections.matches.names import label_of

_id_argument = click.argument("tournament_id", metavar="TOURNAMENT")
_reason_option = click.option("--reason", required=True, help="Everyone sees it, and it is kept for good.")


@click.group()
def tournament() -> None:
    """Run, enter and follow tournaments."""


@tournament.command()
@click.argument("game")
@click.argument("title")
@click.option(
    "--system", type=click.Choice(["swiss", "round_robin"]), default="swiss", show_default=True, help="How to pair."
)
@click.option("--rounds", type=int, help="How many rounds.  [default: enough to find a winner, or for all to meet]")
@click.option("--table-size", type=int, help="Players at a table.  [default: 2]")
@click.option("--clock", type=int, metavar="SECONDS", help="Time for each decision.  [default: the game's clock]")
@click.option("--option", metavar="NAME=VALUE", multiple=True, help="One of the game's options. May be repeated.")
@click.option("--pack", help="The name of a pack that the service has.  [default: standard]")
@click.option("--check-in-seconds", type=int, help="The time to sit down.  [default: the clock's, and at least 300]")
@click.option("--strict", is_flag=True, help="Entries and moves must be signed, and no entrant can pick a deal.")
@as_player
def create(client: Client, clock: int | None, option: tuple[str, ...], **terms: Any) -> None:
    """Create a tournament, and print its id. This does not enter you."""
    from eonlog.cli.commands.play import read_option  # Here, since it loads the terminal's table.

    options = dict(map(read_option, option))
    created = client.create_tournament(**terms, clock=None if clock is None else {"seconds": clock}, options=options)
    notice(plain(f"Players enter at {client.url}/tournaments/{created['id']}"))
    click.echo(plain(created["id"]))


@tournament.command("list")
@click.option("--status", type=click.Choice(["open", "running", "finished"]), help="Only those in this state.")
@click.option("--player", metavar="ID", help="Only those that this account created or entered.")
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="The most to list; 0 for all.")
@json_option
@service_options
def list_all(status: str | None, player: str | None, limit: int, as_json: bool, url: str, token: str | None) -> None:
    """List tournaments, newest first. Times are in UTC."""
    with open_client(url, token) as client:
        found = list(islice(client.tournaments(status=status, player=player), limit or None))
    if as_json:
        print_json({"items": found})
    elif found:
        rows = [
            [
                each["id"],
                each["game"],
                _status(each),
                str(each["entrants"]),
                short_time(each["created_at"]),
                each["title"] or "",
            ]
            for each in found
        ]
        click.echo("\n".join(in_columns([["TOURNAMENT", "GAME", "STATUS", "PLAYERS", "CREATED", "TITLE"], *rows])))
    else:
        notice("No tournament fits.")


@tournament.command()
@_id_argument
@json_option
@service_options
def show(tournament_id: str, as_json: bool, url: str, token: str | None) -> None:
    """Show a tournament's pairings and standings."""
    with open_client(url, token) as client:
        found = client.tournament(tournament_id)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(map(plain, _lines(found))))


@tournament.command()
@_id_argument
@as_player
def join(client: Client, tournament_id: str) -> None:
    """Enter a tournament that is open."""
    found = client.tournament(tournament_id)
    if found.get("strict"):
        client.signer = client.signer or kept_signer(client)
    entered = client.join_tournament(found)
    notice(plain(f"You have entered. To wait for your table: {_command(client, 'tournament', 'table', entered['id'])}"))


@tournament.command()
@_id_argument
@as_player
def table(client: Client, tournament_id: str) -> None:
    """Wait for your table in this round, and print its match's id. Exits with 1 if you have no table left."""
    match = next(client.my_tables(tournament_id), None)
    if match is None:
        raise click.ClickException("You have no table left: the tournament is over, or you are not in it.")
    notice(plain(f"Sit down with: {_command(client, 'play', client.match(match)['game'], '--join', match)}"))
    click.echo(plain(match))


@tournament.command()
@_id_argument
@as_player
def withdraw(client: Client, tournament_id: str) -> None:
    """Play no further round. Your results so far stand."""
    client.withdraw(tournament_id)
    notice("You have withdrawn.")


@tournament.command()
@_id_argument
@as_player
def start(client: Client, tournament_id: str) -> None:
    """Start a tournament that you created."""
    notice(f"It has started, with {plural(client.start_tournament(tournament_id)['entrants'], 'player')}.")


@tournament.command()
@_id_argument
@click.option("--reason", default="", help="An operator's is kept in the operators' log.")
@as_player
def cancel(client: Client, tournament_id: str, reason: str) -> None:
    """End a tournament early, as its creator or an operator."""
    client.cancel_tournament(tournament_id, reason)
    notice("It is cancelled.")


@tournament.command()
@_id_argument
@click.argument("player")
@click.option("--disqualify", is_flag=True, help="They lose their points and their rank too.")
@_reason_option
@as_player
def remove(client: Client, tournament_id: str, player: str, disqualify: bool, reason: str) -> None:
    """Remove a player, by id or name, as the tournament's creator or an operator. They cannot enter again."""
    [player_id] = _ids_of(client, tournament_id, [player])
    client.remove_from_tournament(tournament_id, player_id, reason, disqualify=disqualify)
    notice(plain(f"{player} is {'disqualified' if disqualify else 'removed'}."))


@tournament.command()
@_id_argument
@click.argument("match")
@click.option("--winner", "winners", metavar="PLAYER", multiple=True, help="An id or a name. Several share the point.")
@click.option("--nobody", is_flag=True, help="Nobody scores.")
@_reason_option
@as_player
def result(client: Client, tournament_id: str, match: str, winners: tuple[str, ...], nobody: bool, reason: str) -> None:
    """Rule on a table, as the tournament's creator or an operator. This ends its match if need be."""
    if bool(winners) == nobody:
        raise click.UsageError("Give either --winner or --nobody.")
    client.rule_on_table(tournament_id, match, _ids_of(client, tournament_id, winners), reason)
    notice(plain(f"The point goes to {', '.join(winners) or 'nobody'}."))


def _ids_of(client: Client, tournament_id: str, players: Sequence[str]) -> list[str]:
    """A name may be that of an entrant. An id goes first, since a player could take another's id as a name."""
    entrants = [each["player"] for each in client.tournament(tournament_id)["standings"]]

    def id_of(given: str) -> str:
        named = [each["id"] for each in entrants if given in (each["name"], label_of(each))]
        if not named or any(each["id"] == given for each in entrants):
            return given
        if len(named) > 1:
            raise click.UsageError(plain(f"Several players are called {given}. Give an id: {', '.join(named)}."))
        return named[0]

    return [*map(id_of, players)]


@tournament.command()
@_id_argument
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@service_options
def export(tournament_id: str, folder: Path, url: str, token: str | None) -> None:
    """Download a tournament's log, its finished matches and the ledger's proofs of all, for `eonlog verify FOLDER`."""
    from eonlog.cli.saving_evidence import save_evidence  # Here, since it loads the auditor, and Redis's client.

    with open_client(url, token) as client:
        saved = save_evidence(client, tournament_id, folder)
    for gap in saved.gaps:
        notice(plain(gap))
    notice(
        plain(f"Saved the tournament, {plural(saved.tables, 'table')} and {plural(saved.proofs, 'proof')} in {folder}.")
    )


def _command(client: Client, *words: str) -> str:
    return shlex.join(["eonlog", *words, *([] if client.url == DEFAULT_URL else ["--url", client.url])])


def _status(summary: Any) -> str:
    if summary.get("damaged"):
        return "its log is damaged, and this is how it last stood"
    if summary["status"] == "running" and summary["round"]:
        return f"round {summary['round']}" + (f" of {summary['planned_rounds']}" if summary["planned_rounds"] else "")
    if summary.get("expired"):
        return "expired"
    return "cancelled" if summary["cancelled"] else str(summary["status"])


def _lines(found: Tournament) -> Iterator[str]:
    names = {each["player"]["id"]: label_of(each["player"]) or each["player"]["id"] for each in found["standings"]}

    def named(players: list[str]) -> str:
        return ", ".join(names[player] for player in players)

    yield f"{found['title'] or found['id']}: {found['game']}, {found['system'].replace('_', ' ')}, {_status(found)}"
    if found.get("pack", "standard") != "standard":
        yield f"{'Private pack' if found.get('private_pack') else 'Pack'}: {found['pack']}"
    if removal := found.get("title_removed"):
        yield f"An operator removed its title: {removal['reason']}"
    for each in found["rounds"]:
        yield from ("", f"Round {each['number']}")
        rows = []
        for one in each["tables"]:
            for before in one.get("replaced", []):
                rows.append(
                    [before["match"], named(before["players"]), f"dealt again without {named(before['absent'])}"]
                )
            result = "undecided" if one["winners"] is None else f"point: {named(one['winners']) or 'nobody'}"
            result += ", by a ruling" if "ruling" in one else ""
            result += "; its log was damaged" if "given_up" in one else ""
            absent = f"; absent: {named(one['absent'])}" if one["absent"] else ""
            rows.append([one["match"], named(one["players"]), result + absent])
        yield from in_columns(rows + [["bye", names[player], ""] for player in each["byes"]])
    yield ""
    yield from standings_lines(found["standings"], names) if names else ["Nobody has entered."]
    yield from ("", "Rulings") if "rulings" in found else ()
    for ruling in found.get("rulings", ()):
        if player := ruling.get("player"):
            what = f"{ruling['kind']} of {label_of(player) or player['id']}"
        else:
            what = f"{ruling['match']}, point: {named(ruling['winners']) or 'nobody'}"
        by = "the organiser" if ruling["by"] == found["creator"] else "an operator"
        yield f"{short_time(ruling['at'])}  {what}, by {by}: {ruling['reason']}"
