"""Moves finished matches from Redis to the archive. It may be killed at any step, and several may run at once."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import structlog
from redis.exceptions import OutOfMemoryError

from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.store.archive import Archive, ArchiveUnavailable, file_name
from eonlog.events.store.archive_sharing import ArchiveSharing
from eonlog.events.store.feed import Feed, order_of
from eonlog.events.store.streams import ARCHIVED, Store
from eonlog.games.registry import Games
from eonlog.projections.follower import Follower
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.referee.verification import verify
from eonlog.service.admin.archive_queue import ARCHIVING, FINISHED

log = structlog.get_logger()

NEWEST_FILE = ARCHIVING.key("newest-file")
"""String: the name of the file that was last archived."""

_LOOK_AT = 200
_MOVE_AT_ONCE = 20
_TRY_AGAIN_MS = 3_600_000


@dataclass
class Tally:
    archived: int = 0
    waiting: int = 0
    """Matches that are old enough, but whose end a read model has yet to reach."""
    failed: dict[str, str] = field(default_factory=dict)
    awaits_processes: bool = False
    """Some processes have yet to show that they share the archive, which takes them a few seconds."""


class Archivist:
    def __init__(
        self,
        store: Store,
        archive: Archive,
        matches: Matches,
        games: Games,
        feed: Feed,
        followers: Sequence[Follower],
        now: Callable[[], int],
        after_seconds: int,
    ) -> None:
        """A match stays until all these followers of the feed have passed its end."""
        self._redis = store.redis
        self._store = store
        self._archive = archive
        self.sharing = ArchiveSharing(store.redis, archive, now)
        self._matches = matches
        self._games = games
        self._feed = feed
        self._followers = followers
        self._now = now
        self._after_seconds = after_seconds

    def count_old_enough(self) -> int:
        return int(self._redis.zcount(FINISHED, "-inf", self._cutoff()))

    def move_some(self, tally: Tally, advance: Callable[[], None] = lambda: None) -> bool:
        """Archive a batch of matches. True if there may be more."""
        entries = [entry.decode() for entry in self._redis.zrangebyscore(FINISHED, "-inf", self._cutoff(), 0, _LOOK_AT)]
        unread = [self._feed.first_unread(follower.cursors()[0]) for follower in self._followers] if entries else []
        ready = [entry for entry in entries if all(_has_passed(ids, entry) for ids in unread)]
        tally.waiting = len(entries) - len(ready)
        tally.awaits_processes = bool(ready) and not self.sharing.is_shown()
        if tally.awaits_processes:
            return False
        if ready:
            self._require_the_same_archive()
        random.shuffle(ready)  # So that two workers seldom take the same match.
        for entry in islice(ready, _MOVE_AT_ONCE):
            match_id = entry.partition(" ")[0]
            try:
                tally.archived += self._move(match_id)
            except UNREADABLE as error:  # It stays in Redis, and holds up no other.
                log.error("archive_refused_match", match=match_id, cause=str(error))
                tally.failed[match_id] = str(error)
                self._redis.zadd(FINISHED, {entry: self._cutoff() + _TRY_AGAIN_MS}, xx=True)
            else:
                self._redis.zrem(FINISHED, entry)
            advance()
        return bool(ready)

    def _cutoff(self) -> int:
        return self._now() - self._after_seconds * 1000

    def _require_the_same_archive(self) -> None:
        """Raise if this archive lacks a file that was archived before.

        Otherwise matches would be split over two archives.
        """
        earlier = (self._redis.get(NEWEST_FILE) or b"").decode() or self._any_file()
        if earlier and self._archive.get(earlier) is None:
            raise ArchiveUnavailable(
                f"This archive lacks {earlier}, which was archived before, so nothing more is moved to it. "
                "Give every process the same --archive, and copy the files over when you change it."
            )

    def _any_file(self) -> str | None:
        """The name of any archived match's file, for a store that has no record of the newest."""
        archived = (match for match, head in self._store.heads() if head.endswith(f":{ARCHIVED}"))
        return next((file_name(match, self._store.head(match)) for match in archived), None)

    def _move(self, match_id: str) -> bool:
        is_wanted = self._store.length(match_id) and not self._matches.damage.is_closed(match_id)
        history = self._matches.load(match_id) if is_wanted else None
        if history is None or not history.match.finished:
            return False
        export, head = self._matches.export(history), history.match.head
        self._archive.write(export)
        self._verify(self._archive.read(match_id, head), export)
        moved = self._store.mark_archived(match_id, head)
        with suppress(OutOfMemoryError):  # Archiving is how a full Redis gets room again.
            self._redis.set(NEWEST_FILE, file_name(match_id, head))
        return moved

    def _verify(self, copy: Export, original: Export) -> None:
        if [record.head for record in copy.records] != [record.head for record in original.records]:
            raise CorruptLog(original.match, 1, "its copy in the archive is another log")
        verdict = verify(copy, self._games, keys=original.keys)
        if fault := verdict.first_fault:
            raise CorruptLog(original.match, fault.seq or 1, f"its copy fails the check `{fault.check}`")


def _has_passed(first_unread: Sequence[str | None], entry: str) -> bool:
    match_id, _, note_id = entry.partition(" ")
    unread = first_unread[redis_keys.partition_of(match_id)]
    return unread is None or order_of(unread) > order_of(note_id)
