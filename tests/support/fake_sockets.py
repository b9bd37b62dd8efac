"""Makes fakeredis, which has no sockets and a pool of its own, behave on the event loop as a real client does."""

import asyncio
import time

import redis

from eonlog.events.redis import sockets
from eonlog.loop import refuse_on_loop

_read_reply, _get_connection = sockets.read_reply, redis.ConnectionPool.get_connection


async def read_reply(connection, seconds, **options):
    if not type(connection).__module__.startswith("fakeredis"):
        return await _read_reply(connection, seconds, **options)
    give_up_at = time.monotonic() + seconds
    while not connection.can_read():
        if time.monotonic() >= give_up_at:
            raise redis.TimeoutError
        await asyncio.sleep(0.005)
    return connection.read_response(**options)


def get_connection(pool, *args, **options):
    refuse_on_loop()
    return _get_connection(pool, *args, **options)


def install():
    sockets.read_reply, redis.ConnectionPool.get_connection = read_reply, get_connection
