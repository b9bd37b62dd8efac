"""`eonlog key`."""

import click

from eonlog.cli.options import store_options
from eonlog.cli.store import open_existing
from eonlog.events.signing.rotation import rotate_key
from eonlog.output import json_option, print_json
from eonlog.settings import Settings


@click.group()
def key() -> None:
    """Look after the key that signs events and checkpoints."""


@key.command()
@json_option
@store_options
def rotate(settings: Settings, as_json: bool) -> None:
    """Sign with a new key from now on. The old key endorses it, and old events still verify.

    The service may keep running: every process that shares the keyring follows within a second.
    """
    with open_existing(settings) as service:
        entry = rotate_key(service.redis, service.keyring, service.operators_log)
    if as_json:
        print_json(entry)
        return
    click.echo(f"The key {entry['id']} now signs, endorsed by {entry['endorsement']['key']}.")
    click.echo(f"Public key: {entry['public_key']}")
    click.echo(f"Back up {settings.keyring_path} again: older copies no longer start the service.")
