"""Brings a backup up to date, by adding one cut. The service may be running, and so may another backup."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, write_all
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.archive import Archive, file_name
from eonlog.events.store.bookmarks import BookmarkGone
from eonlog.events.store.streams import Store
from eonlog.projections.matches.cache import Matches
from eonlog.service.admin.backups import records
from eonlog.service.admin.backups.changes import Changes, changes_since, present_ends
from eonlog.service.admin.backups.cuts import Cut, Header, LedgerEnd
from eonlog.service.admin.backups.files import ARCHIVE, CUTS, Backup, End, RowWriter, Span
from eonlog.service.admin.backups.ledger import LEDGER, LedgerCopier
from eonlog.service.admin.backups.logs import LogCopier
from eonlog.service.admin.backups.rows import LEDGER_HEAD, LOG, BadBackup, Row

USUAL_DAYS = 14


def store_id(redis: Redis) -> str:
    while not (stored := redis.hget(redis_keys.IDENTITY, "id")):
        write_all(redis, [("HSETNX", redis_keys.IDENTITY, "id", secrets.token_hex(8))], even_if_full=True)
    return str(stored.decode())


class _StartAfresh(Exception):
    """The store has lost something that the backup has, as after a failover, so a whole cut is needed."""


@dataclass(frozen=True)
class BackupMaker:
    store: Store
    archive: Archive
    matches: Matches
    keyring: Keyring
    now: Callable[[], int]

    def update(
        self,
        backup: Backup,
        *,
        days: float | None = None,
        whole: bool = False,
        try_faults_again: bool = True,
        advance: Callable[[], None] = lambda: None,
    ) -> Header:
        """Add a cut, and give the newest header, with the time up to which the backup is now known to hold everything.

        With `whole`, everything is copied again, and nothing in the backup is trusted.
        """
        backup_id, starts_afresh = backup.begin()["id"], whole
        while True:
            end = backup.end()
            header = self._next_header(backup, end, days, starts_afresh)
            # Only one backup is final, or two restores could each keep the origin.
            header = replace(header, final=self.store.redis.get(redis_keys.RETIRED) == backup_id.encode())
            try:
                if made := _Cutting(self, backup, end.newest, header, advance).run(try_faults_again, not whole):
                    return made
                starts_afresh = whole
            except (BookmarkGone, _StartAfresh):
                starts_afresh = True

    def retire_for(self, backup: Backup) -> None:
        """Retire the store, so that the next cut of this backup is final."""
        redis, backup_id = self.store.redis, backup.begin()["id"]
        write_all(redis, [("SET", redis_keys.RETIRED, backup_id, "NX")], even_if_full=True)
        self.require_unretired_but_for(backup)

    def require_unretired_but_for(self, backup: Backup) -> None:
        retired_for = self.store.redis.get(redis_keys.RETIRED)
        if retired_for and retired_for.decode() != (backup.manifest() or {}).get("id"):
            raise BadBackup("This store was retired for another backup, and only one can be final. Leave out --final.")

    def _next_header(self, backup: Backup, end: End, days: float | None, whole: bool) -> Header:
        redis, last, number = self.store.redis, end.newest, end.number + 1
        store, kept = store_id(redis), str(float(USUAL_DAYS if days is None else days))
        if last is None:
            return Header(number, secrets.token_hex(8), "", self.now(), store, kept, number)
        # Otherwise an empty store, started where one was lost, would bury the backup of the lost one.
        if last.store != store and redis.hget(redis_keys.IDENTITY, "restored_from") != last.id.encode():
            raise BadBackup(
                f"{backup.name} is the backup of another store. Restore it, or give this one a folder of its own."
            )
        start = number if whole or end.is_broken or last.store != store else last.start
        return Header(
            number, secrets.token_hex(8), last.id, self.now(), store, last.days if days is None else kept, start
        )


class _Cutting:
    def __init__(
        self, maker: BackupMaker, backup: Backup, last: Header | None, header: Header, advance: Callable[[], None]
    ) -> None:
        self._maker = maker
        self._redis = maker.store.redis
        self._backup = backup
        self._header = header
        self._advance = advance
        self._last = None if header.whole else last
        self._rows = RowWriter(backup.place, CUTS, header.number)
        self._logs = LogCopier(maker.store, maker.archive, maker.matches, maker.keyring, backup.place)
        self._damaged = self._logs.damaged
        self._ledger = LedgerCopier(self._redis, maker.keyring, self._damaged)

    def run(self, try_faults_again: bool, trusts_files: bool) -> Header | None:
        """Make the cut, and give its header. None if another process was first."""
        last = self._last
        if last is None:
            # What changes during the full copy is then copied again, which makes it consistent.
            bookmarks, ledger = present_ends(self._redis), LedgerEnd()
            self._logs.files = _archived_files(self._backup) if trusts_files else {}
            self._copy_everything()
        elif not self._ledger.extends(last.ledger):
            raise _StartAfresh
        else:
            bookmarks, ledger = last.bookmarks, last.ledger
            self._logs.left_out |= last.left_out
            self._damaged |= last.damaged
            if try_faults_again:
                self._copy_what_is_mended(last)
        changes, at = changes_since(self._redis, bookmarks), self._maker.now()
        header = self._copy_changes(changes, ledger, at)
        if last and _says_the_same(header, last) and 0 <= at - last.at < max(last.slack_ms, _QUIET_MS):
            return replace(last, at=at)
        return self._backup.create(Span(header.number, header.number).name, header, self._rows)

    def _copy_everything(self) -> None:
        streams = {name for name, _ in self._maker.store.heads()} | {redis_keys.OPERATORS_LOG}
        for row in self._logs.whole(streams):
            self._add([row])
            self._advance()
        self._add(records.all_rows(self._redis))
        # A log that has lost its head is in no list of streams.
        for name, found in self._maker.matches.damage.found().items():
            if name not in streams and not self._maker.store.head(name).seq:
                self._logs.left_out.setdefault(name, found["cause"])

    def _copy_what_is_mended(self, last: Header) -> None:
        """Copy again what the last cut found faulty, if it is sound now.

        A damaged copy must not replace a sound beginning.
        """
        names = {*last.left_out, *last.damaged}
        self._add(row for row in self._logs.afresh(names) if row and row.key not in self._damaged)
        for name in names:
            self._add(row for row in records.rows_named(self._redis, name) if row.value and not records.check(row)[1])
        if self._damaged.pop(LEDGER, None):
            self._add(self._ledger.rows(range(last.ledger.size)))

    def _copy_changes(self, changes: Changes, ledger: LedgerEnd, at: int) -> Header:
        self._add(self._logs.afresh(changes.archived))
        for row in self._logs.ends(changes.logs):
            self._add([row])
            self._advance()
        self._add(changes.records)
        end = self._ledger.end_of(changes.ledger_head)
        if end.size < ledger.size:
            raise _StartAfresh
        self._add(self._ledger.rows(range(ledger.size, end.size)))
        self._ledger.check_head(head := changes.ledger_head, end.size)
        if end.head != ledger.head:  # A new origin has no checkpoint at first.
            self._add(Row(LEDGER_HEAD, name, head.get(name)) for name in sorted({*head, "checkpoint"}))
        closed = self._maker.matches.damage.closed() if self._damaged or self._logs.left_out else set()
        # An operator has dealt with those that are closed.
        left_out = {name: cause for name, cause in self._logs.left_out.items() if name not in closed}
        return replace(
            self._header,
            at=at,
            bookmarks=changes.bookmarks,
            ledger=end,
            matches=self._maker.store.count() - sum(map(redis_keys.is_match, left_out)),
            archived=len(self._logs.archived) + (self._last.archived if self._last else 0),
            accounts=self._redis.hlen(redis_keys.TABLES["accounts"]),
            left_out=left_out,
            damaged={name: cause for name, cause in self._damaged.items() if name not in {*closed, *left_out}},
        )

    def _add(self, rows: Iterable[Row | None]) -> None:
        for row in filter(None, rows):
            name, cause = records.check(row)
            if cause:
                self._damaged[name] = cause
            else:
                self._damaged.pop(name, None)
            self._rows.add(row)


_QUIET_MS = 60_000
"""While nothing is new, cuts are at least this far apart. They still come, since pruning keeps only what has a cut."""


def _says_the_same(new: Header, old: Header) -> bool:
    return all(
        getattr(new, each) == getattr(old, each)
        for each in ("bookmarks", "ledger", "left_out", "damaged", "days", "final")
    )


def _archived_files(backup: Backup) -> dict[str, str]:
    """The archived files that earlier cuts name, with their hashes, so a new full copy need not fetch them again."""
    named: dict[str, str] = {}
    for cut in backup.cuts(backup.listing()):
        with suppress(BadBackup):
            for row in backup.rows(cut) if isinstance(cut, Cut) else ():
                if row.kind == LOG and "archived" in row.value:
                    named[file_name(row.key, Head(*row.value["head"]))] = row.value["archived"]
    folders = {name.partition("/")[0] for name in named}
    present = {f"{folder}/{name}" for folder in folders for name in backup.place.names(f"{ARCHIVE}/{folder}")}
    return {name: digest for name, digest in named.items() if name in present}
