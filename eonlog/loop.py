"""The process's one event loop, and the ways across between it and threads.

Whatever waits for a match is a coroutine, and runs here. A thread calls it through `on_loop`. A coroutine calls code
that blocks through `in_thread`.
"""

import asyncio
import os
import threading
from asyncio import AbstractEventLoop
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")
Params = ParamSpec("Params")


class WouldBlock(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a failure."""


class _Loop:
    """It starts on first use, so that a process can fork before that."""

    def __init__(self) -> None:
        self.thread_id: int | None = None
        self._loop: AbstractEventLoop | None = None
        self._starting = threading.Lock()
        # Apart, so that an action's check of its token never waits behind the loading of matches.
        self.for_long_calls = ThreadPoolExecutor(32, "long")
        self.for_short_calls = ThreadPoolExecutor(32, "short")

    def get(self, make: Callable[[], AbstractEventLoop] = asyncio.new_event_loop) -> AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = make()
                threading.Thread(target=self._run, args=(self._loop,), name="loop", daemon=True).start()
            return self._loop

    def _run(self, loop: AbstractEventLoop) -> None:
        self.thread_id = threading.get_ident()
        while True:
            with suppress(SystemExit):  # As from a game's rule. The task that met it has it too.
                loop.run_forever()


_loop = _Loop()
os.register_at_fork(after_in_child=partial(_Loop.__init__, _loop))


class _WaitingThread(Executor):
    """A thread in `on_loop` makes its coroutine's blocking calls itself, so nested calls cannot use up a pool."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        result: Future[T] = Future()
        self.calls.put((result, partial(fn, *args, **kwargs)))
        return result

    def make_calls(self) -> None:
        for result, call in iter(self.calls.get, None):
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(call())
                except Exception as error:
                    result.set_exception(error)


_waiting_thread: ContextVar[_WaitingThread | None] = ContextVar("waiting_thread", default=None)


def use_uvloop() -> None:
    """For a process of our own. Another server's may have patched the standard library, which uvloop would ignore."""
    import uvloop

    _loop.get(uvloop.new_event_loop)


def is_on_loop() -> bool:
    return threading.get_ident() == _loop.thread_id


def refuse_on_loop() -> None:
    """For code that is about to wait, or to work for long. Every connection to Redis is taken after this call."""
    if is_on_loop():
        raise WouldBlock


def on_loop(work: Coroutine[Any, Any, T]) -> T:
    """For a thread: run a coroutine on the loop, and wait for its result."""
    if is_on_loop():
        work.close()
        raise WouldBlock
    context, thread = copy_context(), _WaitingThread()
    context.run(_waiting_thread.set, thread)
    result = context.run(asyncio.run_coroutine_threadsafe, work, _loop.get())
    result.add_done_callback(lambda _: thread.calls.put(None))
    try:
        thread.make_calls()
        return result.result()
    finally:
        result.cancel()


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start a coroutine that belongs to no request, and that nobody need wait for."""
    return Context().run(asyncio.run_coroutine_threadsafe, work, _loop.get())


async def in_thread(function: Callable[Params, T], *args: Params.args, **kwargs: Params.kwargs) -> T:
    return await _submit(_loop.for_long_calls, partial(function, *args, **kwargs))


async def try_on_loop(function: Callable[Params, T], *args: Params.args, **kwargs: Params.kwargs) -> T:
    """For a short call that a cache mostly answers. If it would block, it starts again in a thread."""
    try:
        return function(*args, **kwargs)
    except WouldBlock:
        pass
    return await _submit(_loop.for_short_calls, partial(function, *args, **kwargs))


def _submit(pool: Executor, call: Callable[[], T]) -> Awaitable[T]:
    return asyncio.get_running_loop().run_in_executor(_waiting_thread.get() or pool, copy_context().run, call)


async def each_of(work: Callable[[Item], Awaitable[T]], items: Iterable[Item]) -> list[T | Exception]:
    """What the work gave or raised for each item. They run side by side, and so share their round trips."""

    async def outcome(item: Item) -> T | Exception:
        try:
            return await work(item)
        except Exception as error:
            return error

    return await asyncio.gather(*map(outcome, items))


def settle(future: asyncio.Future[None]) -> None:
    """For a future that more than one thing may end, such as news and a timer."""
    if not future.done():
        future.set_result(None)


async def until_settled(future: asyncio.Future[None], seconds: float) -> None:
    alarm = future.get_loop().call_later(seconds, settle, future)
    try:
        await future
    finally:
        alarm.cancel()


class Turns:
    """Lets one coroutine at a time work on a thing, which spares the others a race or the same work."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[asyncio.Future[None]]] = {}
        """For each thing that is being worked on."""

    async def do_or_wait(self, thing: Hashable, work: Callable[[], Awaitable[T]]) -> T | None:
        """None if another had the turn, once that has stopped. It may have failed, so look at what it has left."""
        if (others := self._waiting.get(thing)) is not None:
            others.append(asyncio.Future())
            await others[-1]
            return None
        self._waiting[thing] = []
        try:
            return await work()
        finally:
            for has_stopped in self._waiting.pop(thing):
                settle(has_stopped)
