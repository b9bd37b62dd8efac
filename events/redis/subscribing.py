"""A subscription on the event loop. What is published while it reconnects is lost."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from redis.exceptions import RedisError, TimeoutError

from eonlog.events.redis import sockets
from eonlog.events.redis.connection import Redis
from eonlog.loop import in_thread

_SILENCE_SECONDS = 2.0
_PAUSE_SECONDS = 0.2


async def listen(
    redis: Redis,
    channels: Sequence[str],
    hear: Callable[[bytes, bytes], object],
    subscribed: Callable[[], None] = lambda: None,
) -> NoReturn:
    """`hear` is given each message's channel and data. `subscribed` is called whenever it has begun anew."""
    while True:
        with suppress(RedisError, OSError), await in_thread(_subscribe, redis, channels) as subscription:
            connection = subscription.connection
            while True:
                try:
                    message = await sockets.read_reply(connection, _SILENCE_SECONDS, push_request=True)
                except TimeoutError:  # A server that answers no ping either is gone.
                    connection.send_command("PING")
                    message = await sockets.read_reply(connection, 2 * _SILENCE_SECONDS, push_request=True)
                if message[0] == b"message":
                    hear(*message[1:])
                elif message[0] == b"subscribe":
                    subscribed()
        await asyncio.sleep(_PAUSE_SECONDS)


def _subscribe(redis: Redis, channels: Sequence[str]) -> Any:
    subscription = redis.pubsub(push_handler_func=list)  # redis-py's own handler only logs each message.
    subscription.subscribe(*channels)
    return subscription
