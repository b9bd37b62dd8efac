"""What Redis holds of one plug-in's read model. Reading it runs none of the plug-in's code."""

from dataclasses import dataclass
from typing import NamedTuple

from eonlog.events.redis.connection import Redis, Script
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store.feed import Feed
from eonlog.projections.follower import position_in

ABOUT = ""
"""The field in which a hash describes itself. It can be no row's key and no log's name."""
PUBLIC, STAFF = "public", "staff"

_PAGE = Script(__file__, "page")
_MOST_PAGE_BYTES = 1024 * 1024


class Page(NamedTuple):
    readers: str
    """`PUBLIC` or `STAFF`, or empty if it has never been built."""
    rows: list[tuple[str, bytes]]
    has_more: bool


class Health(NamedTuple):
    lag_seconds: float
    error: str | None
    building: bool
    unread_logs: int


@dataclass
class Stored:
    redis: Redis
    name: str

    def __post_init__(self) -> None:
        self.label = f"plug-in:{self.name}"
        """Its name among the service's own read models."""
        self.space = space = Space(f"read-model:{self.name}")
        self.rows = space.key("live", "rows")
        """Hash: each row's JSON, by key.

        The field `ABOUT` says who may read the rows, so a rebuild swaps both together.
        """
        self.index = space.key("live", "index")
        """Sorted set: the keys."""
        self.folded = space.key("live", "folded")
        """Hash: `SEQ:HASH` of the last event that was folded of each log. `ABOUT` is the size of the rows."""
        self.unread = space.key("live", "unread")
        """Set: the logs that could not be read, and are tried again."""
        self.wanted = space.key("wanted")
        """String: `VERSION READERS` of the code that was loaded last. It expires when no process has that code."""
        self.error = space.key("error")
        """String: why it has stopped."""

    def row(self, key: str) -> Page:
        return self._page(b"[" + key.encode(), b"[" + key.encode(), 1)

    def page(self, prefix: str, after: str, limit: int) -> Page:
        first = b"(" + after.encode() if after and after >= prefix else b"[" + prefix.encode()
        return self._page(first, b"(" + prefix.encode() + b"\xff", limit)  # No UTF-8 has that byte.

    def health(self, feed: Feed, now: int) -> Health:
        pipeline = self.redis.pipeline(transaction=False)
        wanted, error, unread = pipeline.get(self.wanted).get(self.error).scard(self.unread).execute()
        origin, cursor, _ = position_in(self.redis, self.space)
        building = not cursor or wanted not in (None, origin.encode())
        since = None if building else feed.unread_since(cursor["feed"])
        return Health(max(0, now - since) / 1000 if since else 0.0, error and error.decode(), building, unread)

    def _page(self, first: bytes, last: bytes, limit: int) -> Page:
        readers, has_more, *words = _PAGE(self.redis, [self.rows, self.index], [first, last, limit, _MOST_PAGE_BYTES])
        rows = [(key.decode(), value) for key, value in zip(words[::2], words[1::2], strict=True)]
        return Page(readers.decode(), rows, bool(has_more))
