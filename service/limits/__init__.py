"""How much one caller may ask of the service. docs/reference/limits.md states the figures."""

import math
from contextvars import ContextVar
from dataclasses import dataclass

from eonlog.referee.refusals import Refusal


class RateLimited(Refusal):
    code = "rate_limited"

    def __init__(self, limit: str, detail: str, seconds: float) -> None:
        self.limit = limit
        self.retry_after = max(1, math.ceil(seconds))
        super().__init__(f"{detail} Try again in {self.retry_after} s.")


caller_address: ContextVar[str] = ContextVar("caller_address", default="")
is_local: ContextVar[bool] = ContextVar("is_local", default=False)
"""Whether the request came over loopback, and no proxy forwarded it. Tests and bots there get far higher figures."""


@dataclass(frozen=True)
class Rate:
    burst: int
    """How many are allowed at once."""
    per_second: float
    """How fast that allowance comes back."""
    local: "Rate | None" = None
    """For a local caller, where it differs."""

    def times(self, factor: float, for_local: bool = False) -> "Rate":
        rate = self.local if for_local and self.local else self
        return Rate(scaled(rate.burst, factor), rate.per_second * factor)


@dataclass(frozen=True)
class Count:
    most: int
    local: int

    def for_caller(self, factor: float) -> int:
        return scaled(self.local if is_local.get() else self.most, factor)


def scaled(count: int, factor: float) -> int:
    return max(1, round(count * factor))


_MINUTE, _HOUR = 60, 3600

REQUESTS_BY_ACCOUNT = Rate(250, 100, local=Rate(5000, 2000))
REQUESTS_WITHOUT_TOKEN = Rate(250, 50, local=Rate(5000, 1000))
REQUESTS_BY_ADDRESS = Rate(1000, 300, local=Rate(20_000, 10_000))
SIGN_UPS = Rate(100, 50 / _HOUR, local=Rate(2000, 1000 / _HOUR))
ID_TOKENS = Rate(300, 1, local=Rate(5000, 100))
WEBHOOK_CALLS = Rate(10, 6 / _MINUTE, local=Rate(100, 30 / _MINUTE))
TOURNAMENTS = Rate(10, 5 / _HOUR, local=Rate(200, 100 / _HOUR))
REPORTS_SENT = Rate(20, 20 / _HOUR)
MESSAGES_SENT = Rate(20, 20 / _MINUTE)
SEEKS_MADE = Rate(30, 2 / _MINUTE, local=Rate(60, 1))
ADVICE = Rate(60, 30 / _MINUTE, local=Rate(120, 1))
UNFINISHED_MATCHES = Count(100, local=2000)
STREAMS_BY_ACCOUNT = Count(50, local=500)
STREAMS_BY_ADDRESS = Count(500, local=5000)
HEAVY_BY_ACCOUNT = Count(2, local=4)
HEAVY_BY_ADDRESS = Count(4, local=8)

# These limits do not apply to a local caller.
MATCHES_BY_ACCOUNT = Rate(200, 60 / _HOUR)
MATCHES_BY_ADDRESS = Rate(500, 300 / _HOUR)
THREADS_BY_ADDRESS = 2
WORK_MS_BY_CALLER = Rate(2000, 50)
WORK_MS_BY_ADDRESS = Rate(4000, 100)
