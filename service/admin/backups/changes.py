"""Finds what is new in the store, up to a consistent point: nothing that is included needs anything that is not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from eonlog.events.ledger import entries
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.store.bookmarks import Bookmark, Bookmarks, bookmark_of
from eonlog.events.store.feed import FORK, Entry, note_in
from eonlog.events.store.streams import ARCHIVED
from eonlog.service.admin.backups.records import changed_rows
from eonlog.service.admin.backups.rows import Row, text_of

_KEYS = (
    *map(redis_keys.feed, redis_keys.ALL_PARTITIONS),
    *(redis_keys.changes(space.key("")) for space in redis_keys.RECORD_SPACES),
)
_OF_RECORDS = range(len(redis_keys.ALL_PARTITIONS), len(_KEYS))
_PAGE = 2000
_NO_END = Bookmark(2**63, 0, 0)


def present_ends(redis: Redis) -> list[Bookmark]:
    return list(Bookmarks(redis, _KEYS).ends())


@dataclass
class Changes:
    bookmarks: list[Bookmark]
    logs: dict[str, range] = field(default_factory=dict)
    """For each log, the `seq`s that are new."""
    archived: set[str] = field(default_factory=set)
    records: list[Row] = field(default_factory=list)
    ledger_head: dict[str, str] = field(default_factory=dict)


def changes_since(redis: Redis, bookmarks: Sequence[Bookmark]) -> Changes:
    """What has changed since these bookmarks. `BookmarkGone` if the store can no longer say.

    A cluster cannot be read at one moment. But whatever an event or a record needs was stored before it, so it is
    enough to read that later. The ledger needs the ends of matches. A match needs its pack and its players. Both
    matches and records need events of tournaments or of the operators. Those events may need anything in turn, and a
    fork needs another match, so the round is repeated until it brings neither.
    """
    changes = Changes(list(bookmarks))

    def read(partitions: Iterable[int]) -> Iterator[Entry]:
        return _entries_after(Bookmarks(redis, _KEYS), changes.bookmarks, list(partitions))

    while True:
        changes.ledger_head = {text_of(name): text_of(value) for name, value in redis.hgetall(entries.HEAD).items()}
        needs_more = _note_appends(changes, read(redis_keys.PARTITIONS))
        changes.records += changed_rows(redis, (fields.get(b"note", b"") for _, fields in read(_OF_RECORDS)))
        if not (_note_appends(changes, read([redis_keys.OTHER_LOGS])) or needs_more):
            return changes


def _note_appends(changes: Changes, found: Iterable[Entry]) -> bool:
    """Add these appends to `changes`. True if any may need something that was stored after it was looked for."""
    needs_more = False
    for entry in found:
        if note := note_in(entry):
            known = changes.logs.get(note.stream)
            start = known.start if known and known.start <= note.after else note.after + 1
            changes.logs[note.stream] = range(start, known.stop if known and known.stop > note.seq else note.seq + 1)
            needs_more = needs_more or note.may_have(FORK) or not redis_keys.is_match(note.stream)
        elif match_id := entry[1].get(ARCHIVED.encode()):
            changes.archived.add(text_of(match_id))
    return needs_more


def _entries_after(streams: Bookmarks, bookmarks: list[Bookmark], partitions: list[int]) -> Iterator[Entry]:
    """The entries after the bookmarks of these partitions. The bookmarks are moved on as they are read."""
    while partitions:
        pages = streams.entries([(each, bookmarks[each], _NO_END) for each in partitions], _PAGE)
        for partition, page in zip(partitions, pages, strict=True):
            bookmarks[partition] = bookmark_of(page[-1])
            yield from page[1:]
        partitions = [each for each, page in zip(partitions, pages, strict=True) if len(page) == _PAGE]
