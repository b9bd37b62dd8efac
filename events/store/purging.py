"""Has Redis rewrite its append-only file, in which deleted data stays until then."""

import secrets

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import ACCOUNTS

_REQUEST = ACCOUNTS.key("purge")
"""Hash: `asked`, which differs for each request."""


def purge_request() -> Command:
    return "HSET", _REQUEST, "asked", secrets.token_hex(8)


class Purger:
    """Carries out requests to purge, on a Redis of our own.

    A request stands until a rewrite begun after it has succeeded.
    """

    def __init__(self) -> None:
        self._begun: tuple[bytes, str] | None = None
        """The request that is being served, and the `run_id` of the server that is rewriting for it."""
        self.seconds_a_rewrite = 0

    def go_on(self, redis: Redis) -> bool:
        """One step, which does not wait. True while there is more to do."""
        if (asked := redis.hget(_REQUEST, "asked")) is None:
            return False
        info = redis.info()
        if info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]:
            return True
        begun, self._begun = self._begun, None
        self.seconds_a_rewrite = info["aof_last_rewrite_time_sec"]
        if begun is None:
            redis.bgrewriteaof()
            self._begun = asked, info["run_id"]
        elif begun[1] == info["run_id"] and info["aof_last_bgrewrite_status"] == "ok":
            write_if(redis, _REQUEST, "asked", begun[0], [("DEL", _REQUEST)])
        return True
