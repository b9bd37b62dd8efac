"""Connections to Redis, Sentinel and Cluster, and the scripts that run there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha1
from pathlib import Path
from typing import Any, TypeAlias

import redis
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError
from redis.retry import Retry
from redis.sentinel import Sentinel, SentinelConnectionPool

from eonlog.events.redis import redis_keys
from eonlog.events.redis.cluster import Address, Cluster
from eonlog.events.redis.replica_counts import MinReplicas
from eonlog.events.redis.replicas import Primary
from eonlog.events.redis.sockets import SentinelSSLConnection, SharingSSLConnection, following_failovers
from eonlog.events.redis.urls import BadRedisUrl as BadRedisUrl
from eonlog.events.redis.urls import RedisUrl, Topology, parse_redis_url
from eonlog.loop import refuse_on_loop

Redis: TypeAlias = Any
"""A redis-py client. Its own annotations cover the async client too, so that every reply would need a cast."""

Word: TypeAlias = str | bytes | int
Command: TypeAlias = Sequence[Word]

TIMEOUT_SECONDS = 3.0
_DISCOVERY_SECONDS = 1.0
_MOST_CONNECTIONS = 128


class _Pool(redis.BlockingConnectionPool):
    def get_connection(self, *args: Any, **options: Any) -> Any:
        refuse_on_loop()
        return super().get_connection(*args, **options)  # type: ignore[no-untyped-call]


class _SentinelPool(SentinelConnectionPool, _Pool):
    """Waits for a free connection, where Sentinel's own pool would refuse."""


def connect(url: str, *, timeout: float | None = TIMEOUT_SECONDS, min_replicas: MinReplicas = 0) -> Redis:
    """A client that never resends by itself: a write that timed out may have landed."""
    parsed = parse_redis_url(url)
    if parsed.topology is Topology.CLUSTER:

        def reach(address: Address, briefly: bool) -> Primary:
            pool = _pool(parsed, _DISCOVERY_SECONDS if briefly else timeout, host=address[0], port=address[1])
            return Primary(pool, min_replicas, in_cluster=True)

        return Cluster(parsed.addresses, reach)
    if parsed.topology is Topology.SENTINEL or min_replicas:
        return Primary(_pool(parsed, timeout), min_replicas)
    return redis.Redis(connection_pool=_pool(parsed, timeout))


def connect_queue(store_url: str, queue_url: str | None, timeout: float | None = None) -> Redis:
    """A client for RQ, whose workers alter the pool that they are given, and set their own timeout."""
    parsed = parse_redis_url(queue_url or store_url)
    if parsed.topology is Topology.CLUSTER:
        raise BadRedisUrl(
            "The workers' queue cannot run on Redis Cluster. Pass --queue-redis with the URL of a single Redis, or "
            "of one behind Sentinel. It needs no persistence."
        )
    client = redis.Redis(connection_pool=_pool(parsed, timeout))
    client.set_response_callback("CLIENT INFO", _client_address)
    return client


def _client_address(said: bytes | str, **_: Any) -> dict[str, str]:
    """The address in a reply to CLIENT INFO, which is all that RQ's workers want of it.

    redis-py's own parser fails on a socket's path with a space or `=`.
    """
    found = re.search(r"\baddr=(.*?) \w+=", said.decode(errors="replace") if isinstance(said, bytes) else said)
    return {"addr": found[1] if found else "unknown"}


def primaries(client: Redis) -> list[Redis]:
    """A client for each server that holds keys, for commands such as INFO, CONFIG GET and SCAN."""
    return client.primaries() if isinstance(client, Cluster) else [client]


def primary_of(client: Redis, key: str) -> Redis:
    return client.primary_of(key) if isinstance(client, Cluster) else client


def confirm_everywhere(client: Redis) -> None:
    """Return once every primary with logs or accounts has answered, and so have the replicas that it needs."""
    if isinstance(client, Cluster) or (isinstance(client, Primary) and not client.is_alone):
        pipeline = client.pipeline(transaction=False)
        for mark in redis_keys.replica_marks(isinstance(client, Cluster)):
            pipeline.execute_command("EXISTS", mark, confirmed=True)
        pipeline.execute()


def _patience(timeout: float | None) -> dict[str, Any]:
    return {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout or TIMEOUT_SECONDS,
        "retry": Retry(NoBackoff(), 0),
    }


def _pool(url: RedisUrl, timeout: float | None, **address: Any) -> redis.ConnectionPool:
    options = {"max_connections": _MOST_CONNECTIONS, "timeout": TIMEOUT_SECONDS, **_patience(timeout)}
    options |= url.options | address
    try:
        pool: redis.ConnectionPool
        if url.topology is Topology.SENTINEL:
            if options.pop("ssl", False):
                options["connection_class"] = SentinelSSLConnection
            pool = _SentinelPool(url.service, _sentinels(url), **options)  # type: ignore[no-untyped-call]
        else:
            pool = _Pool(**following_failovers(options))  # type: ignore[no-untyped-call]
        pool.connection_class(**pool.connection_kwargs)  # It does not connect, but does refuse an unknown option.
    except (TypeError, ValueError, redis.RedisError) as error:
        raise BadRedisUrl(f"The Redis URL has an option that cannot be used: {error}") from None
    return pool


def _sentinels(url: RedisUrl) -> Sentinel:
    options = _patience(_DISCOVERY_SECONDS) | url.sentinel_options
    if options.pop("ssl", False):
        options["connection_class"] = SharingSSLConnection
    pools = [redis.ConnectionPool(host=host, port=port, **options) for host, port in url.addresses]
    sentinels = Sentinel([])  # type: ignore[no-untyped-call]
    sentinels.sentinels = [redis.Redis(connection_pool=pool) for pool in pools]
    return sentinels


_ALL_OR_NOTHING = Path(__file__).with_name("all_or_nothing.lua").read_bytes()


class Script:
    """A Lua script.

    Its source calls `write(...)` in place of `redis.call(...)`, and so makes all of its writes or none.
    """

    def __init__(self, beside: str, name: str, *, rehearsal: bool = False) -> None:
        """Load `NAME.lua` from the folder of the file `beside`.

        A rehearsal fails as the script would, but writes nothing.
        """
        frame = _ALL_OR_NOTHING.replace(b"IS_REHEARSAL", b"true" if rehearsal else b"false")
        self._source = frame.replace(b"THE_SCRIPT", Path(beside).with_name(f"{name}.lua").read_bytes())
        self.sha = sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(self, client: Redis, keys: Sequence[str], args: Sequence[Word]) -> Any:
        try:
            return client.evalsha(self.sha, len(keys), *keys, *args)
        except NoScriptError:
            return client.eval(self._source, len(keys), *keys, *args)

    def for_each(self, client: Redis, calls: Sequence[tuple[Sequence[str], Sequence[Word]]]) -> list[Any]:
        """Run the script with each pair of keys and arguments, in one round trip. It must be safe to run twice."""
        pipeline = client.pipeline(transaction=False)
        for keys, args in calls:
            pipeline.execute_command("EVALSHA", self.sha, len(keys), *keys, *args)
        replies = zip(pipeline.execute(raise_on_error=False), calls, strict=True)
        return [self(client, *call) if isinstance(reply, Exception) else reply for reply, call in replies]


_GUARDED = Script(__file__, "guarded")
_TABLES = frozenset(redis_keys.TABLES.values())
_MOST_CHANGES_KEPT = 100_000


def write_if(client: Redis, key: str, field: Word, expected: Word, commands: Iterable[Command]) -> bool:
    """Run the commands as one, if a hash's field is as expected (empty for none). All their keys share its hash tag."""
    keys: dict[Any, None] = {key: None}
    words: list[Word] = []
    for command in _with_notes(commands):
        words += len(command), *command
        # A script that met an undeclared key while its slot is being moved would stop half done.
        keys |= dict.fromkeys(_keys_of(command))
    return bool(_GUARDED(client, list(keys), [field, expected, *words]))


def write_all(client: Redis, commands: Sequence[Command], *, even_if_full: bool = False) -> None:
    """As `write_if`, with no condition."""
    never = f"{commands[0][1]!s}:never"
    # A full Redis lets a script run whose first write is a deletion.
    write_if(client, never, "", "", [("DEL", never), *commands] if even_if_full else commands)


def note_of_change(key: str, fields: Iterable[Word]) -> Command:
    note = b"\n".join(each if isinstance(each, bytes) else str(each).encode() for each in (key, *fields))
    return "XADD", redis_keys.changes(key), "MAXLEN", "~", _MOST_CHANGES_KEPT, "*", "note", note


def _with_notes(commands: Iterable[Command]) -> Iterator[Command]:
    for command in commands:
        yield command
        if command[1] in _TABLES and command[0] in ("HSET", "HSETNX", "HDEL"):
            yield note_of_change(str(command[1]), command[2:] if command[0] == "HDEL" else command[2::2])


def _keys_of(command: Command) -> Sequence[Word]:
    if command[0] == "PUBLISH":
        return ()
    return command[1:] if command[0] in ("DEL", "UNLINK", "RENAME") else command[1:2]
