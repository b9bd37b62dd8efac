"""Request rates, counted in this process so that they cost no round trip."""

import threading
from collections.abc import Callable
from itertools import islice
from time import monotonic
from typing import Any

from eonlog.loop import refuse_on_loop
from eonlog.service import limits
from eonlog.service.limits import Rate, RateLimited, is_local

MOST_ENTRIES = 50_000
"""The size of each table of callers. One who is pushed out starts again with a full allowance."""


def _make_room(table: dict[str, Any]) -> None:
    if len(table) >= MOST_ENTRIES:
        for key in list(islice(table, MOST_ENTRIES // 10)):
            table.pop(key, None)


class Buckets:
    """A token bucket for each key, kept as the one time at which it will be full again."""

    def __init__(self, name: str, rate: Rate, detail: str) -> None:
        self._name, self._detail = name, detail
        self._cost = 1 / rate.per_second
        self._slack = (rate.burst - 0.999) * self._cost  # The thousandth absorbs rounding.
        self._full_at: dict[str, float] = {}
        self._taking = threading.Lock()

    def __len__(self) -> int:
        return len(self._full_at)

    def take(self, key: str, now: float) -> None:
        with self._taking:
            full_at = self._full_at.pop(key, None)  # Put back at the end, so that the quietest are the first to go.
            if full_at is None:
                _make_room(self._full_at)
            if full_at is None or full_at < now:
                full_at = now
            if full_at - now > self._slack:
                self._full_at[key] = full_at
                raise RateLimited(self._name, self._detail, full_at - now - self._slack)
            self._full_at[key] = full_at + self._cost

    def charge(self, key: str, more: float) -> None:
        """After `take`, count this many more uses. It may leave a debt."""
        with self._taking:
            if key in self._full_at:
                self._full_at[key] += more * self._cost


class _RequestBuckets:
    def __init__(self, factor: float, for_local: bool) -> None:
        def buckets(name: str, rate: Rate, detail: str) -> Buckets:
            return Buckets(name, rate.times(factor, for_local), detail)

        self.by_account = buckets("account", limits.REQUESTS_BY_ACCOUNT, "This account has sent too many requests.")
        self.without_token = buckets(
            "anonymous",
            limits.REQUESTS_WITHOUT_TOKEN,
            "Your address has sent too many requests without a working token.",
        )
        self.by_address = buckets("address", limits.REQUESTS_BY_ADDRESS, "Your address has sent too many requests.")


class RequestRates:
    def __init__(
        self, owner_of: Callable[[str], str | None], factor: float, clock: Callable[[], float] = monotonic
    ) -> None:
        self._owner_of = owner_of
        self._clock = clock
        self._owners: dict[str, str] = {}
        self._public, self._local = _RequestBuckets(factor, False), _RequestBuckets(factor, True)
        too_much = "requests have taken too much of the server's time."
        self._work_by_caller = Buckets("work", limits.WORK_MS_BY_CALLER.times(factor), f"Your {too_much}")
        self._work_by_address = Buckets("work", limits.WORK_MS_BY_ADDRESS.times(factor), f"Your address's {too_much}")

    def admit_work(self, address: str, account: str | None) -> None:
        """Admit a request whose cost is known only afterwards, for `charge_work`."""
        self._work_by_caller.take(account or address, self._clock())
        self._work_by_address.take(address, self._clock())

    def charge_work(self, address: str, account: str | None, seconds: float) -> None:
        self._work_by_caller.charge(account or address, seconds * 1000 - 1)
        self._work_by_address.charge(address, seconds * 1000 - 1)

    def admit(self, address: str, token: str) -> str | None:
        """Counts a request, and gives the account that it was counted against. This is no authentication."""
        now, buckets = self._clock(), self._local if is_local.get() else self._public
        owner = self._owners.get(token)
        if owner is None:
            if token:
                refuse_on_loop()  # Move to a thread before anything is counted, since this call then starts again.
            # Count before the store is asked, so that an invented token buys nothing.
            buckets.without_token.take(address, now)
            if token and (owner := self._owner_of(token)):
                _make_room(self._owners)
                self._owners[token] = owner
        if owner is not None:
            buckets.by_account.take(owner, now)
        buckets.by_address.take(address, now)  # Last, so that one account's refusals cost its neighbours nothing.
        return owner

    def forget(self, token: str) -> None:
        """Forget the owner of a token that has stopped working."""
        self._owners.pop(token, None)
