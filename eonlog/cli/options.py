"""How commands reach the store."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import fields, replace
from functools import wraps
from typing import Any

import click
from redis.exceptions import RedisClusterException, RedisError

from eonlog.events.redis.connection import BadRedisUrl
from eonlog.events.signing.keyring import KeyringError
from eonlog.logs import without_secrets
from eonlog.output import Unusable
from eonlog.runtime.private_redis import PrivateRedis
from eonlog.service.wiring import Service
from eonlog.settings import Settings, SettingsError

_STORE_OPTIONS = [
    click.option("--data", metavar="DIR", help="The data folder.  [default: ~/.local/share/eonlog]"),
    click.option("--redis", metavar="URL", help="Use this Redis, not the private one in the data folder."),
    click.option("--keyring", metavar="FILE", help="[default: keyring.json in the data folder]"),
    click.option("--archive", metavar="DIR|URL", help="Where old matches go.  [default: archive in the data folder]"),
    click.option("--min-replicas", type=int, metavar="N", help="Replicas that must have each event.  [default: 0]"),
]

queue_option = click.option("--queue-redis", metavar="URL", help="A Redis for RQ's queues.  [default: the same one]")
archive_after_option = click.option(
    "--archive-after", type=int, metavar="SECONDS", help="From a match's end to its archiving.  [default: 7 days]"
)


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


@contextmanager
def reach_redis(settings: Settings) -> Iterator[tuple[Settings, PrivateRedis | None]]:
    """Settings that name a Redis: the private one, started if need be, unless they named one already."""
    if settings.min_replicas and not settings.redis:
        raise Unusable("The private Redis has no replicas. Leave out --min-replicas, or pass --redis.")
    try:
        with ExitStack() as stack:
            private = None if settings.redis else stack.enter_context(PrivateRedis(settings.data_folder))
            yield replace(settings, redis=private.url) if private else settings, private
    except (BadRedisUrl, KeyringError, SettingsError) as error:
        raise Unusable(str(error)) from None
    except (RedisError, RedisClusterException) as error:
        raise Unusable(without_secrets(f"Redis cannot be used: {error}")) from None


@contextmanager
def open_service(settings: Settings) -> Iterator[Service]:
    with reach_redis(settings) as (reachable, _):
        yield service_for(reachable)


def open_existing(settings: Settings) -> AbstractContextManager[Service]:
    """For commands that, given a mistyped --data, would otherwise report a fine job done on nothing."""
    if not settings.keyring_path.exists():
        raise Unusable(f"There is no keyring at {settings.keyring_path}. Pass the service's --data or --keyring.")
    return open_service(settings)


def service_for(reachable: Settings) -> Service:
    try:
        return Service.open(reachable)
    except OSError as error:
        raise Unusable(f"The keyring {reachable.keyring_path} cannot be used: {error.strerror}.") from None
