"""`eonlog account` and `eonlog report`."""

import click

from eonlog.cli.remote import as_player, open_client, url_option
from eonlog.cli.terminal.identity import keep_token
from eonlog.client import Client
from eonlog.output import notice, plain


@click.group()
def account() -> None:
    """Sign up, and get back into an account whose token is lost."""


@account.command("sign-up")
@click.argument("name")
@click.option("--invitation", metavar="CODE", help="From an operator, where signing up takes one.")
@url_option
def sign_up(name: str, invitation: str | None, url: str) -> None:
    """Become a new player. The token is kept, for `eonlog play` and the other commands."""
    with open_client(url, None) as client:
        made = client.sign_up(name, invitation=invitation)
        keep_token(client, made)
    click.echo(plain(made["id"]))


@account.command("recovery-code")
@as_player
def recovery_code(client: Client) -> None:
    """Print a new recovery code, in place of any before it. Keep it away from this machine."""
    click.echo(plain(client.recovery_code()))


@account.command()
@click.option("--code", prompt="Recovery code", help="[default: it is asked for]")
@url_option
def recover(code: str, url: str) -> None:
    """Trade a recovery code for a new token, and keep that. The old token and your webhook stop working."""
    with open_client(url, None) as client:
        keep_token(client, client.recover(code))
        name = client.me()["name"]  # Only now that the token is safe: its first use spends the code.
    notice(plain(f"You are {name} again. The code is spent: make another with `eonlog account recovery-code`."))


@click.command()
@click.argument("player", metavar="PLAYER_ID")
@click.argument("text")
@click.option("--match", help="The match in which it happened.")
@as_player
def report(client: Client, player: str, text: str, match: str | None) -> None:
    """Report a player to the operators."""
    notice(plain(f"The operators have your report, {client.report(player, text, match=match)['id']}."))
