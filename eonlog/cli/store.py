"""How commands reach the store."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

from redis.exceptions import RedisError

from eonlog.events.redis.connection import BadRedisUrl
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.places import Unavailable
from eonlog.logs import without_secrets
from eonlog.output import Unusable, explained, progress
from eonlog.runtime.private_redis import PrivateRedis
from eonlog.service.admin.migrations import WrongStoreVersion
from eonlog.service.wiring import Service
from eonlog.settings import Settings, SettingsError


@contextmanager
def reach_redis(settings: Settings) -> Iterator[tuple[Settings, PrivateRedis | None]]:
    """Settings that name a Redis: the private one, started if need be, unless they named one already."""
    if settings.min_replicas not in ("auto", 0) and not settings.redis:
        raise Unusable("The private Redis has no replicas. Leave out --min-replicas, or pass --redis.")
    try:
        with ExitStack() as stack:
            private = None if settings.redis else stack.enter_context(PrivateRedis(settings.data_folder))
            yield replace(settings, redis=private.url, min_replicas=0) if private else settings, private
    except (Unavailable, BadRedisUrl, KeyringError, SettingsError, WrongStoreVersion) as error:
        raise Unusable(without_secrets(str(error))) from None
    except RedisError as error:
        raise Unusable(without_secrets(f"Redis cannot be used: {error}")) from None


def reach_existing_redis(settings: Settings) -> AbstractContextManager[tuple[Settings, PrivateRedis | None]]:
    """For commands that only look: a mistyped --data makes no folder."""
    if not settings.redis and not settings.data_folder.exists():
        raise Unusable(f"There is no data folder at {settings.data_folder}. Pass the --data or --redis of `serve`.")
    return reach_redis(settings)


@contextmanager
def open_service(settings: Settings, *, even_if_retired: bool = False) -> Iterator[Service]:
    with reach_redis(settings) as (reachable, _):
        yield service_for(reachable, even_if_retired=even_if_retired)


def open_existing(settings: Settings, *, even_if_retired: bool = False) -> AbstractContextManager[Service]:
    """For commands that, given a mistyped --data, would otherwise report a fine job done on nothing."""
    if not settings.keyring_path.exists():
        raise Unusable(f"There is no keyring at {settings.keyring_path}. Pass the service's --data or --keyring.")
    return open_service(settings, even_if_retired=even_if_retired)


def service_for(reachable: Settings, *, even_if_retired: bool = False) -> Service:
    with explained(f"The keyring {reachable.keyring_path} cannot be used"):
        return Service.open(reachable, even_if_retired=even_if_retired, progress=progress)
