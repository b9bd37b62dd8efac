"""Turns release 1.1's list of void matches into rulings. Their reasons and times come from the operators' log."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, write_all
from eonlog.projections.rulings import MATCH_VOIDED, Rulings

OLD_VOIDS = redis_keys.TABLES["ledger-voided"]
_AT_ONCE = 500


def turn_voids_into_rulings(redis: Redis) -> Iterator[None]:
    rulings, start = Rulings(redis), "-"
    while entries := redis.xrange(redis_keys.log(redis_keys.OPERATORS_LOG), start, count=_AT_ONCE):
        for _, words in entries:
            with suppress(ValueError, LookupError, TypeError):  # The check of that log reports a damaged entry.
                if (entry := orjson.loads(words[b"event"]))["type"] == MATCH_VOIDED:
                    rulings.keep(entry)
        start = f"({entries[-1][0].decode()}"
        yield
    if voided := redis.hkeys(OLD_VOIDS):
        write_all(redis, [("HDEL", OLD_VOIDS, match_id) for match_id in voided])
