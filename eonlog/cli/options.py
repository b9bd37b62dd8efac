"""The options that name the store."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from eonlog.output import Unusable
from eonlog.settings import Settings, SettingsError

_STORE_OPTIONS = [
    click.option(
        "--data",
        metavar="DIR",
        help="The folder for the private Redis, the keyring and the archive.  [default: ~/.local/share/eonlog]",
    ),
    click.option(
        "--redis",
        metavar="URL",
        help="Use this Redis: redis://, rediss://, unix://, redis+sentinel://HOST:PORT,.../NAME or "
        "redis+cluster://HOST:PORT,...  [default: a private one in the data folder]",
    ),
    click.option(
        "--keyring",
        metavar="FILE",
        help="The file of signing keys, made on first start. No backup holds it.  [default: keyring.json in the "
        "data folder]",
    ),
    click.option(
        "--archive",
        metavar="DIR|URL",
        help="Where old matches go. Every process must reach the same place.  [default: archive in the data folder]",
    ),
    click.option(
        "--min-replicas",
        metavar="auto|N",
        help="How many replicas must have a write before anyone sees it.  [default: auto]",
    ),
]

queue_option = click.option(
    "--queue-redis",
    metavar="URL",
    help="A Redis for the workers' queues. Redis Cluster needs one.  [default: the same Redis]",
)
data_loss_option = click.option(
    "--allow-data-loss", is_flag=True, help="Accept a Redis that does not sync each write to disk."
)
archive_after_option = click.option(
    "--archive-after",
    type=int,
    metavar="SECONDS",
    help="How long a finished match stays in Redis before it is archived.  [default: 7 days]",
)
backup_to_option = click.option(
    "--backup-to", metavar="DIR|URL", help="Where the workers keep a backup up to date. Give every worker the same."
)
backup_days_option = click.option(
    "--backup-days",
    type=float,
    help="How many days back the backup can be restored.  [default: what the backup remembers, or 14]",
)


def provider_options(command: Callable[..., None]) -> Callable[..., None]:
    issuer = click.option("--oidc-issuer", metavar="URL", help="An OpenID Connect provider, through which to sign in.")
    client = click.option("--oidc-client", metavar="ID", help="This service's client id at that provider.")
    return issuer(client(command))


def store_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that name the store. These, and any other named like a setting, arrive as `settings`."""

    @wraps(command)
    def with_settings(**given: Any) -> None:
        chosen = {each.name: given.pop(each.name, None) for each in fields(Settings)}
        try:
            settings = Settings.from_environment(**{k: v for k, v in chosen.items() if v is not None})
            command(settings=settings, **given)
        except SettingsError as error:
            raise Unusable(str(error)) from None

    decorated: Callable[..., None] = with_settings
    for option in reversed(_STORE_OPTIONS):
        decorated = option(decorated)
    return decorated
