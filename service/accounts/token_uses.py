"""When each token was last used, and from what device. This is in no backup, and changes no account's record."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import msgspec
from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import ACCOUNTS
from eonlog.parallel import in_batches

ACCOUNT_TOKENS = ACCOUNTS.key("tokens")
"""Hash: a token's hash to its account's id."""
TOKEN_USES = ACCOUNTS.key("token-uses")
"""Hash: each token's last `Use`, by the token's hash."""

# Words in a User-Agent, and what to call each. Browsers also name those that they descend from, so the first match
# counts.
_PROGRAMS = {
    "Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari",
    "python": "Python", "node": "Node", "curl": "curl",
}  # fmt: skip
_SYSTEMS = {
    "Android": "Android", "iPhone": "iPhone", "iPad": "iPad", "Windows": "Windows", "Macintosh": "Mac",
    "CrOS": "ChromeOS", "Linux": "Linux",
}  # fmt: skip


class Use(NamedTuple):
    at: int = 0
    device: str | None = None
    """Such as "Firefox on Android". The words are ours, so nothing that a caller wrote is kept."""


def hash_of(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


class TokenUses:
    def __init__(self, redis: Redis, now: Callable[[], int]) -> None:
        self._redis = redis
        self._now = now
        self._unsaved: dict[str, tuple[int, str]] = {}

    def note(self, token: str, user_agent: str) -> None:
        """Note a use in memory only, since every action comes this way. `save` writes it to Redis."""
        self._unsaved[token] = self._now(), user_agent[:300]

    def save(self) -> None:
        """Write the noted uses to Redis. If that fails they are dropped: each token's next use makes up for it."""
        unsaved, self._unsaved = self._unsaved, {}
        with suppress(RedisError):
            for some in in_batches(list(unsaved.items()), 200):
                self._save({hash_of(token): Use(at, _device(agent)) for token, (at, agent) in some})

    def _save(self, uses: Mapping[str, Use]) -> None:
        """Store uses.

        A token keeps its first device, since a new device borrows it for a moment to get a token of its own.
        """
        hashes = list(uses)
        rows = {
            each: msgspec.json.encode(Use(max(before.at, uses[each].at), before.device or uses[each].device))
            for each, before in self._stored(hashes).items()
        }
        self._redis.hset(TOKEN_USES, mapping=rows)
        owners = self._redis.hmget(ACCOUNT_TOKENS, hashes)
        if ended := [each for each, owner in zip(hashes, owners, strict=True) if not owner]:
            self._redis.hdel(TOKEN_USES, *ended)

    def of(self, token_hashes: Sequence[str]) -> dict[str, Use]:
        """The last use of each of these tokens, the least recent first."""
        self.save()
        return dict(sorted(self._stored(token_hashes).items(), key=lambda pair: pair[1].at))

    def _stored(self, token_hashes: Sequence[str]) -> dict[str, Use]:
        rows = self._redis.hmget(TOKEN_USES, token_hashes) if token_hashes else []
        uses = [msgspec.json.decode(row, type=Use) if row else Use() for row in rows]
        return dict(zip(token_hashes, uses, strict=True))


def _device(user_agent: str) -> str | None:
    def first(names: Mapping[str, str]) -> str | None:
        return next((name for sign, name in names.items() if sign in user_agent), None)

    return " on ".join(filter(None, (first(_PROGRAMS), first(_SYSTEMS)))) or None
