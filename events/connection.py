"""Connections to Redis, and the scripts that run there."""

from collections.abc import Iterable, Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any, TypeAlias

import redis
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError
from redis.retry import Retry

Redis: TypeAlias = Any
"""A redis-py client. Its own annotations cover the async client too, so that every reply would need a cast."""

Word: TypeAlias = str | bytes | int
Command: TypeAlias = Sequence[Word]

TIMEOUT_SECONDS = 3.0


class BadRedisUrl(ValueError):
    pass


def connect(url: str, *, timeout: float | None = TIMEOUT_SECONDS) -> Redis:
    """A client that never resends by itself: a write that timed out may have landed."""
    try:
        pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=128,
            timeout=TIMEOUT_SECONDS,
            socket_timeout=timeout,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError as error:
        raise BadRedisUrl(f"The Redis URL cannot be used: {error}") from None
    return redis.Redis(connection_pool=pool)


class Script:
    def __init__(self, name: str) -> None:
        self._source = (files("eonlog.events") / "lua" / f"{name}.lua").read_bytes()
        self._sha = sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(self, client: Redis, keys: Sequence[str], args: Sequence[Word]) -> Any:
        try:
            return client.evalsha(self._sha, len(keys), *keys, *args)
        except NoScriptError:
            return client.eval(self._source, len(keys), *keys, *args)


_GUARDED = Script("guarded")


def write_if(client: Redis, key: str, field: Word, expected: Word, commands: Iterable[Command]) -> bool:
    """Run the commands as one, if a hash's field is as expected (empty for none). All their keys share its hash tag."""
    words = [word for command in commands for word in (len(command), *command)]
    return bool(_GUARDED(client, [key], [field, expected, *words]))
