"""Puts a chosen cut into an empty store. Until it is done no service starts there, and it can be run again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from eonlog.events.ledger.entries import ENTRY_FORM, Ledger
from eonlog.events.ledger.notary import Notary
from eonlog.events.records import Head, Record
from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.redis.connection import Command, Redis
from eonlog.events.signing.installation import NEWEST_KEY
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.archive import Archive, file_name
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.streams import Store, archived_head_text, head_text, seal_of
from eonlog.parallel import in_batches, in_threads
from eonlog.service.accounts.identities import ACCOUNT_IDENTITIES
from eonlog.service.accounts.records import ACCOUNT_RECORDS, Account
from eonlog.service.accounts.token_uses import ACCOUNT_TOKENS
from eonlog.service.acts import Acts
from eonlog.service.admin.archiving import NEWEST_FILE
from eonlog.service.admin.backups import ledger
from eonlog.service.admin.backups.files import BackupUnavailable
from eonlog.service.admin.backups.making import store_id
from eonlog.service.admin.backups.reading import Chosen, file_of
from eonlog.service.admin.backups.reapplying import Reapplied, Reapplier
from eonlog.service.admin.backups.rows import (
    LEDGER_ENTRIES,
    LEDGER_HEAD,
    LOG,
    TALK,
    BadBackup,
    Row,
    bytes_of,
    record_from,
)
from eonlog.service.admin.migrations.voids import OLD_VOIDS, turn_voids_into_rulings
from eonlog.service.admin.progress import Progress, no_progress
from eonlog.service.club import talk

_TABLES = redis_keys.TABLES | ledger.KEYS
_COMMANDS_AT_ONCE = 500
_ROWS_AT_ONCE = 200
_RESTORED = "restored"
"""A folder of the backup. Its file for a final cut names the store that went on with the origin."""


@dataclass(frozen=True)
class Restored:
    matches: int
    archived: int
    unfinished: int
    accounts: int
    new_origin: str | None
    """The ledger's new origin, if it got one. The unfinished matches are then unrated."""
    revocations: Reapplied


def require_empty(redis: Redis, chosen: Chosen) -> None:
    """Raise unless the store is empty and unused. An interrupted restore of this same backup counts as empty."""
    if Heartbeats(redis).alive(RedisClock(redis)()):
        raise BadBackup("A service is running on this store. Restore into an empty one, and start the service after.")
    if redis.get(redis_keys.RESTORING) == chosen.cut.store.encode():
        return
    # A service that was started and never used has made a ledger's head and has named its data folder.
    held = [name for name, key in _TABLES.items() if name not in (LEDGER_HEAD, "revocations") and redis.exists(key)]
    held += ["other logs"] * redis.exists(redis_keys.heads(redis_keys.OTHER_LOGS))
    held += ["matches"] * bool(Store(redis).count())
    held += ["a retired service"] * redis.exists(redis_keys.RETIRED)
    if held:
        raise BadBackup(f"The store is not empty: it holds {', '.join(held)}. Restore into a new one.")


@dataclass(frozen=True)
class BackupRestorer:
    redis: Redis
    archive: Archive
    keyring: Keyring
    ledger: Ledger
    notary: Notary
    acts: Acts
    reapplier: Reapplier
    now: Callable[[], int]

    def restore(
        self,
        chosen: Chosen,
        *,
        rebuild: Callable[[], object],
        may_keep_origin: bool = True,
        copies_archive: bool = True,
        progress: Progress = no_progress,
    ) -> Restored:
        """Restore a chosen cut. `rebuild` is called to make the schedule and the read models."""
        redis = self.redis
        require_empty(redis, chosen)
        redis.set(redis_keys.RESTORING, chosen.cut.store)
        _run(redis, _commands_to_clear(redis))
        with progress("Restoring logs", chosen.logs) as advance:
            writer = _Writer(advance)
            for rows in in_batches(chosen.rows.standing(self.now()), _ROWS_AT_ONCE):
                archived = [row for row in rows if row.kind == LOG and "archived" in row.value and copies_archive]
                list(in_threads(lambda row: self.archive.put(*file_of(chosen.backup, row)), archived))
                _run(redis, (command for row in rows for command in writer.commands(row)))
        if redis.exists(OLD_VOIDS):
            list(turn_voids_into_rulings(redis))
        redis.set(NEWEST_KEY, self.keyring.signing_key.id)
        origin, is_final = None, may_keep_origin and chosen.cut.final and self._take_origin(chosen)
        if not is_final:
            self.ledger.mark_unrated(writer.unfinished)  # They may have been played on, and their secrets shown.
            origin = self.notary.start_new_origin()
        counts = Store(redis).count(), writer.archived, len(writer.unfinished), redis.hlen(ACCOUNT_RECORDS)
        rebuild()
        self.acts.apply_all()
        reapplied = self.reapplier.apply(chosen.revocations, backup_at=chosen.cut.at, is_final=is_final)
        redis.hset(redis_keys.IDENTITY, "restored_from", chosen.newest.id)  # So that this backup can go on from here.
        redis.delete(redis_keys.RESTORING)
        return Restored(*counts, origin, reapplied)

    def _take_origin(self, chosen: Chosen) -> bool:
        """Claim the ledger's origin for this store. Only one store can, and only if the backup can record that."""
        with suppress(BackupUnavailable):
            return chosen.backup.place.create(f"{_RESTORED}/{chosen.cut.store}", store_id(self.redis).encode())
        return False


class _Writer:
    """Turns rows into commands. Rows may overlap, since a full copy is followed by all that changed meanwhile."""

    def __init__(self, advance: Callable[[], None]) -> None:
        self._advance = advance
        self._ends: dict[tuple[str, str], int] = {}
        self.unfinished: set[str] = set()
        self.archived = 0

    def commands(self, row: Row) -> Iterator[Command]:
        if row.kind == LOG:
            yield from self._of_log(row)
        elif row.kind == TALK:
            known = self._ends.get((TALK, row.key), 0)
            messages = row.value["messages"][max(0, known - (row.after or 0)) :]
            self._ends[TALK, row.key] = known + len(messages)
            yield from talk.commands_to_restore(row.key, [*map(bytes_of, messages)], row.value["until"], known)
        elif row.kind == LEDGER_ENTRIES:
            yield "HSET", _TABLES[row.kind], row.key, ENTRY_FORM.packed(bytes_of(row.value))
        else:
            yield "HSET", _TABLES[row.kind], bytes_of(row.key), bytes_of(row.value)
            if row.kind == "accounts":
                yield from (("HSET", index, each, bytes_of(row.key)) for index, each in _ways_to(row.value))

    def _of_log(self, row: Row) -> Iterator[Command]:
        stream, head, known = row.key, Head(*row.value["head"]), self._ends.get((LOG, row.key))
        if known is None:
            self._advance()
        elif head.seq <= known:
            return
        self._ends[LOG, stream] = head.seq
        heads = redis_keys.heads(redis_keys.partition_of(stream))
        if "archived" in row.value:
            self.archived += 1
            yield "HSET", heads, stream, archived_head_text(head)
            yield "SET", NEWEST_FILE, file_name(stream, head)
            return
        # The head first, so that a restore which is run again finds the stream.
        yield "HSET", heads, stream, head_text(head)
        records = [record for record in map(record_from, row.value["records"]) if record.seq > (known or 0)]
        for record in {each.seq: each for each in records}.values():
            yield "XADD", redis_keys.log(stream), f"{record.seq}-0", "event", record.body, "seal", seal_of(record)
        (self.unfinished.add if redis_keys.is_match(stream) and not _has_ended(records) else self.unfinished.discard)(
            stream
        )


def _commands_to_clear(redis: Redis) -> Iterator[Command]:
    """Commands that delete what an interrupted restore wrote, which may have been from a later cut."""
    yield from (("DEL", redis_keys.log(stream)) for stream, _ in Store(redis).heads())
    yield from (("DEL", redis_keys.heads(partition)) for partition in redis_keys.ALL_PARTITIONS)
    yield from (("DEL", key) for key in (*_TABLES.values(), ACCOUNT_TOKENS, ACCOUNT_IDENTITIES))


def _run(redis: Redis, commands: Iterable[Command]) -> None:
    for batch in in_batches(commands, _COMMANDS_AT_ONCE):
        pipeline = redis.pipeline(transaction=False)
        for command in batch:
            pipeline.execute_command(*command)
        pipeline.execute()


def _has_ended(records: list[Record]) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(records[-1].event["type"] == "match_ended")
    return False


def _ways_to(row: str) -> Iterator[tuple[str, str]]:
    """An account's entries in the indexes of tokens and identities.

    They are made from its record, so they cannot disagree.
    """
    try:
        account = msgspec.json.decode(bytes_of(row), type=Account)
    except (msgspec.DecodeError, UnicodeError):
        return
    yield from ((ACCOUNT_TOKENS, each) for each in account.token_hashes)
    yield from ((ACCOUNT_IDENTITIES, each.key) for each in account.identities)
