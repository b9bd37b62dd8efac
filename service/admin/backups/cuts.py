"""A cut is one consistent state of the store: a signed header, and the rows that lead to it from the cut before."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from eonlog.events.canonical import canonical
from eonlog.events.signing.keyring import Keyring
from eonlog.events.signing.signatures import is_signed
from eonlog.events.store.bookmarks import Bookmark
from eonlog.service.admin.backups.rows import BadBackup, packed

FORMAT = "eonlog-backup/3"
DAY_MS = 24 * 3600 * 1000


class Part(NamedTuple):
    """A file of rows that were too many to go with their header."""

    name: str
    sha256: str
    is_lasting: bool


class LedgerEnd(NamedTuple):
    size: int = 0
    root: str = ""
    head: str = ""
    """A digest of the ledger's head, which has its origin, its checkpoint and the cosignatures."""


@dataclass(frozen=True)
class Header:
    number: int
    id: str
    previous: str
    """The id of the cut before."""
    at: int
    store: str
    days: str
    """How long the backup keeps its cuts. It is text, since canonical JSON has no fractions."""
    start: int
    """The number of the earliest cut that is needed to restore this one."""
    final: bool = False
    bookmarks: list[Bookmark] = field(default_factory=list)
    ledger: LedgerEnd = field(default_factory=LedgerEnd)
    matches: int = 0
    archived: int = 0
    accounts: int = 0
    left_out: dict[str, str] = field(default_factory=dict)
    """What could not be read, with the cause."""
    damaged: dict[str, str] = field(default_factory=dict)
    """What was copied as it is, although it failed its check."""
    parts: list[Part] = field(default_factory=list)
    sifted_at: int = 0
    """For a base: when its lasting parts (see `Row.is_lasting`) were last rid of the rows that later ones replace."""

    @property
    def whole(self) -> bool:
        return self.start == self.number

    @property
    def kept_ms(self) -> int:
        return round(float(self.days) * DAY_MS)

    @property
    def slack_ms(self) -> int:
        """How early a cut may be pruned, so that pruning need not run all the time: an hour in 14 days."""
        return self.kept_ms // (14 * 24)


class Cut(NamedTuple):
    header: Header
    lines: list[bytes]
    """The cut's rows that come after those in its parts."""


def signed(cut: Cut, keyring: Keyring) -> bytes:
    key, described = keyring.signing_key, msgspec.to_builtins(cut.header)
    described |= {"format": FORMAT, "lines": len(cut.lines), "sha256": _digest(cut.lines)}
    header = json.dumps(described | {"key": key.id, "sig": key.sign(signed_text(json.loads(json.dumps(described))))})
    return packed(b"".join([header.encode(), b"\n", *cut.lines]))


def cuts_in(file: bytes, name: str, keyring: Keyring) -> Iterator[Cut]:
    """The cuts in a file. `BadBackup` at the first that is not as this keyring signed it."""
    try:
        lines = iter(gzip.decompress(file).splitlines(keepends=True))
        for line in lines:
            described = json.loads(line)
            key, sig = described.pop("key"), described.pop("sig")
            if (public_key := keyring.public_key(key)) is None:
                raise lacks_key(keyring, key)
            rows = list(islice(lines, described["lines"]))
            if not is_signed(public_key, signed_text(described), sig) or _digest(rows) != described["sha256"]:
                raise changed(name)
            yield Cut(msgspec.convert(described, Header), rows)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError):
        raise changed(name) from None


def signed_text(described: dict[str, Any]) -> bytes:
    return f"{described['format']}\n".encode() + canonical(described)


class DamagedBackup(BadBackup):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The backup is damaged: {cause}.")


def changed(name: str) -> DamagedBackup:
    return DamagedBackup(f"{name} is cut short or changed")


def lacks_key(keyring: Keyring, key: str) -> BadBackup:
    return BadBackup(
        f"The keyring {keyring.path} lacks the backup's key {key}. Pass the service's own, as it was "
        "at the backup or later, as --keyring."
    )


def _digest(lines: Iterable[bytes]) -> str:
    return sha256(b"".join(lines)).hexdigest()
