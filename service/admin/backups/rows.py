"""What a backup is made of: rows, each of which replaces or adds to what earlier rows said of one thing."""

import gzip
import json
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from zlib_ng import zlib_ng

from eonlog.events.records import Record

LOG = "log"
TALK = "talk"
LEDGER_HEAD = "ledger-head"
LEDGER_ENTRIES = "ledger-entries"
LEDGER_ROWS = (LEDGER_ENTRIES, "ledger-indexes", "ledger-nodes")
"""These kinds of row are only ever added, never replaced."""

_LASTING = frozenset({LOG, *LEDGER_ROWS, "packs", "imports", "import-ancestors"})
_HELD_BYTES = 1 << 20


class BadBackup(Exception):
    pass


class Row(NamedTuple):
    kind: str
    """`LOG`, `TALK`, or the name of a table."""
    key: str
    value: Any
    """None for what has been deleted."""
    after: int | None = None
    """How many events or messages come before the row's own. With None, it replaces all earlier rows of its key."""

    @property
    def is_lasting(self) -> bool:
        """Whether the row holds nobody's name or words, so that pruning need not hurry to drop it."""
        return self.kind in _LASTING

    def line(self) -> bytes:
        return json.dumps(self, separators=(",", ":")).encode() + b"\n"


def rows_in(lines: Iterable[bytes]) -> Iterator[Row]:
    return (Row(*json.loads(line)) for line in lines)


class Sieve:
    """Takes rows in order, and gives those that no later row replaces or deletes. They wait in a temporary file."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._held = bytearray()
        self._count = 0
        self._starts: dict[tuple[str, str], int] = {}
        self._expiries: dict[str, int] = {}

    def add(self, row: Row) -> None:
        if row.after is None and row.kind not in LEDGER_ROWS:
            self._starts[row.kind, row.key] = self._count
        if row.kind == TALK and row.value:
            self._expiries[row.key] = row.value["until"]
        self._count += 1
        self._held += row.line()
        if len(self._held) > _HELD_BYTES:
            self._spill()

    def standing(self, now: int) -> Iterator[Row]:
        self._spill()
        self._file.seek(0)
        for number, row in enumerate(rows_in(gzip.GzipFile(fileobj=self._file, mode="rb"))):
            if row.value is None or number < self._starts.get((row.kind, row.key), 0):
                continue
            if row.kind != TALK:
                yield row
            elif (until := self._expiries[row.key]) > now:
                yield row._replace(value=row.value | {"until": until})

    def _spill(self) -> None:
        self._file.seek(0, os.SEEK_END)
        self._file.write(packed(bytes(self._held)))
        self._held.clear()


def packed(data: bytes) -> bytes:
    """Compress data as a member of a gzip file. Members can be joined end to end."""
    return zlib_ng.compress(data, 2, 16 + zlib_ng.MAX_WBITS)  # zlib-ng's level 1 packs a fifth worse than zlib's.


def text_of(data: bytes) -> str:
    """Bytes as text, in a way that `bytes_of` undoes even if they are damaged."""
    return data.decode(errors="surrogateescape")


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def words_of(record: Record) -> list[Any]:
    return [record.seq, text_of(record.body), record.hash, record.key, record.sig]


def record_from(words: list[Any]) -> Record:
    seq, body, *seal = words
    return Record(seq, bytes_of(body), *seal)
