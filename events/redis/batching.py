"""Sends the scripts of concurrent work to Redis together: one round trip, and one fsync, for them all."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from redis.exceptions import NoScriptError

from eonlog.events.redis.cluster import Cluster
from eonlog.events.redis.connection import Redis, Script, Word
from eonlog.steps import JointStep, Steps, usually_quick


@dataclass(slots=True)
class _ScriptCall(JointStep):
    batcher: "Batcher"
    script: Script
    keys: Sequence[str]
    args: Sequence[Word]
    take_all: Callable[[Sequence[Any]], list[Any]]

    def in_thread(self) -> Any:
        return self.script(self.batcher.redis, self.keys, self.args)

    def on_loop(self) -> Awaitable[Any]:
        return self.batcher.add(self)


class Batcher:
    """Calls that come while a batch is on its way go together in the next, so a lone call waits for nothing."""

    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._waiting: list[tuple[_ScriptCall, asyncio.Future[Any]]] = []
        self._sending: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "batches")  # Its own, so that an action never waits behind a long read.

    def run(self, script: Script, keys: Sequence[str], args: Sequence[Word]) -> Steps[Any]:
        if not isinstance(self.redis, Cluster):  # There, one node that hangs would hold up the calls to all others.
            try:
                return (yield _ScriptCall(self, script, keys, args, self._send))
            except NoScriptError:
                pass
        return (yield from usually_quick(script, self.redis, keys, args))

    def add(self, call: _ScriptCall) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting.append((call, reply))
        if self._sending is None:
            self._sending = loop.create_task(self._send_until_none_waits())
        return reply

    async def _send_until_none_waits(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                calls = [call for call, _ in batch]
                results = await asyncio.get_running_loop().run_in_executor(self._thread, self._send, calls)
                for (_, reply), result in zip(batch, results, strict=True):
                    if not reply.cancelled():
                        (reply.set_exception if isinstance(result, Exception) else reply.set_result)(result)
        finally:
            self._sending = None

    def _send(self, calls: Sequence[_ScriptCall]) -> list[Any]:
        try:
            pipeline = self.redis.pipeline(transaction=False)
            for call in calls:
                pipeline.execute_command("EVALSHA", call.script.sha, len(call.keys), *call.keys, *call.args)
            return list(pipeline.execute(raise_on_error=False))
        except Exception as error:
            return [error] * len(calls)
