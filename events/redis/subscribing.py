"""A subscription on the event loop. What is published while it reconnects is lost."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from redis.exceptions import RedisError, TimeoutError

from eonlog import tracing
from eonlog.events.redis import sockets
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import TRACES_CHANNEL
from eonlog.loop import in_thread

_SILENCE_SECONDS = 2.0
_PAUSE_SECONDS = 0.2


async def listen(
    redis: Redis,
    channels: Sequence[str],
    hear: Callable[[bytes, bytes], object],
    subscribed: Callable[[], None] = lambda: None,
) -> NoReturn:
    """Call `hear` with each message's channel and data. `subscribed` is called after each (re)subscription."""
    if tracing.tracer:  # On the same connection, which keeps a trace's message ahead of its wake-up.
        channels, hear = [*channels, TRACES_CHANNEL], partial(_hear_traces_too, tracing.tracer.hear, hear)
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


def _hear_traces_too(
    hear_trace: Callable[[bytes], object], hear: Callable[[bytes, bytes], object], channel: bytes, data: bytes
) -> object:
    return hear_trace(data) if channel == TRACES_CHANNEL.encode() else hear(channel, data)


def _subscribe(redis: Redis, channels: Sequence[str]) -> Any:
    subscription = redis.pubsub(push_handler_func=list)  # redis-py's own handler only logs each message.
    subscription.subscribe(*channels)
    return subscription
