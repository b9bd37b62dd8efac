"""Sends the scripts of concurrent coroutines to Redis together: one round trip, and one fsync, for them all."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any

import hiredis
from redis.exceptions import ConnectionError, NoScriptError, ResponseError
from redis.sentinel import SentinelConnectionPool

from eonlog.events.redis import sockets
from eonlog.events.redis.cluster import Cluster
from eonlog.events.redis.connection import Redis, Script, Word
from eonlog.events.redis.replicas import Call, Primary
from eonlog.loop import try_on_loop

_MOST_BYTES_FROM_THE_LOOP = 32_768
"""A socket's buffer takes this many at once. Sending more might block the event loop until Redis reads."""


class Batcher:
    """Calls that come while a batch is on its way go together in the next, so a lone call waits for nothing."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._loop: asyncio.AbstractEventLoop | None = None
        self._sending: asyncio.Task[None] | None = None

    async def run(self, script: Script, keys: Sequence[str], args: Sequence[Word]) -> Any:
        if not isinstance(self._redis, Cluster):  # In a cluster, one node that hangs would hold up a whole batch.
            if (loop := asyncio.get_running_loop()) is not self._loop:
                self._begin_on(loop)
            self._waiting.append((("EVALSHA", script.sha, len(keys), *keys, *args), reply := loop.create_future()))
            self._sending = self._sending or loop.create_task(self._send_until_none_waits(), context=Context())
            with suppress(NoScriptError):
                return await reply
        return await try_on_loop(script, self._redis, keys, args)

    def _begin_on(self, loop: asyncio.AbstractEventLoop) -> None:
        """Set up for an event loop: at the first call, and after a fork, since a child needs its own connection."""
        self._loop, self._sending = loop, None
        self._waiting: list[tuple[tuple[Word, ...], asyncio.Future[Any]]] = []
        self._connection: Any = None
        # A thread of its own, so that an action never waits behind a long read.
        self._in_thread: Callable[..., Any] = partial(loop.run_in_executor, ThreadPoolExecutor(1, "batches"))

    async def _send_until_none_waits(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                results = await self._send([command for command, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, reply), result in zip(batch, results, strict=True):
                if not reply.cancelled():
                    (reply.set_exception if isinstance(result, Exception) else reply.set_result)(result)
        self._sending = None

    async def _send(self, commands: list[Any]) -> list[Any]:
        """Send a batch and give its replies.

        Sentinel, and any wait for replicas, use a thread; the rest runs on the loop.
        """
        if isinstance(self._redis.connection_pool, SentinelConnectionPool):
            return list(await self._in_thread(self._redis.execute_batch, [Call(each, {}) for each in commands]))
        if not self._is_connected():
            self._connection = await self._in_thread(self._connect)
        connection, packed, replies = self._connection, b"".join(map(hiredis.pack_command, commands)), []
        try:
            if len(packed) > _MOST_BYTES_FROM_THE_LOOP:
                await self._in_thread(connection.send_packed_command, [packed])
            else:
                connection.send_packed_command([packed])
            for _ in commands:
                try:
                    replies.append(await sockets.read_reply(connection, connection.socket_timeout))
                except ResponseError as refusal:
                    replies.append(refusal)
            if isinstance(self._redis, Primary) and not self._redis.is_alone:
                await self._in_thread(self._redis.hold_back, connection, [Call(each, {}) for each in commands], replies)
        except Exception:
            connection.disconnect()  # It may have replies unread.
            raise
        return replies

    def _is_connected(self) -> bool:
        """Whether the connection is usable.

        One that Redis closed, or that a failover left behind, is found before any write.
        """
        with suppress(ConnectionError):
            return bool(self._connection and self._connection.is_connected and not self._connection.can_read())
        return False

    def _connect(self) -> Any:
        pool = self._redis.connection_pool
        connection = pool.connection_class(**pool.connection_kwargs)
        connection.connect()
        return connection
