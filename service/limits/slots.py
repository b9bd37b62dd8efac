"""Streams, long polls and heavy requests, each of which holds a slot in this process while it lasts."""

import asyncio
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from eonlog.service.limits import THREADS_BY_ADDRESS, Count, RateLimited

_RETRY_SECONDS = 5


class Lines:
    """A queue for each caller, which lets only a few of their requests into the threads.

    The rest wait on the event loop.
    """

    def __init__(self) -> None:
        self._lines: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, caller: str) -> asyncio.Semaphore:
        return self._lines.get(caller) or self._lines.setdefault(caller, asyncio.Semaphore(THREADS_BY_ADDRESS))


class Slots:
    def __init__(self, limit: str, what: str, by_account: Count, by_address: Count, factor: float | None) -> None:
        self._limit, self._what = limit, what
        self._by_account, self._by_address = by_account, by_address
        self._factor = factor
        self._held: Counter[str] = Counter()
        self._changing = threading.Lock()

    @contextmanager
    def holding(self, address: str, account: str | None) -> Iterator[None]:
        holders = (address, account) if account else (address,)
        with self._changing:
            if account:
                self._require_room(account, self._by_account, "This account")
            self._require_room(address, self._by_address, "Your address")
            self._held.update(holders)
        try:
            yield
        finally:
            with self._changing:
                for holder in holders:
                    self._held[holder] -= 1
                    if not self._held[holder]:
                        del self._held[holder]

    def _require_room(self, holder: str, count: Count, who: str) -> None:
        if self._factor is not None and self._held[holder] >= (most := count.for_caller(self._factor)):
            detail = f"{who} has {most} {self._what}, which is the most."
            raise RateLimited(self._limit, detail, _RETRY_SECONDS)
