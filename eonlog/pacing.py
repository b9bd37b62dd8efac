"""Keeps long work in threads from holding up the event loop, with which it shares Python's one lock.

Left alone, a busy thread keeps that lock for 5 ms each time, and an action needs it several times. So loops over a log
call `give_way`, which cuts them into short slices. All threads take their slices in turn, with gaps between.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from eonlog.loop import is_on_loop

T = TypeVar("T")

_SLICE_SECONDS = 0.00025
_GAP_SECONDS = 0.00005
_GAP_FOR_ACTIONS_SECONDS = 0.001
"""After a slice of heavy work, while actions are coming."""
_ACTIONS_COME_FOR_SECONDS = 0.01
_QUIET_AFTER_SECONDS = 1.0
"""A thread that works alone, this long after the last action, leaves no gaps: they would only slow it by a third."""
SLICES_UNTIL_HEAVY = 400
_FREE_ITEMS = 4


@dataclass(slots=True)
class Work:
    """One request's."""

    admit_heavy: Callable[[], object] | None
    """Called once, when it turns out to be heavy. It may raise a refusal."""
    slices: int = 0
    is_bulky: bool = False
    """It gives way to actions from its start, as heavy work does, but is not refused for that."""

    @property
    def seconds(self) -> float:
        return self.slices * _SLICE_SECONDS


current_work: ContextVar[Work | None] = ContextVar("current_work", default=None)


class _Slice(threading.local):
    ends_at = 0.0


class Pacer:
    """It needs no lock: if two threads are given one slice, no harm is done."""

    def __init__(self, clock: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep):
        self.is_on = False
        """Only a process that serves requests has anything to give way to."""
        self._clock, self._sleep = clock, sleep
        self._slice = _Slice()
        self._action_at = float("-inf")
        self._last_thread = 0
        # Apart, so that the loading of an ordinary match does not wait out the gaps of heavy work.
        self._next_free = {False: 0.0, True: 0.0}

    def turn_on(self) -> None:
        self.is_on = True
        sys.setswitchinterval(_SLICE_SECONDS)  # For what no loop of ours cuts into slices.

    def note_action(self) -> None:
        self._action_at = self._clock()

    def give_way(self) -> None:
        if not self.is_on or (now := self._clock()) < self._slice.ends_at or is_on_loop():
            return
        is_heavy = False
        if work := current_work.get():
            work.slices += 1
            if is_heavy := work.slices > SLICES_UNTIL_HEAVY:
                count_as_heavy()
            is_heavy |= work.is_bulky
        is_wanted = is_heavy and now - self._action_at < _ACTIONS_COME_FOR_SECONDS
        thread, self._last_thread = self._last_thread, threading.get_ident()
        if thread != self._last_thread or now - self._action_at < _QUIET_AFTER_SECONDS:
            start = max(now, self._next_free[is_heavy]) + (_GAP_FOR_ACTIONS_SECONDS if is_wanted else _GAP_SECONDS)
            self._next_free[is_heavy] = start + _SLICE_SECONDS
            self._sleep(start - now)
        self._slice.ends_at = self._clock() + _SLICE_SECONDS


pacer = Pacer()
"""There is one for the process, as there is one lock."""


def count_as_heavy() -> None:
    if (work := current_work.get()) and (admit := work.admit_heavy):
        admit()
        work.admit_heavy = None


def exempt_from_limit() -> None:
    """For a request that has stored something, and so may no longer be refused."""
    if work := current_work.get():
        work.admit_heavy = None


def paced(items: Iterable[T]) -> Iterable[T]:
    return _giving_way(items) if pacer.is_on else items


def _giving_way(items: Iterable[T]) -> Iterator[T]:
    for number, item in enumerate(items):
        if number >= _FREE_ITEMS:
            pacer.give_way()
        yield item


class PacedSequence(Sequence[T]):
    """For code that must know nothing of time, such as the verifier. It gives way whenever it is read."""

    def __init__(self, items: Sequence[T]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        pacer.give_way()
        return PacedSequence(self._items[index]) if isinstance(index, slice) else self._items[index]
