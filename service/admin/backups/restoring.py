"""Puts a checked backup into an empty store. Until it is done no service starts there, and it can be run again."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from eonlog.events.ledger import entries
from eonlog.events.ledger.entries import Ledger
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
from eonlog.service.accounts.records import ACCOUNT_TOKENS, Account
from eonlog.service.admin.archiving import NEWEST_FILE
from eonlog.service.admin.backups.folder import (
    ARCHIVE,
    MATCHES,
    TABLES,
    BackupFolder,
    BadBackup,
    Manifest,
    bytes_of,
    record_from,
)

_COMMANDS_AT_ONCE = 500


@dataclass(frozen=True)
class Restored:
    matches: int
    archived: int
    unfinished: int
    accounts: int
    new_origin: str | None
    """With one, the unfinished matches are unrated."""


def require_empty(redis: Redis, manifest: Manifest) -> None:
    """A store that holds only an interrupted restore of this same backup counts as empty."""
    if Heartbeats(redis).alive(RedisClock(redis)()):
        raise BadBackup("A service is running on this store. Restore into an empty one, and start the service after.")
    if redis.get(redis_keys.RESTORING) == _name_of(manifest).encode():
        return
    # A service that was started and never used has made a ledger's head, and no more.
    held = [name for name, key in TABLES.items() if key != entries.HEAD and redis.exists(key)]
    held += ["an operators' log"] * redis.exists(redis_keys.log(redis_keys.OPERATORS_LOG))
    held += ["matches"] * bool(Store(redis).count())
    if held:
        raise BadBackup(f"The store is not empty: it holds {', '.join(held)}. Restore into a new one.")


@dataclass(frozen=True)
class BackupRestorer:
    redis: Redis
    archive: Archive
    keyring: Keyring
    ledger: Ledger
    notary: Notary

    def restore(
        self,
        folder: BackupFolder,
        manifest: Manifest,
        *,
        rebuild: Callable[[], object],
        new_origin: bool = False,
        advance: Callable[[], None] = lambda: None,
    ) -> Restored:
        """`rebuild` makes the schedule and the read models."""
        redis = self.redis
        require_empty(redis, manifest)
        redis.set(redis_keys.RESTORING, _name_of(manifest))
        unfinished: list[str] = []
        _run(redis, self._stream_commands(folder, manifest, unfinished, advance))
        _run(redis, _table_commands(folder, manifest))
        redis.set(NEWEST_KEY, self.keyring.signing_key.id)
        origin = None
        if new_origin or not manifest.stopped:
            self.ledger.mark_unrated(unfinished)  # They may have been played on, and their secrets shown.
            origin = self.notary.start_new_origin()
        rebuild()
        redis.delete(redis_keys.RESTORING)
        parts = manifest.parts
        return Restored(parts[MATCHES].lines, manifest.archived, len(unfinished), parts["accounts"].lines, origin)

    def _stream_commands(
        self, folder: BackupFolder, manifest: Manifest, unfinished: list[str], advance: Callable[[], None]
    ) -> Iterator[Command]:
        copies = Archive(str(folder.path / ARCHIVE))
        for row in folder.streams(manifest):
            stream, head = row["match"], Head(*row["head"])
            heads, log = redis_keys.heads(redis_keys.partition_of(stream)), redis_keys.log(stream)
            if "archived" in row:
                self.archive.put(file_name(stream, head), copies.file_of(stream, head))
                yield "HSET", heads, stream, archived_head_text(head)
                yield "SET", NEWEST_FILE, file_name(stream, head)
            else:
                records = [record_from(each) for each in row["records"]]
                yield "DEL", log
                for record in records:
                    yield "XADD", log, f"{record.seq}-0", "event", record.body, "seal", seal_of(record)
                yield "HSET", heads, stream, head_text(head)
                if redis_keys.is_match(stream) and not _has_ended(records):
                    unfinished.append(stream)
            advance()


def _name_of(manifest: Manifest) -> str:
    return f"{manifest.at} {manifest.parts[MATCHES].sha256}"


def _run(redis: Redis, commands: Iterator[Command]) -> None:
    while batch := list(islice(commands, _COMMANDS_AT_ONCE)):
        pipeline = redis.pipeline(transaction=False)
        for command in batch:
            pipeline.execute_command(*command)
        pipeline.execute()


def _has_ended(records: list[Record]) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(records[-1].event["type"] == "match_ended")
    return False


def _table_commands(folder: BackupFolder, manifest: Manifest) -> Iterator[Command]:
    for name, key in TABLES.items():
        yield "DEL", key
        # A backup by an earlier release lacks the tables that came later.
        for field, value in folder.rows(name) if name in manifest.parts else ():
            yield "HSET", key, bytes_of(field), bytes_of(value)
    for account_id, row in folder.rows("accounts"):
        for token_hash in _token_hashes(row):
            yield "HSET", ACCOUNT_TOKENS, token_hash, account_id


def _token_hashes(row: Any) -> set[str]:
    """The index of tokens is made from the records, since two copies made a moment apart could disagree."""
    try:
        return msgspec.json.decode(bytes_of(row), type=Account).token_hashes
    except msgspec.DecodeError:
        return set()
