"""What the Redis servers behind a client say of themselves."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from redis.exceptions import ResponseError

from eonlog.events.redis.connection import Redis, primaries


@dataclass(frozen=True)
class ServerReport:
    name: str
    facts: dict[str, Any]
    """Without those that the server will not tell: hosted ones often refuse CONFIG, and an ACL may refuse INFO."""


def server_reports(redis: Redis, section: str = "default", *settings: str) -> list[ServerReport]:
    """A section of INFO and the named settings, from the one server or from each primary of a cluster."""
    return [ServerReport(_name(server), _facts(server, section, settings)) for server in primaries(redis)]


def _name(server: Redis) -> str:
    address = server.connection_pool.connection_kwargs
    return f"{address['host']}:{address.get('port', 6379)}" if "host" in address else "primary"


def _facts(server: Redis, section: str, settings: tuple[str, ...]) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    with suppress(ResponseError):
        facts |= server.info(section)
    for name in settings:
        with suppress(ResponseError):
            facts |= server.config_get(name)
    return facts
