"""`eonlog token`."""

import click

from eonlog.cli.options import store_options
from eonlog.cli.store import open_service
from eonlog.output import Unusable, json_option, notice, plain, print_json
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Role
from eonlog.settings import Settings


@click.group()
def token() -> None:
    """Make, list and revoke the tokens of operators, auditors and trusted backends."""


@token.command()
@click.option("--role", type=click.Choice([Role.OPERATOR.value, Role.AUDITOR.value]), help="The holder's role.")
@click.option("--for", "purpose", type=click.Choice([Role.SIGN_IN.value]), help="For a backend that signs people in.")
@click.option("--name", help="Whose it is.  [default: the role]")
@store_options
def create(settings: Settings, role: str | None, purpose: str | None, name: str | None) -> None:
    """Print a new token. It cannot be shown again."""
    if bool(role) == bool(purpose):
        raise click.UsageError("Give either --role or --for.")
    kind = Role(role or purpose or "")
    with open_service(settings) as service:
        account, secret = service.accounts.create(kind, plain(name or kind))
    notice(f"Made the {role or 'sign-in token'} {account.id}.")
    click.echo(secret)


@token.command("list")
@json_option
@store_options
def list_tokens(settings: Settings, as_json: bool) -> None:
    """List who holds a token."""
    with open_service(settings) as service:
        accounts = sorted(service.accounts.staff(), key=lambda account: account.created_at)
    rows = [{"id": a.id, "role": a.role, "created_at": timestamp(a.created_at), "name": a.name} for a in accounts]
    if as_json:
        print_json({"items": rows})
        return
    for row in rows:
        click.echo(plain("{id}  {role:<8}  {created_at}  {name}".format(**row)))


@token.command()
@click.argument("holder", metavar="ID|TOKEN")
@store_options
def revoke(settings: Settings, holder: str) -> None:
    """Revoke a token, by the id that `list` shows or by the token itself."""
    with open_service(settings) as service:
        service.acts.catch_up()
        account = service.accounts.get(plain(holder)) or service.accounts.authenticate(holder)
        if account is None or account.role is Role.PLAYER:
            raise Unusable("No operator, auditor or backend has that id or token. `eonlog token list` shows them.")
        service.accounts.revoke(account.id)
    notice(f"Revoked the token of {account.id}.")
