"""Reads the new end of the ledger as rows, and checks it against the tree that it extends."""

import json
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256

import msgspec

from eonlog.events.ledger import entries, merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, leaf_of, open_checkpoint
from eonlog.events.ledger.entries import ENTRY_FORM, DamagedLedger, Entry, Ledger, field_of
from eonlog.events.records import CorruptLog, Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Store, head_text
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.admin.backups.cuts import LedgerEnd
from eonlog.service.admin.backups.rows import LEDGER_ENTRIES, LEDGER_HEAD, LEDGER_ROWS, Row, text_of

LEDGER = "ledger"
"""The ledger's name in a backup's list of what is damaged."""
KEYS = dict(
    zip((LEDGER_HEAD, *LEDGER_ROWS), (entries.HEAD, entries.ENTRIES, entries.INDEXES, entries.NODES), strict=True)
)

_PAGE = 500
_UNREADABLE = "The stored ledger is damaged: its head, its checkpoint or an entry cannot be read."
_UNSOUND = "The stored ledger is damaged: its entries do not give its tree and its checkpoint."


class LedgerCopier:
    def __init__(self, redis: Redis, keyring: Keyring, damaged: dict[str, str]) -> None:
        """Any damage that is found is added to `damaged`."""
        self._redis = redis
        self._ledger = Ledger(redis)
        self._keyring = keyring
        self._damaged = damaged

    def extends(self, end: LedgerEnd) -> bool:
        return self._root(end.size) == end.root

    def end_of(self, head: Mapping[str, str]) -> LedgerEnd:
        size = head.get("tree", "").rpartition(" ")[2]
        leaves = int(size) if size.isdecimal() else self._redis.hlen(entries.ENTRIES)
        return LedgerEnd(leaves, self._root(leaves), sha256(json.dumps(head, sort_keys=True).encode()).hexdigest())

    def check_head(self, head: Mapping[str, str], size: int) -> None:
        try:
            if note := head.get("checkpoint"):
                signed = open_checkpoint(note, [each["public_key"] for each in self._keyring.entries])
                is_ours = head.get("tree") == f"{signed.origin} {size}" and signed.size <= size
                if not is_ours or self._root(signed.size) != signed.root.hex():
                    self._damaged[LEDGER] = _UNSOUND
        except BadCheckpoint:
            self._damaged[LEDGER] = _UNREADABLE

    def rows(self, leaves: range) -> Iterator[Row]:
        for start in range(leaves.start, leaves.stop, _PAGE):
            span = range(start, min(start + _PAGE, leaves.stop))
            stored = self._read(LEDGER_ENTRIES, [*map(str, span)])
            found = {int(index): entry for index, row in stored.items() if (entry := _entry_in(row))}
            indexes = self._read("ledger-indexes", [entry.name for entry in found.values()])
            nodes = self._read("ledger-nodes", [field_of(node) for index in span for node in _completed_by(index)])
            if len(found) < len(span):
                self._damaged[LEDGER] = _UNREADABLE
            elif not self._give(span, found, indexes, nodes):
                self._damaged[LEDGER] = _UNSOUND
            self._check_logs([*found.values()])
            for kind, fields in zip(LEDGER_ROWS, (stored, indexes, nodes), strict=True):
                yield from (Row(kind, *each) for each in fields.items())

    def _give(self, span: range, found: dict[int, Entry], indexes: dict[str, str], nodes: dict[str, str]) -> bool:
        """Whether these entries give the stored indexes and nodes."""
        try:
            edge = self._ledger.nodes(merkle.nodes_over(range(span.start)))
        except DamagedLedger:
            return False
        grown = (merkle.grow(edge, at, leaf_of(each.match, each.seq, each.hash)) for at, each in found.items())
        expected = {field_of(node): b64encode(value).decode() for each in grown for node, value in each}
        return nodes == expected and indexes == {each.name: str(at) for at, each in found.items()}

    def _check_logs(self, found: list[Entry]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for entry in found:
            pipeline.hget(redis_keys.heads(redis_keys.partition_of(entry.match)), entry.match)
        for entry, head in zip(found, pipeline.execute(), strict=True):
            is_end = text_of(head or b"").startswith(head_text(Head(entry.seq, entry.hash)))
            if not (is_end or (head and self._goes_on_from(entry))):
                said = f"The ledger says that {entry.match} ended with event {entry.seq}"
                self._damaged.setdefault(entry.match, f"{said}, and the store has no such log.")

    def _goes_on_from(self, entry: Entry) -> bool:
        """Whether a tournament's log has the entry's event. It need not be the last, since rulings may follow."""
        with suppress(CorruptLog):
            if is_tournament(entry.match):
                return [each.hash for each in Store(self._redis).page(entry.match, entry.seq - 1, 1)] == [entry.hash]
        return False

    def _read(self, kind: str, names: list[str]) -> dict[str, str]:
        values = self._redis.hmget(KEYS[kind], names) if names else []
        if kind == LEDGER_ENTRIES:  # A backup has them as JSON.
            values = [value and ENTRY_FORM.json_in(value) for value in values]
        return {name: text_of(value) for name, value in zip(names, values, strict=True) if value is not None}

    def _root(self, size: int) -> str:
        """The root of the tree of that size, in hex. Empty if the store lacks one of its nodes."""
        with suppress(DamagedLedger):
            return self._ledger.root(size).hex()
        return ""


def _completed_by(index: int) -> Iterator[merkle.Node]:
    levels = ((index + 1) & -(index + 1)).bit_length()
    return (merkle.Node(level, index >> level) for level in range(levels))


def _entry_in(row: str) -> Entry | None:
    with suppress(ValueError):
        return msgspec.json.decode(row, type=Entry)
    return None
