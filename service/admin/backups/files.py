"""A backup's files. None is ever changed: workers may race to create the next one, and only one of them can."""

import gzip
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.places import Place, Unavailable
from eonlog.logs import without_secrets
from eonlog.service.admin.backups.cuts import FORMAT, Cut, DamagedBackup, Header, Part, changed, cuts_in, signed
from eonlog.service.admin.backups.rows import BadBackup, Row, packed, rows_in

MANIFEST = "manifest.json"
ARCHIVE = "archive"
BASES, CUTS, PARTS = "bases", "cuts", "parts"

_PART_BYTES = 4 << 20
"""A part's size before compression. A slow link must carry it within the time that a remote request is given."""
_MOST_BYTES_WITH_HEADER = 128 << 10
_SPAN = re.compile(r"(\d{12})-(\d{12})\.jsonl\.gz")
_NO_PLACE = re.compile(r"\s*$|memory://|[a-z][a-z0-9]+:(?!//|:)")
"""Locations that are refused: blank, in memory, or a URL that lacks a slash and would pass for a folder's name."""
_BASE = re.compile(r"\d{12}\.jsonl\.gz")


class BackupUnavailable(Unavailable):
    pass


class Span(NamedTuple):
    """A file with the cuts of these numbers."""

    first: int
    last: int

    @property
    def name(self) -> str:
        return f"{CUTS}/{self.first:012}-{self.last:012}.jsonl.gz"


class Listing(NamedTuple):
    base: int
    """The base's number: how many times old cuts have been merged into one. 0 if there is no base."""
    spans: list[Span]
    """In order, with a longer span before those that it holds."""

    def files(self) -> list[tuple[str, Span | None]]:
        return [*([(base_name(self.base), None)] if self.base else []), *((span.name, span) for span in self.spans)]

    def needed(self) -> list[Span]:
        """The spans, without those whose cuts are all in others."""
        needed: list[Span] = []
        for span in self.spans:
            if not needed or span.last > needed[-1].last:
                needed.append(span)
        return needed


class End(NamedTuple):
    newest: Header | None
    """The newest cut that can be read."""
    number: int
    """The highest cut number that is taken."""
    is_broken: bool
    """A file is damaged or missing, so the next cut could be restored only if it is whole."""


def base_name(generation: int) -> str:
    return f"{BASES}/{generation:012}.jsonl.gz"


def backup_place(location: str) -> Place:
    """The place of a backup, once its location is checked. No request is made."""
    if _NO_PLACE.match(location):
        advice = "Give a folder, or a URL such as file:///srv/backup or s3://bucket/backup."
        raise BackupUnavailable(f"{without_secrets(location)!r} is no place for a backup. {advice}")
    place = Place(location, "backup", BackupUnavailable)
    place.check()
    return place


class Backup:
    def __init__(self, location: str, keyring: Keyring) -> None:
        self.place = backup_place(location)
        self.name = without_secrets(self.place.location)
        self.keyring = keyring

    def manifest(self) -> dict[str, str] | None:
        """The backup's `format` and `id`. None if there is no backup here."""
        try:
            stored = self.place.get(MANIFEST)
            described = None if stored is None else dict(json.loads(stored))
            if described is None or described["format"] != FORMAT or described["id"]:
                return described
        except (ValueError, LookupError, TypeError):
            pass
        raise changed(MANIFEST)

    def begin(self) -> dict[str, str]:
        """Gives the manifest of the backup that is there, or of a new one."""
        if self.manifest() is None:
            if set(self.place.names()) - {"lost+found"} and self.manifest() is None:
                raise BadBackup(f"{self.name} is not empty, and is no backup. Give the backup a folder of its own.")
            self.place.make()
            self.place.create(MANIFEST, json.dumps({"format": FORMAT, "id": secrets.token_hex(8)}).encode())
        manifest = self.manifest() or {}
        if manifest.get("format") != FORMAT:
            cause = f"{self.name} has a backup in the format {manifest.get('format')!r}"
            raise BadBackup(f"{cause}, which cannot be added to. Give the new backup a folder of its own.")
        return manifest

    def listing(self) -> Listing:
        # List the spans first: one that is merged meanwhile is then in the base that is listed.
        found = filter(None, map(_SPAN.fullmatch, self.place.names(CUTS)))
        spans = sorted((Span(int(each[1]), int(each[2])) for each in found), key=lambda span: (span.first, -span.last))
        bases = [int(name.partition(".")[0]) for name in self.place.names(BASES) if _BASE.fullmatch(name)]
        return Listing(max(bases, default=0), spans)

    def end(self) -> End:
        listing = self.listing()
        needed = listing.needed()
        for tried, (name, span) in enumerate(reversed(listing._replace(spans=needed).files())):
            with suppress(DamagedBackup):
                newest = self.cuts_in(self.read(name), name, span)[-1].header
                chain = [each for each in needed if each.last >= newest.start]
                has_gap = any(later.first > earlier.last + 1 for earlier, later in pairwise(chain))
                has_start = listing.base or (chain and chain[0].first <= newest.start)
                return End(
                    newest, needed[-1].last if needed else newest.number, bool(tried or has_gap or not has_start)
                )
        return End(None, needed[-1].last if needed else 0, True)

    def cuts(self, listing: Listing) -> Iterator[Cut | BadBackup]:
        """The cuts, oldest first. In place of any that cannot be read, it gives the error and goes on."""
        files, done, last_id = listing.files(), 0, ""
        while files:
            name, span = files.pop(0)
            if span and span.last <= done:
                continue
            try:
                for cut in self.cuts_in(self.read(name), name, span):
                    if cut.header.number > done:
                        if not cut.header.whole and cut.header.previous != last_id:
                            yield DamagedBackup(f"the cut before number {cut.header.number} is missing")
                        done, last_id = cut.header.number, cut.header.id
                        yield cut
            except BadBackup as damage:
                if (name, span) in (fresh := self.listing().files()):
                    yield damage
                else:  # Pruning has just put its cuts into another file.
                    files = fresh

    def cuts_in(self, file: bytes, name: str, span: Span | None) -> list[Cut]:
        """The checked cuts in a file. `span` is None for a base."""
        cuts = [*cuts_in(file, name, self.keyring)]
        if not cuts or (span and [cut.header.number for cut in cuts] != [*range(span.first, span.last + 1)]):
            raise changed(name)
        return cuts

    def cuts_of(self, span: Span) -> list[Cut]:
        return self.cuts_in(self.read(span.name), span.name, span)

    def rows(self, cut: Cut, *, lasting: bool = True) -> Iterator[Row]:
        """A cut's rows. Without `lasting`, the parts that hold lasting rows are skipped."""
        for part in cut.header.parts:
            if lasting or not part.is_lasting:
                yield from rows_in(gzip.decompress(self.checked(part.name, part.sha256)).splitlines())
        yield from rows_in(cut.lines)

    def checked(self, name: str, digest: str) -> bytes:
        data = self.read(name)
        if sha256(data).hexdigest() != digest:
            raise changed(name)
        return data

    def read(self, name: str) -> bytes:
        if (data := self.place.get(name)) is None:
            raise DamagedBackup(f"{name} is missing")
        return data

    def create(self, name: str, header: Header, rows: "RowWriter") -> Header | None:
        """Sign and write a cut or a base. None if another process wrote that file first."""
        lines = rows.finish()
        header = replace(header, parts=[*header.parts, *rows.parts])
        return header if self.place.create(name, signed(Cut(header, lines), self.keyring)) else None


class RowWriter:
    """Takes the rows of one cut or base, and writes them to parts whenever they get too many to hold."""

    def __init__(self, place: Place, owner: str, number: int) -> None:
        """A part's name has its `owner` (`CUTS` or `BASES`) and `number`, so pruning can tell when it is unused."""
        self._place = place
        self._prefix = f"{PARTS}/{owner}-{number:012}"
        self._held = {True: bytearray(), False: bytearray()}
        self.parts: list[Part] = []

    def add(self, row: Row) -> None:
        self._held[row.is_lasting] += row.line()
        if len(self._held[row.is_lasting]) > _PART_BYTES:
            self._write(row.is_lasting)

    def finish(self) -> list[bytes]:
        """Gives the lines that are in no part."""
        for is_lasting, held in self._held.items():
            if len(held) > _MOST_BYTES_WITH_HEADER:
                self._write(is_lasting)
        return b"".join(self._held.values()).splitlines(keepends=True)

    def _write(self, is_lasting: bool) -> None:
        name, data = f"{self._prefix}-{secrets.token_hex(8)}.jsonl.gz", packed(bytes(self._held[is_lasting]))
        self._place.put(name, data)
        self.parts.append(Part(name, sha256(data).hexdigest(), is_lasting))
        self._held[is_lasting].clear()
