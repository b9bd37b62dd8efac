"""Request rates, counted in this process so that they cost no round trip."""

from collections.abc import Callable
from itertools import islice
from time import monotonic
from typing import Any

from eonlog.service import limits
from eonlog.service.accounts.records import Accounts
from eonlog.service.limits import Rate, RateLimited

MOST_ENTRIES = 50_000
"""In each table. A caller who is pushed out starts again with a whole allowance."""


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

    def __len__(self) -> int:
        return len(self._full_at)

    def take(self, key: str, now: float) -> None:
        full_at = self._full_at.pop(key, None)  # Put back at the end, so that the quietest are the first to go.
        if full_at is None:
            _make_room(self._full_at)
        if full_at is None or full_at < now:
            full_at = now
        if full_at - now > self._slack:
            self._full_at[key] = full_at
            raise RateLimited(self._name, self._detail, full_at - now - self._slack)
        self._full_at[key] = full_at + self._cost


class RequestRates:
    def __init__(self, accounts: Accounts, factor: float, clock: Callable[[], float] = monotonic) -> None:
        self._accounts = accounts
        self._clock = clock
        self._owners: dict[str, str] = {}
        self._by_account = Buckets(
            "account", limits.REQUESTS_BY_ACCOUNT.times(factor), "This account has sent too many requests."
        )
        self._without_token = Buckets(
            "anonymous",
            limits.REQUESTS_WITHOUT_TOKEN.times(factor),
            "Your address has sent too many requests without a working token.",
        )
        self._by_address = Buckets(
            "address", limits.REQUESTS_BY_ADDRESS.times(factor), "Your address has sent too many requests."
        )

    def admit(self, address: str, authorization: str | None) -> str | None:
        """Counts a request, and gives the account that it was counted against. This is no authentication."""
        now = self._clock()
        token = _token_in(authorization) if authorization else ""
        owner = self._owners.get(token)
        if owner is None:
            # Before the store is asked, so that an invented token buys nothing.
            self._without_token.take(address, now)
            if token and (account := self._accounts.authenticate(token)):
                _make_room(self._owners)
                owner = self._owners[token] = account.id
        if owner is not None:
            self._by_account.take(owner, now)
        self._by_address.take(address, now)  # Last, so that one account's refusals cost its neighbours nothing.
        return owner

    def forget(self, authorization: str) -> None:
        """For a token that has stopped working."""
        self._owners.pop(_token_in(authorization), None)


def _token_in(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
