"""Logs of any kind in Redis: one stream each, appended to by one script."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import TypeAlias

from eonlog import tracing
from eonlog.events.records import NO_EVENTS, CorruptLog, Head, Record
from eonlog.events.redis import redis_keys
from eonlog.events.redis.batching import Batcher
from eonlog.events.redis.connection import Command, Redis, Script, Word, write_if
from eonlog.events.store.feed import note_text
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE, EXPERTS_LANE
from eonlog.loop import in_thread, on_loop
from eonlog.pacing import paced

_APPEND = Script(__file__, "append")
_REHEARSAL = Script(__file__, "append", rehearsal=True)
_READ = Script(__file__, "read")
ARCHIVED = "archived"
_IS_ARCHIVED = f":{ARCHIVED}".encode()
CLOSED = b":closed"
_PAGE = 256
_SCRIPTS_PAGE = 64

_Entry: TypeAlias = tuple[bytes, list[bytes]]


@dataclass(slots=True)
class Append:
    """One command's events, and all that follows from them. Storing it is atomic."""

    stream: str
    after: Head
    records: Sequence[Record]
    clock_due: int | None = None
    bots_due: int | None = None
    players: Sequence[str] = ()
    wake_ups: Sequence[tuple[str, str | bytes]] = ()
    """Channels and messages, for the workers that should not wait for their next sweep."""
    labels: Sequence[str] = ()
    """The types for the feed's note. If empty, the note has the events' types."""
    lost_events: int = 0
    """How many events the stream is known to lack. With any other number missing, the append is refused."""
    stored_head: bytes | None = None
    """What the store must have as the head, where damage has made that something other than `after`."""
    keeps_schedule: bool = False
    """Leave the log's entries in the schedule, and among the stuck matches, as they are."""
    hold: bytes = b""
    """For a match that is on hold, its entry in the hash of stuck matches."""


@dataclass(slots=True)
class Tail:
    """The end of a log. An archived one has a head, and no records."""

    head: Head
    records: list[Record]
    archived: bool = False
    closed: bool = False


class Store:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.batcher = Batcher(redis)

    async def append(self, append: Append) -> bool:
        """Store an append. False, with nothing written, if the log's head is not `after`."""
        if not (tracing.tracer and tracing.tracer.is_recording()):
            return bool(await self.batcher.run(_APPEND, *self._words_of(append)))
        types = [record.event.get("type", "") for record in append.records]
        with tracing.tracer.append(append.stream, append.records[-1].seq, types) as traced:
            # It is published first, so whoever the append wakes has heard of the trace.
            append = replace(append, wake_ups=[(redis_keys.TRACES_CHANNEL, traced.message), *append.wake_ups])
            traced.is_stored = bool(await self.batcher.run(_APPEND, *self._words_of(append)))
        return traced.is_stored

    def rehearse(self) -> None:
        """Try an append in every partition of matches, without writing. Raises whatever a real one would meet now."""
        _REHEARSAL.for_each(self.redis, [self._words_of(append) for append in _appends_to_rehearse()])

    def _words_of(self, append: Append) -> tuple[list[str], list[Word]]:
        stream, after, last = append.stream, append.after, append.records[-1].head
        partition = redis_keys.partition_of(stream)
        labels = append.labels or [record.event.get("type", "") for record in append.records]
        keys = [
            redis_keys.heads(partition),
            redis_keys.log(stream),
            redis_keys.due(partition, CLOCK_LANE),
            redis_keys.due(partition, BOTS_LANE),
            redis_keys.stuck(partition),
            redis_keys.feed(partition),
        ]
        args: list[Word] = [
            stream,
            head_text(after) if append.stored_head is None else append.stored_head,
            head_text(last),
            note_text(stream, after.seq, last, labels),
            "kept" if append.keeps_schedule else "" if append.clock_due is None else append.clock_due,
            "" if append.bots_due is None else append.bots_due,
            after.seq,
            after.seq - append.lost_events,
            len(append.records),
            append.hold,
        ]
        for record in append.records:
            args += record.body, seal_of(record)
        for wake_up in append.wake_ups:
            args += wake_up
        args += redis_keys.APPENDS_CHANNEL, " ".join((stream, str(last.seq), *append.players))
        return keys, args

    def read(self, stream: str) -> Tail | None:
        """A whole log, unchecked; None if there is no such stream."""
        return self._read_in_pages(stream, [])

    async def read_after(self, stream: str, seq: int) -> Tail | None:
        """The head and the records after a `seq`, unchecked."""
        tail = await self.read_page(stream, seq, _SCRIPTS_PAGE)
        if tail and len(tail.records) == _SCRIPTS_PAGE:
            return await in_thread(self._read_in_pages, stream, tail.records)
        return tail

    def entries(self, stream: str) -> tuple[bytes, list[_Entry]]:
        """A log's head, and each entry's id and fields, exactly as Redis has them."""
        pages = list(self._pages(stream, b"-"))
        return pages[-1][0], [entry for _, entries in pages for entry in entries]

    def page(self, stream: str, after: int, most: int | None) -> list[Record]:
        """Some records, unchecked, without the head."""
        return _records(stream, self.redis.xrange(redis_keys.log(stream), f"{after + 1}-0", "+", most))

    def last(self, stream: str) -> Record | None:
        return next(iter(_records(stream, self.redis.xrevrange(redis_keys.log(stream), count=1))), None)

    def head(self, stream: str) -> Head:
        stored = self.redis.hget(redis_keys.heads(redis_keys.partition_of(stream)), stream)
        return _parse_head(stream, stored, 1) if stored else NO_EVENTS

    def length(self, stream: str) -> int:
        """How many of a log's events are in Redis."""
        return int(self.redis.xlen(redis_keys.log(stream)))

    def mark_archived(self, stream: str, head: Head) -> bool:
        """Drop the stream and keep the head, which no append can follow. False if the log does not end there."""
        heads = redis_keys.heads(redis_keys.partition_of(stream))
        # A full Redis lets a script run whose first write frees memory.
        commands: list[Command] = [("DEL", redis_keys.log(stream)), ("HSET", heads, stream, archived_head_text(head))]
        commands.append(("ZREM", redis_keys.due(redis_keys.partition_of(stream), EXPERTS_LANE), stream))
        # This entry tells a backup to copy the file. It is not the note of an append, so followers skip it.
        commands.append(("XADD", redis_keys.feed(redis_keys.partition_of(stream)), "*", ARCHIVED, stream))
        return write_if(self.redis, heads, stream, head_text(head), commands)

    def heads(self, partitions: Iterable[int] = redis_keys.ALL_PARTITIONS) -> Iterator[tuple[str, str]]:
        """Every stream with its head as stored, archived ones too, in no order. One may come twice."""
        for partition in partitions:
            for stream, head in self.redis.hscan_iter(redis_keys.heads(partition), count=500):
                yield stream.decode(), head.decode(errors="replace")

    def match_ids(self) -> Iterator[str]:
        return (match for match, _ in self.heads(redis_keys.PARTITIONS))

    def count(self) -> int:
        """How many matches there are."""
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.hlen(redis_keys.heads(partition))
        return int(sum(pipeline.execute()))

    async def read_page(self, stream: str, after: int, most: int) -> Tail | None:
        """The head, and at most so many records, as of one moment."""
        keys = [redis_keys.heads(redis_keys.partition_of(stream)), redis_keys.log(stream)]
        head, *words = await self.batcher.run(_READ, keys, [stream, f"{after + 1}-0", most])
        return _tail(stream, head, _records_in(stream, words), after) if head else None

    def _pages(self, stream: str, start: bytes) -> Iterator[tuple[bytes, list[_Entry]]]:
        """A log's entries in pages, each with the head.

        A long log in one reply would hold up Redis, and then this process.
        """
        while True:
            pipeline = self.redis.pipeline(transaction=False)
            # With the command's name in bytes, redis-py leaves the reply as it came.
            pipeline.execute_command(b"XRANGE", redis_keys.log(stream), start, "+", "COUNT", _PAGE)
            entries, head = pipeline.hget(redis_keys.heads(redis_keys.partition_of(stream)), stream).execute()
            yield head or b"", entries
            if len(entries) < _PAGE:
                return
            start = b"(" + entries[-1][0]

    def _read_in_pages(self, stream: str, records: list[Record]) -> Tail | None:
        """The log, continued from these records.

        Paging is quicker than the script, which copies each entry through Lua.
        """
        for head, entries in self._pages(stream, b"(%d-0" % records[-1].seq if records else b"-"):
            records += [record_of(stream, at, each[1], each[3] if each[3:] else b"") for at, each in paced(entries)]
            if records and head == head_text(records[-1].head).encode() and len(entries) < _PAGE:
                return Tail(records[-1].head, records)
            if not records and head.endswith(_IS_ARCHIVED):
                return _tail(stream, head, [], 0)
        # The log is being written to, or is damaged. The script gives its end and its head as of one moment.
        end = on_loop(self.read_after(stream, records[-1].seq if records else 0))
        return end if end is None or end.archived else replace(end, records=records + end.records)


@cache
def _appends_to_rehearse() -> list[Append]:
    """One append for each partition of matches. Each begins a log with an id that no real match can have."""
    streams: dict[int, str] = {}
    names = (f"m_-{number}" for number in count())
    while len(streams) < len(redis_keys.PARTITIONS):
        streams.setdefault(redis_keys.partition_of(name := next(names)), name)
    records, wake_ups = [Record(1, b"{}", "", "", "")], [(redis_keys.wake_channel(CLOCK_LANE), "")]
    return [Append(stream, NO_EVENTS, records, clock_due=1, wake_ups=wake_ups) for stream in streams.values()]


def _tail(stream: str, head: bytes, records: list[Record], after: int) -> Tail:
    return Tail(_parse_head(stream, head, after + 1), records, head.endswith(_IS_ARCHIVED), CLOSED in head)


def _parse_head(stream: str, stored: bytes, blamed: int) -> Head:
    try:
        seq, head_hash, *_ = stored.decode().split(":")
        return Head(int(seq), head_hash)
    except ValueError:
        raise CorruptLog(stream, blamed, "its head cannot be read") from None


def _records(stream: str, entries: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Record]:
    return [record_of(stream, at, entry.get(b"event", b""), entry.get(b"seal", b"")) for at, entry in entries]


def head_text(head: Head) -> str:
    return f"{head.seq}:{head.hash}" if head.seq else ""


def archived_head_text(head: Head) -> str:
    return f"{head_text(head)}:{ARCHIVED}"


def seal_of(record: Record) -> str:
    """A stream entry has two fields: `event`, the canonical bytes, and this `seal`."""
    return f"{record.hash} {record.key} {record.sig} {record.mac}"


def record_of(stream: str, entry_id: bytes, body: bytes, seal: bytes) -> Record:
    seq = int(entry_id.partition(b"-")[0])
    try:
        event_hash, key, sig, mac = seal.decode().split(" ")
    except ValueError:
        raise CorruptLog(stream, seq, "its hash and signature cannot be read") from None
    return Record(seq, body, event_hash, key, sig, mac)


def pack_records(stream: str, records: Sequence[Record]) -> bytes:
    """A stream's records as one message. Line breaks part them, since canonical JSON has none."""
    entries = (b"%d\n%b\n%b" % (record.seq, record.body, seal_of(record).encode()) for record in records)
    return b"\n".join([stream.encode(), *entries])


def unpack_records(message: bytes) -> tuple[str, list[Record]]:
    """The stream and the records in a message of `pack_records`, unchecked."""
    name, *words = message.split(b"\n")
    return name.decode(), _records_in(name.decode(), words)


def _records_in(stream: str, words: list[bytes]) -> list[Record]:
    return [record_of(stream, *words[at : at + 3]) for at in range(0, len(words), 3)]
