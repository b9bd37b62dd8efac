"""`--min-replicas`: a client that holds back whatever it wrote or read of the truths until replicas have it.

The wait is on the connection that gave the reply. On any other, a failover could fall between the two, and the new
primary's replicas would vouch for an event that they never had.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import redis
from redis.exceptions import DataError, RedisError, ResponseError
from redis.utils import str_if_bytes

from eonlog.events.redis import redis_keys

WAIT_MS = 2000
"""Less than the socket's timeout."""

# WAIT counts only its own connection's writes, so one comes first. It is let through when Redis is full, for reads.
# It leaves no key: one made on both nodes while a slot moves would stop the move.
_PROBE = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], '') return redis.call('DEL', KEYS[1])"
_SCRIPTS = frozenset({"EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO"})
_KEYLESS = frozenset(
    {"CLIENT", "CLUSTER", "COMMAND", "CONFIG", "DBSIZE", "ECHO", "INFO", "PING", "PUBLISH", "ROLE", "SCRIPT", "TIME"}
)
_COUNTS = frozenset({"HLEN", "XLEN"})


class NotReplicated(RedisError):
    """The primary has it, and too few replicas do. It may yet be kept, or be lost."""


class Call(NamedTuple):
    words: tuple[Any, ...]
    options: dict[str, Any]
    """As redis-py has them. `confirmed=True` asks for replicas, whatever the key, and `unconfirmed=True` never."""

    @property
    def key(self) -> str | None:
        name = str_if_bytes(self.words[0])
        at = 3 if name in _SCRIPTS else 1
        if at >= len(self.words) or name.partition(" ")[0] in _KEYLESS or (at == 3 and not int(self.words[2])):
            return None
        key = self.words[at]
        return key.decode() if isinstance(key, bytes) else str(key)

    @property
    def needs_replicas(self) -> bool:
        name, key = self.words[0], self.key or ""
        if self.options.get("confirmed"):
            return True
        if self.options.get("unconfirmed"):
            return False
        if redis_keys.ACCOUNTS.holds(key):  # Only changes, so that an operator can sign in while a replica is away.
            return name in _SCRIPTS
        return name not in _COUNTS and redis_keys.holds_history(key)


class Batch(redis.Redis):
    """A pipeline, which is not a transaction."""

    def __init__(self, execute_batch: Callable[[Sequence[Call]], list[Any]]) -> None:
        self._execute_batch = execute_batch
        self._calls: list[Call] = []

    def execute_command(self, *words: Any, **options: Any) -> Self:
        self._calls.append(Call(words, options))
        return self

    def execute(self, raise_on_error: bool = True) -> list[Any]:
        calls, self._calls = self._calls, []
        replies = self._execute_batch(calls) if calls else []
        return [_checked(reply) for reply in replies] if raise_on_error else replies


class BatchingClient(redis.Redis):
    """A client whose commands and pipelines all go through `execute_batch`."""

    def execute_batch(self, calls: Sequence[Call]) -> list[Any]:
        """A reply for each call. A refusal is given in its place, not raised."""
        raise NotImplementedError

    def execute_command(self, *words: Any, **options: Any) -> Any:
        return _checked(self.execute_batch([Call(words, options)])[0])

    def pipeline(self, transaction: bool = True, shard_hint: Any = None) -> Any:
        if transaction:
            raise DataError("Use a script for a transaction, or ask for pipeline(transaction=False).")
        return Batch(self.execute_batch)


class Primary(BatchingClient):
    def __init__(self, pool: redis.ConnectionPool, min_replicas: int) -> None:
        super().__init__(connection_pool=pool)
        self._min_replicas = min_replicas

    def execute_batch(self, calls: Sequence[Call], asking: bool = False) -> list[Any]:
        """`asking` is for a cluster's node that is being given the calls' slot."""
        connection: Any = self.connection_pool.get_connection()
        try:
            replies = self._send(connection, calls, asking)
            if self._min_replicas:
                for call, reply in zip(calls, replies, strict=True):
                    if reply != [] and not isinstance(reply, ResponseError) and call.needs_replicas:
                        self._wait(connection, call.key or "", asking)
                        break
        except BaseException:
            connection.disconnect()  # It may have replies unread, or lead to a server that is no longer the primary.
            raise
        finally:
            self.connection_pool.release(connection)
        return replies

    def _send(self, connection: Any, calls: Sequence[Call], asking: bool) -> list[Any]:
        if asking:
            return self._send(connection, [each for call in calls for each in (Call(("ASKING",), {}), call)], False)[
                1::2
            ]
        connection.send_packed_command(connection.pack_commands([call.words for call in calls]))
        replies = []
        for words, options in calls:
            try:
                replies.append(self.parse_response(connection, words[0], **options))  # type: ignore[no-untyped-call]
            except ResponseError as refusal:
                replies.append(refusal)
        return replies

    def _wait(self, connection: Any, key: str, asking: bool) -> None:
        probe = Call(("EVAL", _PROBE, 1, redis_keys.replication_probe(key)), {})
        probed, count = self._send(connection, [probe, Call(("WAIT", self._min_replicas, WAIT_MS), {})], asking)
        for reply in (probed, count):
            if isinstance(reply, ResponseError):
                raise NotReplicated(f"The replicas cannot be asked: {reply}")
        if count < self._min_replicas:
            raise NotReplicated(f"{count} of the {self._min_replicas} replicas that --min-replicas asks for answered.")


@dataclass(frozen=True)
class Replicas:
    redis: Any
    wanted: int

    def confirm(self, key: str) -> None:
        """Return once replicas have all that this key's primary has, or raise `NotReplicated`."""
        if self.wanted:
            self.redis.execute_command("EXISTS", key, confirmed=True)


def _checked(reply: Any) -> Any:
    if isinstance(reply, ResponseError):
        raise reply
    return reply
