"""Work spread over the machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from eonlog.output import Unusable

Item = TypeVar("Item")
Done = TypeVar("Done")

_AHEAD = 4
"""Items that may wait for each process or thread."""
_THREADS = 8

_work: Callable[[Any], Any]
"""In each process of a pool, what it does with an item."""


class ProcessKilled(Unusable):
    pass


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Item], Done], items: Iterable[Item], processes: int) -> Generator[Done, None, None]:
    """The results in the items' order. Items are taken only as there is room, so memory does not grow with their count.

    With more than one process, the work, the items and the results must be picklable.
    """
    if processes <= 1:
        yield from map(work, items)
        return
    # Not forked: a progress bar's thread may hold a lock.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _adopt, (work,))
    begun: deque[Future[Done]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(_do, item))
            while begun and (begun[0].done() or len(begun) >= _AHEAD * processes):
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    except BrokenProcessPool:
        raise ProcessKilled("One of this command's processes was killed, perhaps for want of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """For work that mostly waits, as for a disk or a bucket. The results are in the items' order."""
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in in_batches(items, _AHEAD * _THREADS):
            yield from pool.map(work, batch)


def in_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    left = iter(items)
    while batch := list(islice(left, size)):
        yield batch


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends the pool.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
