"""A store's matches, read with no game, no keyring and no write: a service of another release may be running on it."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from eonlog.events.exports.imports import imported_ancestors
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import PARTITIONS
from eonlog.events.store.archive import Archive
from eonlog.events.store.packs import PackStore
from eonlog.events.store.streams import ARCHIVED, CLOSED, Store
from eonlog.parallel import in_batches
from eonlog.projections.match_index import summaries_in
from eonlog.projections.matches.exported import terms_in
from eonlog.referee.new_match import MOST_ANCESTORS

_AT_ONCE = 200


class Listed(NamedTuple):
    match: str
    game: str | None
    """None if it is not known without reading the archive, or the log is damaged."""
    ended_at: int | None


class Choice:
    """All the unfinished matches that it is offered, and so many of the newest finished ones."""

    def __init__(self, most_finished: int) -> None:
        self._most_finished = most_finished
        self._unfinished: list[str] = []
        self._finished: list[tuple[int, str]] = []

    def offer(self, listed: Listed) -> None:
        if listed.ended_at is None:
            self._unfinished.append(listed.match)
        else:
            keep = heapq.heappush if len(self._finished) < self._most_finished else heapq.heappushpop
            keep(self._finished, (listed.ended_at, listed.match))

    def matches(self) -> list[str]:
        """The most urgent first."""
        return list(dict.fromkeys([*sorted(self._unfinished), *(match for _, match in sorted(self._finished)[::-1])]))


class StoredMatches:
    def __init__(self, store: Store, archive: Archive) -> None:
        self._store, self._archive = store, archive
        self._redis: Redis = store.redis

    def is_empty(self) -> bool:
        return not self._store.count()

    def listed(self) -> Iterator[Listed]:
        """All but those that were closed. The index only spares reading: it may be behind, or be missing."""
        heads = ((match, head) for match, head in self._store.heads(PARTITIONS) if CLOSED.decode() not in head)
        for batch in in_batches(heads, _AT_ONCE):
            for (match, head), row in zip(batch, summaries_in(self._redis, [each for each, _ in batch]), strict=True):
                if row and row["end"]:
                    yield Listed(match, row["game"], row["end"]["at"])
                elif head.endswith(ARCHIVED):
                    yield Listed(match, row["game"] if row else None, 0)
                else:
                    yield self._listed_by_log(match)

    def _listed_by_log(self, match: str) -> Listed:
        try:
            game = terms_in(match, self._store.page(match, 0, 1)).game
            last = record.event if (record := self._store.last(match)) else {}
            return Listed(match, game, int(last["at"]) if last.get("type") == "match_ended" else None)
        except (CorruptLog, ValueError, LookupError, TypeError, AttributeError):  # Whoever reads it will name it.
            return Listed(match, None, None)

    def export(self, match: str, descendants: int = 0) -> Export:
        """Unchecked, and without its keys."""
        tail = self._store.read(match)
        if tail is None or descendants > MOST_ANCESTORS:
            raise CorruptLog(match, 1, "the store does not have it")
        if tail.archived:
            return self._archive.read(match, tail.head)
        terms = terms_in(match, tail.records)
        if (pack := PackStore(self._redis).document(terms.pack_hash)) is None:
            raise CorruptLog(match, 1, "its pack is missing from the store, or has been changed")
        parents = imported_ancestors(self._redis, match, tail.head) if terms.parent else []
        if terms.parent and not parents:
            parent = self.export(terms.parent.match, descendants + 1)
            parents = [*parent.parents, Ancestor(parent.match, parent.records[: terms.parent.seq])]
        return Export(match, {}, pack, tail.records, parents)
