"""Puts a checked backup into an empty store. Until it is done no service starts there, and it can be run again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from eonlog.events.ledger import entries
from eonlog.events.records import Head, Record
from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.redis.connection import Command, Redis
from eonlog.events.signing.installation import NEWEST_KEY
from eonlog.events.store.archive import Archive, file_name
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.streams import Store, archived_head_text, head_text, seal_of
from eonlog.service.accounts.records import Account
from eonlog.service.admin.archiving import NEWEST_FILE
from eonlog.service.admin.backups.folder import (
    ARCHIVE,
    MATCHES,
    OPERATORS,
    TABLES,
    BackupFolder,
    BadBackup,
    Manifest,
    bytes_of,
    record_from,
)
from eonlog.service.ledger import mark_unrated, start_new_origin
from eonlog.service.wiring import Service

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
    held += ["an operators' log"] * redis.exists(redis_keys.OPERATORS_LOG) + ["matches"] * bool(Store(redis).count())
    if held:
        raise BadBackup(f"The store is not empty: it holds {', '.join(held)}. Restore into a new one.")


def restore_backup(
    service: Service,
    folder: BackupFolder,
    manifest: Manifest,
    *,
    rebuild: Callable[[], None],
    new_origin: bool = False,
    advance: Callable[[], None] = lambda: None,
) -> Restored:
    """`rebuild` makes the schedule and the read models."""
    redis = service.redis
    require_empty(redis, manifest)
    redis.set(redis_keys.RESTORING, _name_of(manifest))
    unfinished: list[str] = []
    _run(redis, _match_commands(service, folder, unfinished, advance))
    _run(redis, _table_commands(folder))
    _run(redis, _stream_commands(redis_keys.OPERATORS_LOG, map(record_from, folder.rows(OPERATORS))))
    redis.set(NEWEST_KEY, service.keyring.signing_key.id)
    origin = None
    if new_origin or not manifest.stopped:
        mark_unrated(service, unfinished)
        origin = start_new_origin(service)
    rebuild()
    redis.delete(redis_keys.RESTORING)
    parts = manifest.parts
    return Restored(parts[MATCHES].lines, manifest.archived, len(unfinished), parts["accounts"].lines, origin)


def _name_of(manifest: Manifest) -> str:
    return f"{manifest.at} {manifest.parts[MATCHES].sha256}"


def _run(redis: Redis, commands: Iterator[Command]) -> None:
    while batch := list(islice(commands, _COMMANDS_AT_ONCE)):
        pipeline = redis.pipeline(transaction=False)
        for command in batch:
            pipeline.execute_command(*command)
        pipeline.execute()


def _match_commands(
    service: Service, folder: BackupFolder, unfinished: list[str], advance: Callable[[], None]
) -> Iterator[Command]:
    copies = Archive(str(folder.path / ARCHIVE))
    for row in folder.rows(MATCHES):
        match_id, head = row["match"], Head(*row["head"])
        heads = redis_keys.heads(redis_keys.partition_of(match_id))
        if "archived" in row:
            service.archive.put(file_name(match_id, head), copies.file_of(match_id, head))
            yield "HSET", heads, match_id, archived_head_text(head)
            yield "SET", NEWEST_FILE, file_name(match_id, head)
        else:
            records = [record_from(each) for each in row["records"]]
            yield from _stream_commands(redis_keys.log(match_id), records)
            yield "HSET", heads, match_id, head_text(head)
            if not _has_ended(records):
                unfinished.append(match_id)
        advance()


def _has_ended(records: list[Record]) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(records[-1].event["type"] == "match_ended")
    return False


def _stream_commands(key: str, records: Iterable[Record]) -> Iterator[Command]:
    yield "DEL", key
    for record in records:
        yield "XADD", key, f"{record.seq}-0", "event", record.body, "seal", seal_of(record)


def _table_commands(folder: BackupFolder) -> Iterator[Command]:
    for name, key in TABLES.items():
        yield "DEL", key
        for field, value in folder.rows(name):
            yield "HSET", key, bytes_of(field), bytes_of(value)
    for account_id, row in folder.rows("accounts"):
        for token_hash in _token_hashes(row):
            yield "HSET", redis_keys.ACCOUNT_TOKENS, token_hash, account_id


def _token_hashes(row: Any) -> set[str]:
    """The index of tokens is made from the records, since two copies made a moment apart could disagree."""
    try:
        return msgspec.json.decode(bytes_of(row), type=Account).token_hashes
    except msgspec.DecodeError:
        return set()
