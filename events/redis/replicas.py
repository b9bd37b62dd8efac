"""`--min-replicas`: a client that holds back a reply until replicas have what it wrote, or the history that it read.

The wait is on the connection that gave the reply. On any other, a failover could fall between the two, and the new
primary's replicas would vouch for an event that they never had.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import redis
from redis.exceptions import AskError, DataError, RedisError, ResponseError
from redis.utils import str_if_bytes

from eonlog.events.redis import redis_keys
from eonlog.events.redis.replica_counts import FORGET, MinReplicas, ReplicaCount

WAIT_MS = 2000
"""Less than the socket's timeout."""
_COUNT_EVERY_SECONDS = 0.4
"""The API's pulse and the workers' dispatchers call Redis often enough to count the replicas, so no action has to."""
_COUNT_LASTS_SECONDS = 1.0

# WAIT counts only its own connection's writes, so this probe makes one. It is allowed when Redis is full, so that reads
# still work. It leaves no key, since a key made on both nodes while a slot moves would stop the move.
_PROBE = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], '') return redis.call('DEL', KEYS[1])"
_MARK = "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], '')"
_SCRIPTS = frozenset({"EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO"})
_KEYLESS = frozenset(
    {"CLIENT", "CLUSTER", "COMMAND", "CONFIG", "DBSIZE", "ECHO", "INFO", "PING", "PUBLISH", "ROLE", "SCRIPT", "TIME"}
)
_COUNTS = frozenset({"HLEN", "XLEN"})
# Any other command with a key is taken for a write.
_READS = _COUNTS | {
    "EVAL_RO", "EVALSHA_RO", "EXISTS", "GET", "HEXISTS", "HGET", "HGETALL", "HKEYS", "HMGET", "HSCAN", "HSTRLEN",
    "HVALS", "LINDEX", "LLEN", "LRANGE", "MGET", "PTTL", "SCARD", "SISMEMBER", "SMEMBERS", "SMISMEMBER", "SSCAN", "TTL",
    "TYPE", "XRANGE", "XREVRANGE", "ZCARD", "ZCOUNT", "ZLEXCOUNT", "ZMSCORE", "ZRANGE", "ZRANGEBYLEX", "ZRANGEBYSCORE",
    "ZRANK", "ZREVRANGE", "ZREVRANGEBYLEX", "ZREVRANGEBYSCORE", "ZREVRANK", "ZSCAN", "ZSCORE", "XINFO STREAM",
}  # fmt: skip


class NotReplicated(RedisError):
    """The primary has a write, and too few replicas do. The write may yet be kept, or be lost."""

    def __init__(self, cause: str = "", advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.advice = advice


class Call(NamedTuple):
    words: tuple[Any, ...]
    options: dict[str, Any]
    """redis-py's options, and ours: `confirmed=True` always waits for replicas, and `unconfirmed=True` never."""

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
        name, key = str_if_bytes(self.words[0]), self.key or ""
        if self.options.get("confirmed"):
            return True
        if self.options.get("unconfirmed") or not key.startswith("eonlog:"):
            return False
        if name in _READS:  # Reads of accounts do not wait, so that an operator can sign in while a replica is away.
            return name not in _COUNTS and redis_keys.holds_history(key)
        return not redis_keys.is_harmless_to_lose(key)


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
    def __init__(self, pool: redis.ConnectionPool, min_replicas: MinReplicas, in_cluster: bool = False) -> None:
        super().__init__(connection_pool=pool)
        self._is_auto = min_replicas == "auto"
        self._marks = redis_keys.replica_marks(in_cluster)
        self._counted = (0, float("-inf")) if min_replicas == "auto" else (min_replicas, float("inf"))
        """How many replicas are needed, and as of when."""

    @property
    def is_alone(self) -> bool:
        """Whether this primary is known to need no replica. This asks Redis nothing."""
        needed, counted_at = self._counted
        return not needed and time.monotonic() - counted_at < _COUNT_LASTS_SECONDS

    def execute_batch(self, calls: Sequence[Call], asking: bool = False) -> list[Any]:
        """A reply for each call.

        `asking` sends ASKING before each, for a cluster's node that is taking over their slot.
        """
        connection: Any = self.connection_pool.get_connection()
        try:
            replies = self._send(connection, calls, asking)
            self.hold_back(connection, calls, replies, asking)
        except BaseException:
            connection.disconnect()  # It may have replies unread, or lead to a server that is no longer the primary.
            raise
        finally:
            self.connection_pool.release(connection)
        return replies

    def hold_back(self, connection: Any, calls: Sequence[Call], replies: Sequence[Any], asking: bool = False) -> None:
        """Return once the replicas have what this connection has just written or read, or raise `NotReplicated`."""
        needed, counted_at = self._counted
        if time.monotonic() - counted_at > _COUNT_EVERY_SECONDS:
            needed = self._count(connection)
        if not needed:
            return
        for call, reply in zip(calls, replies, strict=True):
            found_nothing = reply == [] and str_if_bytes(call.words[0]) in _READS
            if not found_nothing and not isinstance(reply, ResponseError) and call.needs_replicas:
                self._wait(connection, call.key or "", needed, asking)
                return

    def _count(self, connection: Any) -> int:
        asked_at = time.monotonic()
        questions = [Call(("INFO", "replication"), {}), *(Call(("EXISTS", mark), {}) for mark in self._marks)]
        info, *marked = self._send(connection, questions, False)  # A cluster's node refuses the marks of the others.
        count = (
            self._count_without_info(connection) if isinstance(info, ResponseError) else ReplicaCount.from_info(info)
        )
        if count.online and (missing := [mark for mark, found in zip(self._marks, marked, strict=True) if found == 0]):
            self._send(connection, [Call(("EVAL", _MARK, 1, mark), {}) for mark in missing], False)
        # A server that has just become a replica, or that cannot say, must not pass for one that never had any.
        is_in_doubt = any(isinstance(each, ResponseError) and not isinstance(each, AskError) for each in marked)
        is_replica = isinstance(info, dict) and info.get("role") == "slave"
        needed = count.needed(has_had_any=1 in marked or is_in_doubt or is_replica)
        # A loading replica may be online at any moment, so count again next time.
        self._counted = needed, float("-inf") if count.loading else asked_at
        return needed

    def _count_without_info(self, connection: Any) -> ReplicaCount:
        """Some hosted servers refuse INFO. Asked for more replicas than there are, WAIT says how many answered."""
        (answered,) = self._send(connection, [Call(("WAIT", 100, 20), {})], False)
        return ReplicaCount(0 if isinstance(answered, ResponseError) else answered)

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

    def _wait(self, connection: Any, key: str, needed: int, asking: bool) -> None:
        probe = Call(("EVAL", _PROBE, 1, redis_keys.replication_probe(key)), {})
        probed, count = self._send(connection, [probe, Call(("WAIT", needed, WAIT_MS), {})], asking)
        for reply in (probed, count):
            if isinstance(reply, ResponseError):
                raise NotReplicated(f"The replicas cannot be asked: {reply}")
        if count < needed and self._is_auto:
            needed = self._count(connection)  # A replica may have left meanwhile.
        if count < needed:
            cause = f"{count} of the {needed} replicas that --min-replicas asks for answered."
            raise NotReplicated(cause, FORGET if self._is_auto else "")


@dataclass(frozen=True)
class Replicas:
    redis: Any
    wanted: MinReplicas

    def confirm(self, key: str) -> None:
        """Return once replicas have all that this key's primary has, or raise `NotReplicated`."""
        if self.wanted:
            self.redis.execute_command("EXISTS", key, confirmed=True)


def _checked(reply: Any) -> Any:
    if isinstance(reply, ResponseError):
        raise reply
    return reply
