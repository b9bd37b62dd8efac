"""What a Redis user must be allowed. Redis is asked about each command, and runs none of them."""

from collections.abc import Sequence

from redis.exceptions import NoPermissionError, ResponseError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, Script, primaries

_REFUSED = Script(__file__, "refused")

# With as many words as each command needs. K is a key, and C a channel.
_OF_BOTH = (
    "PING", "EXISTS K", "DEL K", "EXPIRE K 1", "GET K", "SET K v", "HGET K f", "HGETALL K", "HMGET K f", "HSET K f v",
    "HDEL K f", "HINCRBY K f 1", "ZADD K 0 m", "ZREM K m", "ZRANGE K 0 0", "ZRANGEBYSCORE K 0 0", "ZCARD K",
    "ZREMRANGEBYSCORE K 0 0", "XADD K * f v",
)  # fmt: skip
_OF_THE_STORE = (
    *_OF_BOTH, "SUBSCRIBE C", "PUBLISH C m", "TIME", "EVALSHA s 0", "TYPE K", "UNLINK K", "RENAME K K", "PERSIST K",
    "PEXPIRE K 1", "HEXISTS K f", "HLEN K", "HSCAN K 0", "HSETNX K f v", "ZCOUNT K 0 0", "ZREVRANGEBYLEX K + -",
    "ZREMRANGEBYRANK K 0 0", "ZSCORE K m", "ZINCRBY K 1 m", "XLEN K", "XRANGE K - +", "XREVRANGE K + -",
    "XTRIM K MINID 0", "XDEL K 0", "XINFO STREAM K", "SADD K m", "SMEMBERS K", "RPUSH K v", "LLEN K", "LRANGE K 0 0",
    "ZRANGEBYLEX K - +", "SREM K m", "SCARD K", "SRANDMEMBER K", "TTL K", "PEXPIREAT K 1", "PEXPIRETIME K", "SCAN 0",
    "HKEYS K", "HVALS K", "LPUSH K v", "LSET K 0 v", "LTRIM K 0 0",
)  # fmt: skip
_OF_THE_QUEUE = (*_OF_BOTH, "MULTI", "EXEC", "RPUSH K v", "LLEN K", "LREM K 1 v", "BLMOVE K K LEFT RIGHT 1", "SADD K m")

_STORE_KEYS = (
    *(redis_keys.heads(partition) for partition in redis_keys.ALL_PARTITIONS),
    *(space.key("any") for space in (redis_keys.ACCOUNTS, redis_keys.PACKS, redis_keys.LEDGER, redis_keys.IMPORTS)),
    redis_keys.INSTALLATION,
    redis_keys.WORKERS,
)
_STORE_CHANNELS = (redis_keys.APPENDS_CHANNEL, redis_keys.ACCOUNTS_CHANNEL, redis_keys.wake_channel("any"))


def refused_in_store(redis: Redis, waits_for_replicas: bool) -> list[str]:
    """The commands that the store needs and this user may not run, each with its key or channel."""
    commands = (*_OF_THE_STORE, *(["WAIT 0 0"] if waits_for_replicas else []))
    try:
        return _refused(redis, commands, _STORE_KEYS, _STORE_CHANNELS)
    except NoPermissionError:
        return ["EVAL", "EVALSHA"]


def refused_in_queue(redis: Redis) -> list[str]:
    try:
        return _refused(redis, _OF_THE_QUEUE, ("rq:queue:any", "rq:job:any", "rq:worker:any"), ())
    except ResponseError:  # A queue needs neither scripts nor Redis 7, and without them the server cannot be asked.
        return []


def _refused(redis: Redis, commands: Sequence[str], keys: Sequence[str], channels: Sequence[str]) -> list[str]:
    asked = [
        " ".join({"K": place, "C": place}.get(word, word) for word in words)
        for words in map(str.split, commands)
        for place in (channels if "C" in words else keys if words[0] in ("HGET", "HSET") else keys[:1])
    ]
    refused = (command.decode() for server in primaries(redis) for command in _REFUSED(server, [], asked))
    return [" ".join(command.split()[:2]) for command in dict.fromkeys(refused)]
