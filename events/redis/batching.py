"""Sends the scripts of concurrent requests to Redis together: one round trip, and one fsync, for them all."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import NoScriptError

from eonlog.events.locks import BriefLock
from eonlog.events.redis.connection import Redis, Script, Word


@dataclass(slots=True)
class _Call:
    words: tuple[Word, ...]
    turn: Any
    """A lock, held until the call has its reply, or must send the next batch."""
    reply: Any = None
    answered: bool = False


class Batcher:
    """Whoever finds no batch on its way sends one. Those who come meanwhile go together in the next, so a lone call
    waits for nothing."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._waiting: list[_Call] = []
        self._is_sending = False
        self._changing = BriefLock()

    def run(self, script: Script, keys: Sequence[str], args: Sequence[Word]) -> Any:
        call = _Call(("EVALSHA", script.sha, len(keys), *keys, *args), threading.Lock())
        call.turn.acquire()
        with self._changing:
            self._waiting.append(call)
            must_wait, self._is_sending = self._is_sending, True
        if must_wait:
            call.turn.acquire()
        if not call.answered:
            self._send_batch()
        if isinstance(call.reply, NoScriptError):
            return script(self._redis, keys, args)
        if isinstance(call.reply, Exception):
            raise call.reply
        return call.reply

    def _send_batch(self) -> None:
        with self._changing:
            batch, self._waiting = self._waiting, []
        replies: list[Any] = [RedisConnectionError("The request that sent this batch was stopped.")] * len(batch)
        try:
            pipeline = self._redis.pipeline(transaction=False)
            for call in batch:
                pipeline.execute_command(*call.words)
            replies = pipeline.execute(raise_on_error=False)
        except Exception as error:
            replies = [error] * len(batch)
        finally:
            for call, reply in zip(batch, replies, strict=True):
                call.reply, call.answered = reply, True
                call.turn.release()
            with self._changing:
                if self._waiting:
                    self._waiting[0].turn.release()
                else:
                    self._is_sending = False
