"""Checks the operators' log. That log is still appended to after damage, so each entry is judged by itself."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, pairwise, takewhile
from typing import Any, NamedTuple

from redis.exceptions import ResponseError

from eonlog.events.records import NO_EVENTS, CorruptLog, Head, Record, chained
from eonlog.events.redis import redis_keys
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.damage import MATCH_CLOSED, TOURNAMENT_CLOSED, Damage
from eonlog.events.store.feed import Note, order_of
from eonlog.events.store.streams import Store, head_text, record_of
from eonlog.pacing import paced

LOG_RESUMED = "log_resumed"
"""The service found the log's end damaged, and appended anyway.

The append hides the fault, so this entry counts as one.
"""
DAMAGE_CLOSED = "damage_closed"
"""An operator has dealt with the faults before it, which its `fingerprint` names."""

_PAGE = 250
_HIGHEST_SEQ = 2**52
"""An event cannot hold a number that is much higher."""


class Fault(NamedTuple):
    seq: int
    cause: str


class Entry(NamedTuple):
    id: str
    record: Record
    after: Head
    fault: Fault | None


class End(NamedTuple):
    stored_head: bytes
    length: int
    last: Record | None
    head: Head
    """What the next event follows."""
    fault: Fault | None


@dataclass(frozen=True)
class OperatorsCheck:
    store: Store
    keyring: Keyring

    def stored(self, before: str | None = None, page: int | None = None) -> Iterator[tuple[str, Record]]:
        """Each entry's Redis id and record, newest first. If its hash and signature cannot be read, they are empty."""
        redis, key = self.store.redis, redis_keys.log(OPERATORS_LOG)
        while before != "0-0" and (found := redis.xrevrange(key, f"({before}" if before else "+", "-", page or _PAGE)):
            for entry_id, words in found:
                before, body = entry_id.decode(), words.get(b"event", b"")
                try:
                    record = record_of(OPERATORS_LOG, entry_id, body, words.get(b"seal", b""))
                except CorruptLog as error:
                    record = Record(error.seq, body, "", "", "")
                yield entry_id.decode(), record

    def entries(self, before: str | None = None) -> Iterator[Entry]:
        """Each entry with its fault, if any, newest first."""
        for entry_id, record, after in self.linked(before):
            cause = self.why_faulty(record, after)
            yield Entry(entry_id, record, after, Fault(record.seq, cause) if cause else None)

    def linked(self, before: str | None = None) -> Iterator[tuple[str, Record, Head]]:
        """As `stored`, each with the head of the entry before it."""
        stored = chain(self.stored(before), [("", Record(0, b"", NO_EVENTS.hash, "", ""))])
        for (entry_id, record), (_, earlier) in paced(pairwise(stored)):
            yield entry_id, record, earlier.head

    def is_ours(self, record: Record) -> bool:
        return sha256(record.body).hexdigest() == record.hash and self.keyring.has_signed(OPERATORS_LOG, record)

    def data_of(self, record: Record, event_type: str) -> dict[str, Any] | None:
        """The event's `data`. None unless the event is of that type and bears our signature."""
        is_one = event_type.encode() in record.body and self.is_ours(record) and record.event["type"] == event_type
        return record.event["data"] if is_one else None

    def data_in(self, note: Note, *event_types: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """The `seq` and `data` of the entries of these types that an append's note stands for, if they are ours."""
        if note.stream == OPERATORS_LOG and note.types and any(map(note.may_have, event_types)):
            with suppress(CorruptLog):
                for record in self.store.page(OPERATORS_LOG, note.after, max(1, note.seq - note.after)):
                    yield from ((record.seq, data) for each in event_types if (data := self.data_of(record, each)))

    def closed_as_of(self, notes: Iterable[Note]) -> set[str]:
        """The ids of all closed logs. It first applies the closings in these notes, in case their requests have not."""
        damage = Damage(self.store.redis)
        for note in notes:
            for _, data in self.data_in(note, MATCH_CLOSED, TOURNAMENT_CLOSED):
                damage.close(data["match"], data["reason"])
        return damage.closed()

    def end(self) -> End:
        redis, heads = self.store.redis, redis_keys.heads(redis_keys.OTHER_LOGS)
        stored_head = redis.hget(heads, OPERATORS_LOG)
        while True:
            (length, highest_id), last = self._extent(), next((record for _, record in self.stored(page=1)), None)
            # If the head has not moved meanwhile, these are all of one moment.
            if stored_head == (stored_head := redis.hget(heads, OPERATORS_LOG)):
                return _end_of(stored_head or b"", length, highest_id, last)

    def inspect(self) -> None:
        """Record and raise `CorruptLog` if the log has damage that no operator has closed."""
        for _ in self.inspection():
            pass

    def inspection(self) -> Iterator[Entry]:
        """As `inspect`, one entry at a time."""
        end, closing, closed = self.end(), None, list[Entry]()
        fault = end.fault
        for entry in () if fault else self.entries():
            yield entry
            if closing is None and (fault := entry.fault):
                break
            closing = closing or self.data_of(entry.record, DAMAGE_CLOSED)
            closed += [entry] if entry.fault else []
        if closing and closed and fingerprint(closed) != closing["fingerprint"]:
            fault = Fault(closed[-1].record.seq, "there is other damage from here on than an operator has closed")
        if fault and not self._is_closed_after(end.head.seq):
            error = CorruptLog(OPERATORS_LOG, *fault)
            Damage(self.store.redis).note(OPERATORS_LOG, error)
            raise error

    def _is_closed_after(self, seq: int) -> bool:
        newer = takewhile(lambda record: record.seq > seq, (record for _, record in self.stored()))
        return any(self.data_of(record, DAMAGE_CLOSED) for record in newer)

    def _extent(self) -> tuple[int, str]:
        """The stream's length, and the highest id that it has ever had. Redis takes no entry below that id."""
        try:
            facts = self.store.redis.xinfo_stream(redis_keys.log(OPERATORS_LOG))
        except ResponseError as error:
            if "no such key" not in str(error):
                raise
            return 0, "0-0"
        return facts["length"], facts["last-generated-id"].decode()

    def why_faulty(self, record: Record, after: Head) -> str | None:
        try:
            _, event = next(chained(OPERATORS_LOG, [record], after))
        except CorruptLog as error:
            return error.cause
        if not self.keyring.has_signed(OPERATORS_LOG, record):
            return "it is not signed by this service"
        return event["data"]["cause"] if event["type"] == LOG_RESUMED else None


def fingerprint(entries: Iterable[Entry]) -> str:
    """A hash of the entries that have a fault. It changes with any further damage."""
    digest = sha256()
    for _, record, after, fault in entries:
        if fault:
            digest.update(f"{record.seq} {sha256(record.body).hexdigest()} {record.hash} {after.seq}\n".encode())
    return digest.hexdigest()


def _end_of(stored_head: bytes, length: int, highest_id: str, last: Record | None) -> End:
    reached, claimed = last.head if last else NO_EVENTS, None
    if stored_head == head_text(reached).encode() and highest_id == f"{reached.seq}-0":
        return End(stored_head, length, last, reached, None)
    with suppress(ValueError):
        seq, head_hash = stored_head.decode().split(":")
        claimed = Head(int(seq), head_hash) if 0 < int(seq) < _HIGHEST_SEQ else None
    if claimed is None:
        fault = Fault(reached.seq + 1, "its head, which says where it ends, is missing or cannot be read")
    elif claimed.seq > reached.seq:
        fault = Fault(reached.seq + 1, f"the log has been cut off here, and it reached entry {claimed.seq}")
    else:
        fault = Fault(reached.seq, "the log does not end where it was last appended to")
    follows = claimed if claimed and claimed.seq >= reached.seq else reached
    return End(stored_head, length, last, Head(max(follows.seq, order_of(highest_id)[0]), follows.hash), fault)
