"""`eonlog seek`, `talk`, `mute` and `notices`."""

import click

from eonlog.cli.remote import as_player
from eonlog.cli.terminal.identity import kept_signer
from eonlog.client import Client
from eonlog.output import notice, plain
from eonlog.projections.matches.names import label_of


@click.command()
@click.argument("game")
@click.option("--seats", default=2, show_default=True, help="How many are to play, with you.")
@as_player
def seek(client: Client, game: str, seats: int) -> None:
    """Wait for opponents of about your strength, sit down, and print the match's id."""
    client.signer = client.signer or kept_signer(client)
    notice("Looking for opponents. Ctrl-C gives up.")
    try:
        match = client.seek(game, seats, live=True)
    except KeyboardInterrupt:
        if paired := client.stop_seeking():
            client.decline(paired)
        raise
    click.echo(plain(client.join(match)["id"]))


@click.command()
@click.argument("match")
@click.argument("text", required=False)
@click.option("--follow", is_flag=True, help="Go on printing what is said.")
@as_player
def talk(client: Client, match: str, text: str | None, follow: bool) -> None:
    """Print the talk of a match that you play, after saying TEXT if it is given."""
    if text is not None:
        client.say(match, text)
    for message in client.messages(match, follow=follow):
        click.echo(plain(f"{label_of(message['player'])}: {message['text']}"))


@click.command()
@click.argument("player", metavar="PLAYER_ID")
@click.option("--undo", is_flag=True, help="Hear them again.")
@as_player
def mute(client: Client, player: str, undo: bool) -> None:
    """Hide a player's talk, and the notices of their challenges."""
    notice(f"Players muted: {len(client.mute(player, not undo))}.")


@click.command()
@click.option("--follow", is_flag=True, help="Go on printing new ones.")
@as_player
def notices(client: Client, follow: bool) -> None:
    """Print your notices: challenges, pairings, offers, proposals, talk, endings and rounds."""
    for item in client.follow_notices() if follow else client.notices()["items"]:
        about = item.get("reason") or f"{item['game']}  {item.get('match') or item['tournament']}"
        click.echo(plain(f"{item['at']}  {item['type']:<13}  {about}"))
