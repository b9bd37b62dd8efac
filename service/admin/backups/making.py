"""Makes a backup while the service runs. Whatever is named is copied after what names it, so none is missing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from typing import Any

from eonlog.events.canonical import digest
from eonlog.events.ledger import entries
from eonlog.events.records import NO_EVENTS, CorruptLog, Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.archive import Archive, export_in, file_name
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.streams import Store, Tail
from eonlog.projections.matches.cache import Matches
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.admin.backups.checking import damage_in_tables
from eonlog.service.admin.backups.folder import (
    ARCHIVE,
    FORMAT,
    MATCHES,
    OTHER_LOGS,
    TABLES,
    BackupFolder,
    BadBackup,
    Manifest,
    Part,
    row_of,
    text_of,
)

_PAGE = 500


@dataclass(frozen=True)
class BackupMaker:
    store: Store
    archive: Archive
    matches: Matches
    keyring: Keyring
    heartbeats: Heartbeats
    now: Callable[[], int]

    def make(
        self, folder: BackupFolder, *, is_served: bool = False, advance: Callable[[], None] = lambda: None
    ) -> Manifest:
        """`is_served` is for a caller who knows that the service runs."""
        folder.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        if any(folder.path.iterdir()):
            raise BadBackup(f"{folder.path} is not empty. Give each backup a folder of its own.")
        redis, started_at, had_workers = self.store.redis, self.now(), self._has_workers()
        parts = _copy_ledger(redis, folder)
        streams = _StreamCopier(self.store, self.archive, self.matches, Archive(str(folder.path / ARCHIVE)))
        # A tournament's log names the results of its matches, so it is copied as far as it went before they were.
        streams.stop_at_present_heads(filter(is_tournament, dict(self.store.heads([redis_keys.OTHER_LOGS]))))
        parts[MATCHES] = folder.write_part(MATCHES, streams.rows(self.store.match_ids(), advance))
        for name, key in TABLES.items():
            if name not in parts:
                parts[name] = folder.write_part(name, _fields(redis, key))
        # After the accounts, so that no token is copied that the operators' log does not know.
        tournaments = filter(is_tournament, dict(self.store.heads([redis_keys.OTHER_LOGS])))
        operators = streams.operators_row(OperatorsCheck(self.store, self.keyring))
        parts[OTHER_LOGS] = folder.write_part(OTHER_LOGS, chain(operators, streams.rows(tournaments, lambda: None)))
        # A log that has lost its head is in no list of streams.
        for name, found in self.matches.damage.found().items():
            if name not in streams.heads:
                streams.left_out.setdefault(name, found["cause"])
        stopped = not (is_served or had_workers or self._has_workers() or streams.have_changed())
        keys = {entry["id"]: entry["public_key"] for entry in self.keyring.entries}
        damaged = dict(damage_in_tables(folder, streams.heads, [*keys.values()])) | streams.damaged
        # An operator has dealt with those that are closed.
        closed = self.matches.damage.closed()
        left_out = {name: cause for name, cause in streams.left_out.items() if name not in closed}
        damaged = {name: cause for name, cause in damaged.items() if name not in closed and name not in left_out}
        manifest = Manifest(FORMAT, started_at, stopped, keys, parts, streams.archived, left_out, damaged)
        folder.seal(manifest, self.keyring)
        return manifest

    def _has_workers(self) -> bool:
        return bool(self.heartbeats.alive(self.now()))


def _fields(redis: Redis, key: str) -> Iterator[tuple[str, str]]:
    return ((text_of(field), text_of(value)) for field, value in redis.hscan_iter(key, count=_PAGE))


def _copy_ledger(redis: Redis, folder: BackupFolder) -> dict[str, Part]:
    """As it was when its head was read: it only grows, so what came later can be told, and is left out."""
    head = {text_of(field): text_of(value) for field, value in redis.hgetall(entries.HEAD).items()}
    size = int(head.get("tree", "0").rpartition(" ")[2])

    def was_there(name: str, field: str, value: str) -> bool:
        if name == "ledger-nodes":
            level, number = map(int, field.split(":"))
            return (number + 1) << level <= size
        return int(field if name == "ledger-entries" else value) < size

    parts = {"ledger-head": folder.write_part("ledger-head", head.items())}
    for name in ("ledger-entries", "ledger-indexes", "ledger-nodes"):
        parts[name] = folder.write_part(name, (row for row in _fields(redis, TABLES[name]) if was_there(name, *row)))
    return parts


class _StreamCopier:
    def __init__(self, store: Store, archive: Archive, matches: Matches, copies: Archive) -> None:
        self._store = store
        self._matches = matches
        self._archive = archive
        self._copies = copies
        self.heads: dict[str, Head] = {}
        self.damaged: dict[str, str] = {}
        self._stops: dict[str, int] = {}
        self.archived = 0
        self.left_out: dict[str, str] = {}

    def stop_at_present_heads(self, streams: Iterable[str]) -> None:
        for stream in streams:
            with suppress(CorruptLog):  # Copying it will say so.
                self._stops[stream] = self._store.head(stream).seq

    def rows(self, streams: Iterable[str], advance: Callable[[], None]) -> Iterator[dict[str, Any]]:
        # All are listed before any is read, so a fork's parent has finished by the time that it is copied.
        waiting = list(streams)
        while waiting:
            stream = waiting.pop()
            if stream in self.heads or stream in self.left_out:
                continue
            try:
                if tail := self._store.read(stream):
                    tail = self._up_to_its_stop(stream, tail)
                    yield self._row(stream, tail)
                    self.heads[stream] = tail.head
                    waiting += _parents(tail)  # One may have been created while the list was made.
            except CorruptLog as error:
                self.left_out[stream] = str(error)
                self._matches.damage.note(stream, error)
            advance()

    def operators_row(self, check: OperatorsCheck) -> Iterator[dict[str, Any]]:
        """This log goes on after damage, so one bad entry must not keep all the later ones out of every backup."""
        end = check.end()
        # Of entries that share a `seq`, the oldest. A restore could store no more.
        by_seq = {record.seq: record for _, record in check.stored() if 0 < record.seq <= end.head.seq}
        try:
            check.inspect()
        except CorruptLog as error:
            self.damaged[redis_keys.OPERATORS_LOG] = str(error)
        if end.head.seq:
            self.heads[redis_keys.OPERATORS_LOG] = end.head
            records = [row_of(record) for record in reversed(by_seq.values())]
            yield {"match": redis_keys.OPERATORS_LOG, "head": end.head, "records": records}

    def _up_to_its_stop(self, stream: str, tail: Tail) -> Tail:
        """Of a tournament that has been created since, only that is kept."""
        stop = self._stops.get(stream, 1) if is_tournament(stream) else tail.head.seq
        return Tail(records[-1].head, records) if stop < tail.head.seq and (records := tail.records[:stop]) else tail

    def have_changed(self) -> bool:
        return any(
            stream not in self.left_out and head.partition(":")[0] != str(self.heads.get(stream, NO_EVENTS).seq)
            for stream, head in self._store.heads()
        )

    def _row(self, stream: str, tail: Tail) -> dict[str, Any]:
        row: dict[str, Any] = {"match": stream, "head": tail.head}
        if tail.archived:
            return row | {"archived": self._copy_file(stream, tail.head)}
        try:
            self._matches.check(stream, tail)
        except CorruptLog as error:  # What is left of it is the only evidence, so it is copied all the same.
            self.damaged[stream] = str(error)
            self._matches.damage.note(stream, error)
        return row | {"records": [row_of(record) for record in tail.records]}

    def _copy_file(self, stream: str, head: Head) -> str:
        """A damaged file is left out, since a restore would put it in place of a sound one."""
        data = self._archive.file_of(stream, head)
        export = export_in(data, stream)
        self._matches.check(stream, Tail(head, list(export.records), archived=True))
        created = export.records[0].event
        if export.match != stream or digest(export.pack) != created["data"]["pack_hash"]:
            raise CorruptLog(stream, 1, "its file in the archive has the header of another log")
        self._copies.put(file_name(stream, head), data)
        self.archived += 1
        return sha256(data).hexdigest()


def _parents(tail: Tail) -> list[str]:
    with suppress(ValueError, LookupError, TypeError):
        return [str(tail.records[0].event["data"]["parent"]["match"])]
    return []
