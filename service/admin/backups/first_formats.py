"""Reads `eonlog-backup/1` and `/2`. Each is one full copy, whose signed manifest holds the hash of all else."""

import gzip
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.signatures import is_signed
from eonlog.service.admin.backups.cuts import Header, lacks_key, signed_text
from eonlog.service.admin.backups.files import MANIFEST, Backup
from eonlog.service.admin.backups.rows import LOG, BadBackup, Row, record_from

FIRST_FORMATS = ("eonlog-backup/1", "eonlog-backup/2")


@dataclass(frozen=True)
class _Part:
    lines: int
    sha256: str


@dataclass(frozen=True)
class _Manifest:
    at: int
    keys: dict[str, str]
    parts: dict[str, _Part]
    left_out: dict[str, str]
    damaged: dict[str, str] = field(default_factory=dict)


class FullCopy:
    def __init__(self, backup: Backup, described: dict[str, Any]) -> None:
        self._backup = backup
        self._manifest = manifest = _checked(dict(described))
        if missing := [key for key, public in manifest.keys.items() if backup.keyring.public_key(key) != public]:
            raise lacks_key(backup.keyring, missing[0])
        name = f"{manifest.at} {manifest.parts['matches'].sha256}"
        self.header = Header(
            1, name, "", manifest.at, name, "0", 1, left_out=manifest.left_out, damaged=manifest.damaged
        )

    def rows(self) -> Iterator[Row]:
        for name, part in self._manifest.parts.items():
            file = self._backup.checked(f"{name}.jsonl.gz", part.sha256)
            lines = map(json.loads, gzip.GzipFile(fileobj=io.BytesIO(file)))
            if name in ("matches", "other-logs"):
                yield from (Row(LOG, each.pop("match"), each) for each in lines)
            elif name != "operators":
                yield from (Row(name, *each) for each in lines)
            elif records := list(lines):
                yield Row(LOG, OPERATORS_LOG, {"head": record_from(records[-1]).head, "records": records})


def _checked(described: dict[str, Any]) -> _Manifest:
    try:
        key, sig = described.pop("key"), described.pop("sig")
        manifest = msgspec.convert(described, _Manifest)
        if is_signed(manifest.keys[key], signed_text(described), sig):
            return manifest
    except (ValueError, LookupError, TypeError):
        pass
    raise BadBackup(f"The backup is damaged: {MANIFEST} is not as it was signed.")
