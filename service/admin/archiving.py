"""Moves finished matches from Redis to the archive. It may be killed at any step, and may run beside a twin."""

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import structlog
from redis.exceptions import OutOfMemoryError

from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import ARCHIVING
from eonlog.events.store import feeds
from eonlog.events.store.archive import ArchiveUnavailable, file_name
from eonlog.referee.verification import verify
from eonlog.service.admin.rebuilding import UNREADABLE
from eonlog.service.wiring import Service

log = structlog.get_logger()

FINISHED = ARCHIVING.key("finished")
"""Sorted set: `MATCH POSITION` of each finished match still in Redis, by when it ended. Its end is in the feed at or
before that position."""
NEWEST_FILE = ARCHIVING.key("newest-file")
"""String: the name of the file that was last archived."""

_LOOK_AT = 200
_MOVE_AT_ONCE = 20
_TRY_AGAIN_MS = 3_600_000


@dataclass
class Tally:
    archived: int = 0
    waiting: int = 0
    """Old enough, but a read model has yet to pass their end."""
    failed: dict[str, str] = field(default_factory=dict)


class Archivist:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._redis = service.redis
        self.follower = feeds.Follower(service.redis, feeds.CHANGES, ARCHIVING)

    def is_pending(self) -> bool:
        return bool(self._old_enough(1)) or self.follower.is_behind()

    def count_old_enough(self) -> int:
        return int(self._redis.zcount(FINISHED, "-inf", self._cutoff()))

    def follow(self) -> bool:
        return self.follower.follow_batches(_note_finished)

    def move_some(
        self, followers: Sequence[feeds.Follower], tally: Tally, advance: Callable[[], None] = lambda: None
    ) -> bool:
        """True if there may be more."""
        entries = self._old_enough(_LOOK_AT)
        reached = [follower.positions(confirmed=True) for follower in followers] if entries else []
        ready = [entry for entry in entries if all(_has_passed(positions, entry) for positions in reached)]
        tally.waiting = len(entries) - len(ready)
        if ready:
            self._require_the_same_archive()
        random.shuffle(ready)  # So that twins seldom take the same.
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

    def rebuild(self, advance: Callable[[], None]) -> None:
        for match_id in self._service.store.match_ids():
            if ended_at := self._end_in_redis(match_id):
                position = feeds.newest_position(self._redis, feeds.CHANGES, redis_keys.partition_of(match_id))
                self._redis.zadd(FINISHED, {f"{match_id} {position}": ended_at})
            advance()

    def _cutoff(self) -> int:
        return self._service.now() - self._service.settings.archive_after * 1000

    def _old_enough(self, most: int) -> list[str]:
        return [entry.decode() for entry in self._redis.zrangebyscore(FINISHED, "-inf", self._cutoff(), 0, most)]

    def _end_in_redis(self, match_id: str) -> int | None:
        try:
            history = self._service.matches.load(match_id) if self._service.store.has_stream(match_id) else None
        except UNREADABLE:  # `rebuild` reports these.
            return None
        return history.match.at if history and history.match.finished else None

    def _require_the_same_archive(self) -> None:
        """A host with an archive of its own would put matches where no other can read them."""
        newest = self._redis.get(NEWEST_FILE)
        if newest and self._service.archive.get(newest.decode()) is None:
            raise ArchiveUnavailable(
                f"This archive lacks {newest.decode()}, which was archived last, so nothing more is moved to it. "
                "Give every process the same --archive, and copy the files over when you change it."
            )

    def _move(self, match_id: str) -> bool:
        service = self._service
        history = service.matches.load(match_id) if service.store.has_stream(match_id) else None
        if history is None or not history.match.finished:
            return False
        export, head = service.matches.export(history), history.match.head
        service.archive.write(export)
        self._verify(service.archive.read(match_id, head), export)
        moved = service.store.mark_archived(match_id, head)
        with suppress(OutOfMemoryError):  # Archiving is how a full Redis gets room again.
            self._redis.set(NEWEST_FILE, file_name(match_id, head))
        return moved

    def _verify(self, copy: Export, original: Export) -> None:
        if [record.head for record in copy.records] != [record.head for record in original.records]:
            raise CorruptLog(original.match, 1, "its copy in the archive is another log")
        verdict = verify(copy, self._service.games, keys=original.keys)
        if fault := verdict.first_fault:
            raise CorruptLog(original.match, fault.seq or 1, f"its copy fails the check `{fault.check}`")


def _note_finished(batch: feeds.Batch) -> Iterable[Command]:
    for summary in batch.entries:
        if summary.get("end"):
            yield "ZADD", FINISHED, summary["end"]["at"], f"{summary['id']} {batch.last}"


def _has_passed(positions: Sequence[str], entry: str) -> bool:
    match_id, _, position = entry.partition(" ")
    return feeds.order_of(positions[redis_keys.partition_of(match_id)]) >= feeds.order_of(position)
