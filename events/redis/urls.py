"""Parses the kinds of Redis URL. No error quotes the URL, since it may hold a password."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any
from urllib.parse import unquote, urlsplit

_FORMS = "redis://, rediss://, unix://, redis+sentinel://HOST:PORT,.../NAME or redis+cluster://HOST:PORT,..."
_ESCAPES = "In a password, write / ? # & as %2F %3F %23 %26."


class BadRedisUrl(ValueError):
    pass


class Topology(StrEnum):
    SINGLE = "single"
    SENTINEL = "sentinel"
    CLUSTER = "cluster"


@dataclass(frozen=True)
class RedisUrl:
    topology: Topology
    options: dict[str, Any] = field(repr=False)
    """For each connection to a server that holds keys."""
    addresses: list[tuple[str, int]] = field(default_factory=list)
    """The sentinels, or some of the cluster's nodes."""
    service: str = ""
    sentinel_options: dict[str, Any] = field(default_factory=dict, repr=False)


def parse_redis_url(url: str) -> RedisUrl:
    url = url.strip()
    scheme, separator, rest = url.partition("://")
    transport, _, kind = scheme.partition("+")
    if separator and scheme in ("redis", "rediss", "unix"):
        return RedisUrl(Topology.SINGLE, _options(url))
    if not separator or transport not in ("redis", "rediss") or kind not in (Topology.SENTINEL, Topology.CLUSTER):
        raise BadRedisUrl(f"A Redis URL has one of the forms {_FORMS}")
    location, _, query = rest.partition("?")
    authority, _, path = location.partition("/")
    if "@" in path or "#" in location:
        raise BadRedisUrl(f"The Redis URL cannot be read. {_ESCAPES}")
    credentials, _, hosts = authority.rpartition("@")
    service, _, database = path.partition("/") if kind == Topology.SENTINEL else ("", "", path)
    options = _options(f"{transport}://{credentials}@/{database}?{query}")
    if kind == Topology.CLUSTER:
        if database not in ("", "0") or options.get("db"):
            raise BadRedisUrl("A cluster has only database 0. End its URL after the last HOST:PORT.")
        return RedisUrl(Topology.CLUSTER, options, _addresses(hosts, 6379))
    if not service:
        raise BadRedisUrl("A Sentinel URL ends with the primary's name: redis+sentinel://HOST:PORT,.../NAME")
    if options.pop("connection_class", None):
        options["ssl"] = True
    sentinel_options = {name: value for name, value in options.items() if name.startswith("ssl")}
    sentinel_options |= {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    return RedisUrl(Topology.SENTINEL, options, _addresses(hosts, 26379), unquote(service), sentinel_options)


def _options(url: str) -> dict[str, Any]:
    """A URL's options, read strictly: redis-py skips what it cannot read, and so could reach the wrong database."""
    from redis.connection import parse_url  # Here, so that settings with no URL load no redis-py.

    location, _, query = url.partition("?")
    named = [option.partition("=") for option in query.split("&") if option]
    try:
        parts = urlsplit(location)
        # A + stands for a space only in a form.
        options = dict(parse_url(f"{location}?{query.replace('+', '%2B')}"))  # type: ignore[no-untyped-call]
        if "#" in url or parts.port == 0 or not all(name.isidentifier() and equals for name, equals, _ in named):
            raise ValueError
    except ValueError:
        raise BadRedisUrl(f"The Redis URL has a port or an option that cannot be read. {_ESCAPES}") from None
    if len({name for name, _, _ in named}) < len(named):
        raise BadRedisUrl("The Redis URL gives an option twice.")
    if parts.scheme == "unix":
        if parts.hostname not in (None, "localhost") or not parts.path:
            raise BadRedisUrl(f"A socket's URL has three slashes and a whole path, as unix:///run/r.sock. {_ESCAPES}")
    elif not (database := re.fullmatch(r"/*([0-9]*)/*", parts.path)):
        raise BadRedisUrl(f"The Redis URL's database must be a number, as in redis://HOST:6379/0. {_ESCAPES}")
    elif database[1] and int(database[1]) != options["db"]:
        raise BadRedisUrl("The Redis URL names two databases: one in its path, and another as `db`.")
    return options


def _addresses(hosts: str, default_port: int) -> list[tuple[str, int]]:
    try:
        parts = [urlsplit(f"//{host}") for host in hosts.split(",")]
        if all(part.hostname for part in parts):
            return [(str(part.hostname), part.port or default_port) for part in parts]
    except ValueError:
        pass
    raise BadRedisUrl("The Redis URL must name its servers as HOST:PORT, with commas between them.")
