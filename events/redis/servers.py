"""What the Redis servers behind a client say of themselves."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from redis.exceptions import ResponseError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.cluster import Cluster
from eonlog.events.redis.connection import Redis, primaries

SAFETY_SETTINGS = ("maxmemory-policy", "appendonly", "appendfsync", "no-appendfsync-on-rewrite")


@dataclass(frozen=True)
class ServerReport:
    name: str
    facts: dict[str, Any]
    """INFO's fields and the settings. Some may be missing: a host may refuse CONFIG, and an ACL may refuse INFO."""


def server_reports(redis: Redis, section: str = "default", *settings: str) -> list[ServerReport]:
    """A section of INFO and the named settings, from the one server or from each primary of a cluster."""
    return [ServerReport(_name(server), _facts(server, section, settings)) for server in primaries(redis)]


def why_unsynced(facts: Mapping[str, Any]) -> str | None:
    """A message if the server is seen to acknowledge a write before it is on disk, and otherwise None."""
    mend = "`redis-cli config set appendonly yes` and `redis-cli config set appendfsync always`"
    if facts.get("aof_enabled") == 0 or facts.get("appendonly") == "no":
        seen = "appendonly is off"
    elif facts.get("appendfsync", "always") != "always":
        seen = f"appendfsync is {facts['appendfsync']}"
    elif facts.get("no-appendfsync-on-rewrite") == "yes":
        seen, mend = "no-appendfsync-on-rewrite is on", "`redis-cli config set no-appendfsync-on-rewrite no`"
    else:
        return None
    return (
        f"Redis does not sync each write to disk ({seen}), so a crash would lose acknowledged events. Run {mend}, and "
        "put the same into its configuration file. --allow-data-loss (EONLOG_ALLOW_DATA_LOSS) accepts the risk."
    )


def have_had_replicas(redis: Redis) -> list[bool]:
    """Whether each primary has had a replica, in the order of `server_reports`."""
    found = []
    for server in primaries(redis):
        pipeline = server.pipeline(transaction=False)
        for mark in redis_keys.replica_marks(isinstance(redis, Cluster)):
            pipeline.exists(mark)
        found.append(1 in pipeline.execute(raise_on_error=False))  # A cluster's node refuses the marks of the others.
    return found


def forget_replicas(redis: Redis) -> None:
    """Delete the marks that primaries have had replicas. One that still has a replica is soon marked again."""
    for mark in redis_keys.replica_marks(isinstance(redis, Cluster)):
        redis.delete(mark)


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
