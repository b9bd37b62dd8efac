"""How much one caller may ask of the service. docs/limits.md states the figures."""

import math
from dataclasses import dataclass
from typing import Self

from eonlog.referee.refusals import Refusal


class RateLimited(Refusal):
    code = "rate_limited"

    def __init__(self, limit: str, detail: str, seconds: float) -> None:
        self.limit = limit
        self.retry_after = max(1, math.ceil(seconds))
        super().__init__(f"{detail} Try again in {self.retry_after} s.")


@dataclass(frozen=True)
class Rate:
    burst: int
    """How many are allowed at once."""
    per_second: float
    """How fast that allowance comes back."""

    def times(self, factor: float) -> Self:
        return type(self)(scaled(self.burst, factor), self.per_second * factor)


def scaled(count: int, factor: float) -> int:
    return max(1, round(count * factor))


REQUESTS_BY_ACCOUNT = Rate(5000, 2000)
REQUESTS_WITHOUT_TOKEN = Rate(5000, 1000)
REQUESTS_BY_ADDRESS = Rate(20_000, 10_000)
SIGN_UPS = Rate(2000, 1000 / 3600)
WEBHOOK_CALLS = Rate(100, 0.5)
TOURNAMENTS = Rate(200, 100 / 3600)
REPORTS_SENT = Rate(20, 20 / 3600)
MESSAGES_SENT = Rate(20, 1 / 3)
SEEKS_MADE = Rate(60, 1)
ADVICE = Rate(120, 1)
UNFINISHED_MATCHES = 2000
STREAMS_BY_ACCOUNT = 500
STREAMS_BY_ADDRESS = 5000
HEAVY_BY_ACCOUNT = 4
HEAVY_BY_ADDRESS = 8
