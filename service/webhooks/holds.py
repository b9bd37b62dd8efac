"""Receivers that have asked to be sent nothing for a while. Every queue, player and worker keeps to the same hold."""

from dataclasses import dataclass
from hashlib import sha256
from math import ceil
from urllib.parse import urlsplit

from eonlog.events.redis.connection import Redis
from eonlog.service.webhooks.forms import Form
from eonlog.service.webhooks.outbox import TURN_SPACE

_LONGEST_SECONDS = 24 * 3600
_LONGEST_OWN_SECONDS = 3600


def _key(receiver: str) -> str:
    """Sorted set: `until`, and how many `refusals` have come in a row. An address is a secret, so it is hashed."""
    return TURN_SPACE.key("hold", sha256(receiver.encode()).hexdigest())


def _whole_service(url: str, form: Form) -> str:
    """The receiver that a global hold applies to. For Discord it is the host; any other can hold only its own URL."""
    return f"{form} {urlsplit(url).netloc.lower()}" if form is Form.DISCORD else url


@dataclass(frozen=True)
class Holds:
    redis: Redis

    def until(self, url: str, form: Form, now: int) -> int | None:
        receivers = {url, _whole_service(url, form)}
        until = max(int(self.redis.zscore(_key(each), "until") or 0) for each in receivers)
        return until if until > now else None

    def note_refusal(self, url: str, form: Form, now: int, seconds: float, *, is_global: bool) -> None:
        """Hold a receiver after a 429: for `seconds`, and at least 1 s, doubled with each refusal in a row."""
        receiver = _whole_service(url, form) if is_global else url
        refusals = int(self.redis.zincrby(_key(url), 1, "refusals"))
        self.hold(url, now, min(2 ** min(refusals - 1, 16), _LONGEST_OWN_SECONDS))
        self.hold(receiver, now, seconds)

    def note_acceptance(self, url: str) -> None:
        self.redis.zrem(_key(url), "refusals")

    def hold(self, receiver: str, now: int, seconds: float) -> None:
        """Send a receiver nothing for this long. An existing hold is never shortened."""
        pipeline = self.redis.pipeline(transaction=False)
        pipeline.zadd(_key(receiver), {"until": now + ceil(1000 * min(seconds, _LONGEST_SECONDS))}, gt=True)
        pipeline.expire(_key(receiver), _LONGEST_SECONDS + 1).execute()
