"""`eonlog account` and `eonlog report`."""

from pathlib import Path

import click

from eonlog.cli.columns import in_columns
from eonlog.cli.remote import as_player, open_client, url_option
from eonlog.cli.saving import output_option, write_or_print
from eonlog.cli.terminal.identity import is_kept, keep_signing_key, keep_token, kept_signing_key
from eonlog.client import Client
from eonlog.output import json_text, notice, plain


@click.group()
def account() -> None:
    """Sign up, use several devices, and get back into an account whose token is lost."""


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


@account.command()
@as_player
def key(client: Client) -> None:
    """Print your token and signing key, to sign in on another device. Whoever has them can play and sign as you."""
    click.echo(f"{client.token}.{kept_signing_key(client)}")


@account.command("sign-in")
@click.option(
    "--key", prompt="Your key", hide_input=True, help="From `eonlog account key`.  [default: it is asked for]"
)
@url_option
def sign_in(key: str, url: str) -> None:
    """Sign in with the key from another device. This one gets a token of its own, and keeps the signing key."""
    key = key.strip()
    with open_client(url, key) as client:
        me = client.me()
        if not is_kept(client, me):
            keep_token(client, me | {"token": client.add_token()})
        if signing_key := key.partition(".")[2]:
            keep_signing_key(client, signing_key)
    notice(plain(f"You are {me['name']} here too."))


@account.command()
@as_player
def devices(client: Client) -> None:
    """List your devices: each token's id, its last use, and what used it."""
    rows = [
        (each["id"], each["last_used_at"] or "-", each["device"] or "-", "this one" if each["current"] else "")
        for each in client.tokens()
    ]
    click.echo("\n".join(in_columns(rows)))


@account.command("end-device")
@click.argument("token_id", metavar="ID")
@as_player
def end_device(client: Client, token_id: str) -> None:
    """End one device's token, by its id in `eonlog account devices`."""
    client.end_token(token_id)
    notice("That device is signed out.")


@account.command("recovery-code")
@as_player
def recovery_code(client: Client) -> None:
    """Print a new recovery code, in place of any before it. Keep it away from this machine."""
    click.echo(plain(client.recovery_code()))


@account.command()
@click.option("--code", prompt="Recovery code", help="The recovery code.  [default: it is asked for]")
@url_option
def recover(code: str, url: str) -> None:
    """Trade a recovery code for a new token, and keep that. All other tokens and your webhook stop working."""
    with open_client(url, None) as client:
        keep_token(client, client.recover(code))
        name = client.me()["name"]  # Only now that the token is safe: its first use spends the code.
    notice(plain(f"You are {name} again. The code is spent: make another with `eonlog account recovery-code`."))


@account.command()
@output_option
@as_player
def export(client: Client, output: Path | None) -> None:
    """Download all that the service holds on you, as JSON."""
    write_or_print(output, json_text(client.export_me(), indent=True) + b"\n")


@click.command()
@click.argument("player", metavar="PLAYER_ID")
@click.argument("text")
@click.option("--match", help="The match in which it happened.")
@as_player
def report(client: Client, player: str, text: str, match: str | None) -> None:
    """Report a player to the operators."""
    notice(plain(f"The operators have your report, {client.report(player, text, match=match)['id']}."))
