"""Code that is written once, and runs both in a thread and on the event loop.

Such code is a generator. Wherever it would have to wait, it yields a `Step`, and is sent the result. `finish` takes the
steps in the calling thread. `finish_on_loop` awaits them, so that the loop serves other requests meanwhile.
`finish_together` runs several in the calling thread, so that they share their round trips.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar

T = TypeVar("T")
Params = ParamSpec("Params")

# Apart, so that an action's check of its token never waits behind the loading of matches.
_FOR_LONG_CALLS = ThreadPoolExecutor(32, "long")
_FOR_SHORT_CALLS = ThreadPoolExecutor(32, "short")


class Step(Protocol):
    def in_thread(self) -> Any: ...

    def on_loop(self) -> Awaitable[Any]: ...


Steps: TypeAlias = Generator[Step, Any, T]


class JointStep:
    """A step that costs less when it is taken with others."""

    __slots__ = ()
    take_all: Callable[[Sequence[Any]], list[Any]]
    """Shared by the steps that can go together. It gives each one's result, or its error."""


class WouldBlock(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a failure."""


class _Thread(threading.local):
    loop: asyncio.AbstractEventLoop | None = None


_this_thread = _Thread()


def is_on_loop() -> bool:
    return _this_thread.loop is not None and _this_thread.loop.is_running()


def refuse_on_loop() -> None:
    """For code that is about to wait, or to work for long. Every connection to Redis is taken after this call."""
    if is_on_loop():
        raise WouldBlock


def finish(steps: Steps[T]) -> T:
    try:
        step = next(steps)
        while True:
            try:
                result = step.in_thread()
            except Exception as error:
                step = steps.throw(error)
            else:
                step = steps.send(result)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    finally:
        steps.close()


def finish_together(works: Sequence[Steps[T]]) -> list[T | Exception]:
    """What each gave, or raised. One that fails does not stop the others."""
    outcomes: dict[int, Any] = {}
    results: dict[int, Any] = dict.fromkeys(range(len(works)))
    try:
        while results:
            waiting: dict[Callable[..., list[Any]], dict[int, JointStep]] = {}
            for number, result in results.items():
                try:
                    step = _until_joint_step(works[number], result)
                    waiting.setdefault(step.take_all, {})[number] = step
                except StopIteration as done:
                    outcomes[number] = done.value
                except Exception as error:
                    outcomes[number] = error
            results = {}
            for take_all, steps in waiting.items():
                results.update(zip(steps, take_all([*steps.values()]), strict=True))
        return [outcomes[number] for number in range(len(works))]
    finally:
        for work in works:
            work.close()


def _until_joint_step(steps: Steps[Any], result: Any) -> JointStep:
    while True:
        step = steps.throw(result) if isinstance(result, Exception) else steps.send(result)
        if isinstance(step, JointStep):
            return step
        try:
            result = step.in_thread()
        except Exception as error:
            result = error


async def finish_on_loop(steps: Steps[T]) -> T:
    _this_thread.loop = _this_thread.loop or asyncio.get_running_loop()
    try:
        step = next(steps)
        while True:
            try:
                result = await step.on_loop()
            except Exception as error:
                step = steps.throw(error)
            else:
                step = steps.send(result)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    finally:
        steps.close()


@dataclass(slots=True)
class _Call:
    in_thread: Callable[[], Any]
    threads: ThreadPoolExecutor

    def on_loop(self) -> Awaitable[Any]:
        return asyncio.wrap_future(self.threads.submit(copy_context().run, self.in_thread))


def blocking(function: Callable[Params, T], *args: Params.args, **kwargs: Params.kwargs) -> Steps[T]:
    """A call that may wait. The loop gives it to a thread."""
    result: T = yield _Call(partial(function, *args, **kwargs), _FOR_LONG_CALLS)
    return result


def usually_quick(function: Callable[Params, T], *args: Params.args, **kwargs: Params.kwargs) -> Steps[T]:
    """A short call, which a cache mostly answers. If it would block the loop, it starts again in a thread."""
    try:
        return function(*args, **kwargs)
    except WouldBlock:
        pass
    result: T = yield _Call(partial(function, *args, **kwargs), _FOR_SHORT_CALLS)
    return result


@dataclass(slots=True)
class _Pause:
    seconds: float

    def in_thread(self) -> None:
        time.sleep(self.seconds)

    def on_loop(self) -> Awaitable[None]:
        return asyncio.sleep(self.seconds)


def pause(seconds: float) -> Steps[None]:
    yield _Pause(seconds)


class _LetOthersGo:
    def in_thread(self) -> None:
        pass

    def on_loop(self) -> Awaitable[None]:
        return asyncio.sleep(0)


LET_OTHERS_GO: Step = _LetOthersGo()
"""Yield it between the stages of a hot path. Requests then take each stage together, which suits the CPU's cache."""


@dataclass(slots=True)
class _Outcome:
    future: Future[None]

    def in_thread(self) -> None:
        self.future.result()

    def on_loop(self) -> Awaitable[None]:
        return asyncio.wrap_future(self.future)


class SharedWork:
    """Spares many callers the same work: the first one does it, and the others wait until it has stopped."""

    def __init__(self) -> None:
        self._under_way: dict[str, Future[None]] = {}

    def do(self, name: str, work: Steps[T]) -> Steps[T | None]:
        """None for a caller who only waited. The work may have failed, so look at what it should have left."""
        mine: Future[None] = Future()
        mine.set_running_or_notify_cancel()  # From now on, one who gives up waiting cannot cancel it for the rest.
        if (first := self._under_way.setdefault(name, mine)) is not mine:
            yield _Outcome(first)
            return None
        try:
            return (yield from work)
        finally:
            del self._under_way[name]
            mine.set_result(None)
