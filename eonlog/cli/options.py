"""How commands reach the store."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from functools import wraps
from typing import Any

import click
from redis.exceptions import RedisClusterException, RedisError

from eonlog.cli.output import Unusable
from eonlog.cli.private_redis import PrivateRedis
from eonlog.events.connection import BadRedisUrl
from eonlog.events.keyring import KeyringError
from eonlog.service.core import Service
from eonlog.settings import Settings, SettingsError

_STORE_OPTIONS = [
    click.option("--data", metavar="DIR", help="The data folder.  [default: ~/.local/share/eonlog]"),
    click.option("--redis", metavar="URL", help="Use this Redis, not the private one in the data folder."),
    click.option("--keyring", metavar="FILE", help="[default: keyring.json in the data folder]"),
]


def store_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --data, --redis and --keyring. These, and any other option named like a setting, arrive as `settings`."""

    @wraps(command)
    def with_settings(**given: Any) -> None:
        chosen = {each.name: given.pop(each.name, None) for each in fields(Settings)}
        try:
            settings = replace(Settings.from_environment(), **{k: v for k, v in chosen.items() if v is not None})
        except SettingsError as error:
            raise Unusable(str(error)) from None
        command(settings=settings, **given)

    decorated: Callable[..., None] = with_settings
    for option in reversed(_STORE_OPTIONS):
        decorated = option(decorated)
    return decorated


@contextmanager
def reach_redis(settings: Settings) -> Iterator[tuple[Settings, PrivateRedis | None]]:
    """Settings that name a Redis: the private one, started if need be, unless they named one already."""
    try:
        with ExitStack() as stack:
            private = None if settings.redis else stack.enter_context(PrivateRedis(settings.data_folder))
            yield replace(settings, redis=private.url) if private else settings, private
    except (BadRedisUrl, KeyringError, SettingsError) as error:
        raise Unusable(str(error)) from None
    except (RedisError, RedisClusterException) as error:
        raise Unusable(f"Redis cannot be used: {error}") from None


@contextmanager
def open_service(settings: Settings) -> Iterator[Service]:
    with reach_redis(settings) as (reachable, _):
        yield Service.open(reachable)
