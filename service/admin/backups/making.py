"""Makes a backup while the service runs. Whatever is named is copied after what names it, so none is missing."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

from eonlog.events.ledger import entries
from eonlog.events.records import CorruptLog, Head
from eonlog.events.store.archive import Archive, file_name
from eonlog.events.store.streams import Tail
from eonlog.service.admin.backups.folder import (
    ARCHIVE,
    FORMAT,
    MATCHES,
    OPERATORS,
    TABLES,
    BackupFolder,
    BadBackup,
    Manifest,
    Part,
    row_of,
    text_of,
)
from eonlog.service.wiring import Service

_PAGE = 500


def make_backup(
    service: Service, folder: BackupFolder, *, is_served: bool = False, advance: Callable[[], None] = lambda: None
) -> Manifest:
    """`is_served` is for a caller who knows that the service runs."""
    folder.path.mkdir(parents=True, exist_ok=True, mode=0o700)
    if any(folder.path.iterdir()):
        raise BadBackup(f"{folder.path} is not empty. Give each backup a folder of its own.")
    started_at, had_workers = service.now(), _has_workers(service)
    parts = _copy_ledger(service, folder)
    matches = _MatchCopier(service, Archive(str(folder.path / ARCHIVE)))
    parts[MATCHES] = folder.write_part(MATCHES, matches.rows(advance))
    for name, key in TABLES.items():
        if name not in parts:
            parts[name] = folder.write_part(name, _fields(service, key))
    parts[OPERATORS] = folder.write_part(OPERATORS, _operators_rows(service))
    stopped = not (is_served or had_workers or _has_workers(service) or matches.have_changed())
    keys = {entry["id"]: entry["public_key"] for entry in service.keyring.entries}
    manifest = Manifest(FORMAT, started_at, stopped, keys, parts, matches.archived, matches.left_out)
    folder.seal(manifest, service.keyring)
    return manifest


def _has_workers(service: Service) -> bool:
    return bool(service.heartbeats.alive(service.now()))


def _fields(service: Service, key: str) -> Iterator[tuple[str, str]]:
    return ((text_of(field), text_of(value)) for field, value in service.redis.hscan_iter(key, count=_PAGE))


def _copy_ledger(service: Service, folder: BackupFolder) -> dict[str, Part]:
    """As it was when its head was read: it only grows, so what came later can be told, and is left out."""
    head = {text_of(field): text_of(value) for field, value in service.redis.hgetall(entries.HEAD).items()}
    size = int(head.get("tree", "0").rpartition(" ")[2])

    def was_there(name: str, field: str, value: str) -> bool:
        if name == "ledger-nodes":
            level, number = map(int, field.split(":"))
            return (number + 1) << level <= size
        return int(field if name == "ledger-entries" else value) < size

    parts = {"ledger-head": folder.write_part("ledger-head", head.items())}
    for name in ("ledger-entries", "ledger-indexes", "ledger-nodes"):
        parts[name] = folder.write_part(name, (row for row in _fields(service, TABLES[name]) if was_there(name, *row)))
    return parts


def _operators_rows(service: Service) -> Iterator[list[Any]]:
    after = 0
    while records := service.operators_log.read(after, _PAGE):
        yield from map(row_of, records)
        after = records[-1].seq


class _MatchCopier:
    def __init__(self, service: Service, copies: Archive) -> None:
        self._service = service
        self._copies = copies
        self._lengths: dict[str, int] = {}
        self.archived = 0
        self.left_out: dict[str, str] = {}

    def rows(self, advance: Callable[[], None]) -> Iterator[dict[str, Any]]:
        # All are listed before any is read, so a fork's parent has finished by the time that it is copied.
        waiting = list(self._service.store.match_ids())
        while waiting:
            match_id = waiting.pop()
            if match_id in self._lengths or match_id in self.left_out:
                continue
            try:
                if tail := self._service.store.read(match_id):
                    yield self._row(match_id, tail)
                    self._lengths[match_id] = tail.head.seq
                    waiting += _parents(tail)  # One may have been created while the list was made.
            except CorruptLog as error:
                self.left_out[match_id] = str(error)
            advance()

    def have_changed(self) -> bool:
        return any(
            match_id not in self.left_out and head.partition(":")[0] != str(self._lengths.get(match_id))
            for match_id, head in self._service.store.heads()
        )

    def _row(self, match_id: str, tail: Tail) -> dict[str, Any]:
        row: dict[str, Any] = {"match": match_id, "head": tail.head}
        if tail.archived:
            return row | {"archived": self._copy_file(match_id, tail.head)}
        return row | {"records": [row_of(record) for record in tail.records]}

    def _copy_file(self, match_id: str, head: Head) -> str:
        data = self._service.archive.file_of(match_id, head)
        self._copies.put(file_name(match_id, head), data)
        self.archived += 1
        return sha256(data).hexdigest()


def _parents(tail: Tail) -> list[str]:
    with suppress(ValueError, LookupError, TypeError):
        return [str(tail.records[0].event["data"]["parent"]["match"])]
    return []
