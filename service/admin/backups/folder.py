"""A backup's files. The manifest is written last and signed, and holds the hash of all else."""

import gzip
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from eonlog.events.canonical import canonical
from eonlog.events.exports import imports
from eonlog.events.ledger import entries
from eonlog.events.records import Head, Record
from eonlog.events.redis import redis_keys
from eonlog.events.signing.keyring import Keyring
from eonlog.events.signing.signatures import is_signed
from eonlog.events.store import packs
from eonlog.events.store.archive import file_name
from eonlog.files import open_new, write_whole
from eonlog.service.accounts.invitations import INVITATIONS
from eonlog.service.accounts.records import ACCOUNT_RECORDS
from eonlog.service.club.moderation.reports import REPORTS
from eonlog.service.matches.titles import TITLES

FORMAT = "eonlog-backup/2"
_FIRST_FORMAT = "eonlog-backup/1"
"""It has the operators' log as a part of its own, with one record a line."""
MANIFEST = "manifest.json"
MATCHES = "matches"
OTHER_LOGS = "other-logs"
"""Like `MATCHES`, it has one stream a line."""
ARCHIVE = "archive"

TABLES = {
    "ledger-head": entries.HEAD,
    "ledger-entries": entries.ENTRIES,
    "ledger-indexes": entries.INDEXES,
    "ledger-nodes": entries.NODES,
    "ledger-unrated": entries.UNRATED,
    "ledger-voided": entries.VOIDED,
    "imports": imports.RECORDS,
    "import-ancestors": imports.ANCESTORS,
    "accounts": ACCOUNT_RECORDS,
    "titles": TITLES,
    "invitations": INVITATIONS,
    "reports": REPORTS,
    "pack-names": packs.NAMES,
    "packs": packs.DOCUMENTS,
}
"""Each is a hash in Redis, and a file of `[field, value]` lines."""


class BadBackup(Exception):
    pass


@dataclass(frozen=True)
class Part:
    lines: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    format: str
    at: int
    stopped: bool
    """No sign of a running service was seen while it was made."""
    keys: dict[str, str]
    """The keyring's public keys."""
    parts: dict[str, Part]
    archived: int
    left_out: dict[str, str]
    """Matches that could not be read, each with the cause."""
    damaged: dict[str, str] = field(default_factory=dict)
    """What was copied as it is, although it failed its check."""


def text_of(data: bytes) -> str:
    """Even damaged bytes are copied as they are."""
    return data.decode(errors="surrogateescape")


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def row_of(record: Record) -> list[Any]:
    return [record.seq, text_of(record.body), record.hash, record.key, record.sig]


def record_from(row: list[Any]) -> Record:
    seq, body, *seal = row
    return Record(seq, bytes_of(body), *seal)


class BackupFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write_part(self, name: str, rows: Iterable[Any]) -> Part:
        lines = 0
        with open_new(self._part(name)) as file:
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=4) as packed:
                for row in rows:
                    packed.write(json.dumps(row, separators=(",", ":")).encode() + b"\n")
                    lines += 1
            file.flush()
            os.fsync(file.fileno())
        return Part(lines, self._hash_of(self._part(name)))

    def rows(self, name: str) -> Iterator[Any]:
        with gzip.open(self._part(name)) as lines:
            yield from map(json.loads, lines)

    def streams(self, manifest: Manifest) -> Iterator[dict[str, Any]]:
        """Each has `match`, which is the stream's name, its `head`, and `records` or the hash of an `archived` file."""
        yield from self.rows(MATCHES)
        if manifest.format != _FIRST_FORMAT:
            yield from self.rows(OTHER_LOGS)
        elif records := list(self.rows("operators")):
            yield {"match": redis_keys.OPERATORS_LOG, "head": record_from(records[-1]).head, "records": records}

    def seal(self, manifest: Manifest, keyring: Keyring) -> None:
        key, described = keyring.signing_key, msgspec.to_builtins(manifest)
        signed = described | {"key": key.id, "sig": key.sign(_signed_text(described))}
        write_whole(self.path / MANIFEST, json.dumps(signed, indent=2).encode())

    def check(self, keyring: Keyring) -> Manifest:
        """Read every byte. `BadBackup` unless it is whole, and this keyring's."""
        manifest = self._manifest(keyring)
        for name, part in manifest.parts.items():
            self._require(self._part(name), part.sha256)
        for row in self.streams(manifest):
            if "archived" in row:
                self._require(self.path / ARCHIVE / file_name(row["match"], Head(*row["head"])), row["archived"])
        return manifest

    def _manifest(self, keyring: Keyring) -> Manifest:
        try:
            described = json.loads((self.path / MANIFEST).read_bytes())
            if described["format"] not in (FORMAT, _FIRST_FORMAT):
                raise BadBackup(f"The backup's format is {described['format']!r}; this version reads {FORMAT}.")
            key, sig = described.pop("key"), described.pop("sig")
            manifest = msgspec.convert(described, Manifest)
            is_intact = is_signed(manifest.keys[key], _signed_text(described), sig)
        except OSError as error:
            cause = f"its {MANIFEST}, which is written last, cannot be read: {error.strerror}"
            raise BadBackup(f"{self.path} is no backup, or one that was cut short: {cause}.") from None
        except (ValueError, LookupError, TypeError):
            is_intact = False
        if not is_intact:
            raise BadBackup(f"The backup is damaged: {MANIFEST} is not as it was signed.")
        if missing := [key for key, public_key in manifest.keys.items() if keyring.public_key(key) != public_key]:
            raise BadBackup(
                f"The keyring {keyring.path} lacks the backup's key {missing[0]}. Pass the service's own, as it was "
                "at the backup or later, as --keyring."
            )
        return manifest

    def _require(self, path: Path, expected: str) -> None:
        name = path.relative_to(self.path)
        try:
            if self._hash_of(path) != expected:
                raise BadBackup(f"The backup is damaged: {name} is cut short or changed.")
        except OSError as error:
            raise BadBackup(f"The backup is damaged: {name} cannot be read: {error.strerror}.") from None

    def _part(self, name: str) -> Path:
        return self.path / f"{name}.jsonl.gz"

    def _hash_of(self, path: Path) -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _signed_text(described: dict[str, Any]) -> bytes:
    return f"{described['format']}\n".encode() + canonical(described)
