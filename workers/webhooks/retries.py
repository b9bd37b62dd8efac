"""When a message that failed is sent again, and what a receiver's answer asks of its sender."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from random import Random

import orjson

_MINUTE, _HOUR = 60, 3600
PAUSES = (5, 15, _MINUTE, 5 * _MINUTE, 30 * _MINUTE, *(hours * _HOUR for hours in (2, 5, 10, 14, 20, 24)))
"""Seconds after each failed attempt."""
JITTER = 0.2
"""A pause is up to this much longer, so that messages which failed together do not come back together."""


@dataclass(frozen=True)
class Answer:
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """Their names are in lower case."""
    body: bytes = b""
    """The start of it, and only of a 429."""

    @property
    def retry_after(self) -> str:
        return self.headers.get("retry-after", "")

    @property
    def seconds_until_refill(self) -> float:
        """Discord says with every answer whether it would refuse the next request, and for how long."""
        is_empty = self.headers.get("x-ratelimit-remaining") == "0"
        return _number(self.headers.get("x-ratelimit-reset-after")) if is_empty else 0

    @property
    def is_global(self) -> bool:
        return self.headers.get("x-ratelimit-global", "").lower() == "true" or self._said("global") is True

    def seconds_asked(self, now: int) -> float:
        """The header comes before Discord's `retry_after`, which older versions of its API give in milliseconds."""
        asked = _seconds_in(self.retry_after, now) or _number(self._said("retry_after"))
        return max(asked, self.seconds_until_refill)

    def _said(self, name: str) -> object:
        with suppress(ValueError, LookupError, TypeError):
            return orjson.loads(self.body)[name]
        return None


def next_attempt_at(now: int, attempts: int, retry_after: str, random: Random) -> int:
    """`retry_after` is the receiver's header. It can lengthen a pause, up to the longest, and never shortens one."""
    pause = max(PAUSES[attempts], min(_seconds_in(retry_after, now), PAUSES[-1]))
    return now + round(pause * 1000 * random.uniform(1, 1 + JITTER))


def _seconds_in(retry_after: str, now: int) -> float:
    try:
        time = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return _number(retry_after)
    return max(0, time.replace(tzinfo=time.tzinfo or UTC).timestamp() - now / 1000)


def _number(said: object) -> float:
    """0 for whatever is no length of time."""
    with suppress(ValueError):
        if not math.isnan(seconds := float(str(said))):
            return max(0, seconds)
    return 0
