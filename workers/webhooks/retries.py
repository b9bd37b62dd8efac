"""When a message that failed is sent again."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from random import Random

_MINUTE, _HOUR = 60, 3600
PAUSES = (5, 15, _MINUTE, 5 * _MINUTE, 30 * _MINUTE, *(hours * _HOUR for hours in (2, 5, 10, 14, 20, 24)))
"""Seconds after each failed attempt."""
JITTER = 0.2
"""A pause is up to this much longer, so that messages which failed together do not come back together."""


def next_attempt_at(now: int, attempts: int, retry_after: str, random: Random) -> int:
    """`retry_after` is the receiver's header. It can lengthen a pause, up to the longest, and never shortens one."""
    pause = max(PAUSES[attempts], min(_seconds_asked(retry_after, now), PAUSES[-1]))
    return now + round(pause * 1000 * random.uniform(1, 1 + JITTER))


def _seconds_asked(retry_after: str, now: int) -> float:
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    try:
        time = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() - now / 1000
