"""Matches' logs in Redis: one stream each, appended to by one script."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eonlog.events.records import CorruptLog, Head, Record
from eonlog.events.redis import redis_keys
from eonlog.events.redis.batching import Batcher
from eonlog.events.redis.cluster import Cluster
from eonlog.events.redis.connection import Redis, Script, Word, write_if
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE

_APPEND = Script(__file__, "append")
_READ = Script(__file__, "read")
ARCHIVED = "archived"


@dataclass(slots=True)
class Append:
    """One command's events, and all that follows from them. Storing it is atomic."""

    match: str
    after: Head
    records: Sequence[Record]
    clock_due: int | None = None
    bots_due: int | None = None
    feeds: Mapping[str, bytes] = field(default_factory=dict)
    """An entry for each feed that has news."""
    players: Sequence[str] = ()
    wake: Sequence[str] = ()
    """The lanes whose workers should not wait for their next sweep."""


@dataclass(slots=True)
class Tail:
    """The end of a log. An archived one has a head, and no records."""

    head: Head
    records: list[Record]
    archived: bool = False


class Store:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        # Not on a cluster, where one node that hangs would hold up the calls to all the others.
        self._run = self._run_alone if isinstance(redis, Cluster) else Batcher(redis).run

    def append(self, append: Append) -> bool:
        """False, with nothing written, if the log's head is not `after`."""
        match, last = append.match, append.records[-1]
        partition = redis_keys.partition_of(match)
        keys = [
            redis_keys.heads(partition),
            redis_keys.log(match),
            redis_keys.due(partition, CLOCK_LANE),
            redis_keys.due(partition, BOTS_LANE),
            redis_keys.stuck(partition),
            *[redis_keys.feed(partition, name) for name in append.feeds],
        ]
        args: list[Word] = [
            match,
            head_text(append.after),
            head_text(last.head),
            "" if append.clock_due is None else append.clock_due,
            "" if append.bots_due is None else append.bots_due,
            append.after.seq,
            len(append.records),
        ]
        for record in append.records:
            args += record.body, seal_of(record)
        args += append.feeds.values()
        args += redis_keys.APPENDS_CHANNEL, " ".join((match, str(last.seq), *append.players))
        for lane in append.wake:
            args += redis_keys.wake_channel(lane), str(partition)
        return bool(self._run(_APPEND, keys, args))

    def read(self, match: str, after: int = 0) -> Tail | None:
        """The records after a `seq`, unchecked; None if there is no such match."""
        heads, log = redis_keys.heads(redis_keys.partition_of(match)), redis_keys.log(match)
        if not after and (whole := self._read_plainly(match, heads, log)):
            return whole
        head, *words = self._run(_READ, [heads, log], [match, f"{after + 1}-0"])
        if not head:
            return None
        try:
            seq, head_hash, *marks = head.decode().split(":")
            parsed = Head(int(seq), head_hash)
        except ValueError:
            raise CorruptLog(match, after + 1, "its head cannot be read") from None
        records = [record_of(match, *words[at : at + 3]) for at in range(0, len(words), 3)]
        return Tail(parsed, records, ARCHIVED in marks)

    def has_stream(self, match: str) -> bool:
        return bool(self.redis.xlen(redis_keys.log(match)))

    def mark_archived(self, match: str, head: Head) -> bool:
        """Drop the stream and keep the head, which no append can follow. False if the log does not end there."""
        heads = redis_keys.heads(redis_keys.partition_of(match))
        # A full Redis lets a script run whose first write frees memory.
        commands = [("DEL", redis_keys.log(match)), ("HSET", heads, match, archived_head_text(head))]
        return write_if(self.redis, heads, match, head_text(head), commands)

    def heads(self) -> Iterator[tuple[str, str]]:
        """Every match with its head as stored, archived ones too, in no order. One may come twice."""
        for partition in redis_keys.PARTITIONS:
            for match, head in self.redis.hscan_iter(redis_keys.heads(partition), count=500):
                yield match.decode(), head.decode(errors="replace")

    def match_ids(self) -> Iterator[str]:
        return (match for match, _ in self.heads())

    def count(self) -> int:
        pipeline = self.redis.pipeline(transaction=False)
        for partition in redis_keys.PARTITIONS:
            pipeline.hlen(redis_keys.heads(partition))
        return int(sum(pipeline.execute()))

    def _read_plainly(self, match: str, heads: str, log: str) -> Tail | None:
        """Quicker than the script, which copies each entry through Lua. None unless log and head are seen to agree."""
        pipeline = self.redis.pipeline(transaction=False)
        pipeline.execute_command(b"XRANGE", log, "-", "+")  # Named in bytes, it gets a reply that is not reshaped.
        entries, head = pipeline.hget(heads, match).execute()
        try:
            records = [record_of(match, entry_id, body, seal) for entry_id, (_, body, _, seal) in entries]
        except (ValueError, CorruptLog):
            return None
        return Tail(records[-1].head, records) if records and head == head_text(records[-1].head).encode() else None

    def _run_alone(self, script: Script, keys: Sequence[str], args: Sequence[Word]) -> Any:
        return script(self.redis, keys, args)


def head_text(head: Head) -> str:
    return f"{head.seq}:{head.hash}" if head.seq else ""


def archived_head_text(head: Head) -> str:
    return f"{head_text(head)}:{ARCHIVED}"


def seal_of(record: Record) -> str:
    """A stream entry has two fields: `event`, the canonical bytes, and this `seal`."""
    return f"{record.hash} {record.key} {record.sig} {record.mac}"


def record_of(match: str, entry_id: bytes, body: bytes, seal: bytes) -> Record:
    seq = int(entry_id.partition(b"-")[0])
    try:
        event_hash, key, sig, mac = seal.decode().split(" ")
    except ValueError:
        raise CorruptLog(match, seq, "its hash and signature cannot be read") from None
    return Record(seq, body, event_hash, key, sig, mac)
