"""What has been taken from each account, invitation and title, so that no restore gives it back.

Records are kept for good, so they hold ids, hashes and operators' reasons, and nothing that a player wrote.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
import structlog
from redis.exceptions import ResponseError

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import ACCOUNTS, RETIRED, TABLES
from eonlog.service.accounts.revocation_file import RevocationFile

log = structlog.get_logger()

REVOCATIONS = TABLES["revocations"]
"""Hash: the newest record of each id."""
_UNFILED = ACCOUNTS.key("unfiled")
"""Hash: the records that may not be in the data folder's file yet."""

FOLDER = "folder"
"""The id of the record that says which data folder has all of this store's revocations, if any has."""


class Access(msgspec.Struct, frozen=True, omit_defaults=True):
    """The ways into an account, and what it may do."""

    token_hash: str
    next_token_hash: str | None = None
    recovery_hash: str | None = None
    is_recovering: bool = False
    suspended: bool = False
    webhook_hash: str | None = None
    packs: tuple[str, ...] = ()
    suspension: dict[str, Any] | None = None
    other_token_hashes: tuple[str, ...] = ()
    links: dict[str, bool] = {}
    """By the id of each identity's link, whether it is confirmed."""


class Revocation(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is left of an account's access, an invitation or a title.

    Grants are recorded too, or an earlier record would undo them.
    """

    id: str
    at: int = 0
    gone: bool = False
    access: Access | None = None
    uses_left: int | None = None
    seal: str | None = None
    grounds: dict[str, Any] | None = None
    """For a title's removal: its `reason`, and its time `at`."""

    def outdates(self, other: "Revocation | None") -> bool:
        """Whether this record wins over another.

        What is gone stays gone, even if a restored store has changed it since.
        """
        return other is None or (self.gone, self.at) > (other.gone, other.at)


def parse(row: bytes | None) -> Revocation | None:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(row or b"", type=Revocation)
    return None


class Newest(dict[str, Revocation]):
    """The newest revocation of each id."""

    def __init__(self, rows: Iterable[bytes] = ()) -> None:
        self.is_damaged = False
        for record in map(parse, rows):
            if record:
                self.add([record])
            else:
                self.is_damaged = True

    def add(self, records: Iterable[Revocation]) -> None:
        self.update((each.id, each) for each in records if each.outdates(self.get(each.id)))

    def lacks(self, others: "Newest") -> list[Revocation]:
        return [each for each in others.values() if each.id != FOLDER and each.outdates(self.get(each.id))]


@dataclass(frozen=True)
class Revocations:
    redis: Redis
    file: RevocationFile
    is_private: bool
    """The store is the data folder's own Redis, so all its processes write to this one file."""
    now: Callable[[], int]

    def recording(self, record: Revocation) -> list[Command]:
        """Commands that store a record, as part of the write that makes the change. Call `file_new` after it."""
        before = self.redis.hget(REVOCATIONS, record.id) or b""
        at = max(self.now(), last.at + 1 if (last := parse(before)) else 0)
        row = msgspec.json.encode(msgspec.structs.replace(record, at=at))
        keys = [REVOCATIONS] if record.id == FOLDER else [REVOCATIONS, _UNFILED]
        return [("EXPECT", REVOCATIONS, record.id, before), *(("HSET", key, record.id, row) for key in keys)]

    def file_new(self) -> None:
        """Append new records to the data folder's file, even those of a process that was killed first."""
        if rows := self.redis.hgetall(_UNFILED):
            self._append(rows.values())
        for field, row in rows.items():
            write_if(self.redis, _UNFILED, field, row, [("HDEL", _UNFILED, field)])

    def stored(self) -> Newest:
        return Newest(row for _, row in self.redis.hscan_iter(REVOCATIONS, count=1000))

    def take_over(self, records: Newest) -> None:
        """After a restore, store these records. They keep their times, so that a later one that turns up still wins."""
        for record in records.values():
            before = self.redis.hget(REVOCATIONS, record.id) or b""
            if record.outdates(parse(before)):
                write: Command = "HSET", REVOCATIONS, record.id, msgspec.json.encode(record)
                write_if(self.redis, REVOCATIONS, record.id, before, [write])
        self._fill_file()
        self.open()

    def open(self) -> None:
        """As a process starts: note in the store, and so in its backups, whether this folder sees all revocations."""
        seal = None
        if self.is_private and not self.redis.exists(RETIRED):  # A retired store may go on in any other folder.
            with suppress(OSError):
                seal = self.file.make_seal()
        else:
            self.file.break_seal()
        with suppress(ResponseError):  # A Redis that takes no writes can still be read.
            self.file_new()
            before = self.redis.hget(REVOCATIONS, FOLDER) or b""
            if seal != (last.seal if (last := parse(before)) else None):
                self._fill_file()
                write_if(self.redis, REVOCATIONS, FOLDER, before, self.recording(Revocation(FOLDER, seal=seal)))

    def _fill_file(self) -> None:
        with suppress(OSError):
            if lacking := Newest(self.file.lines()).lacks(self.stored()):
                self._append(map(msgspec.json.encode, lacking))

    def _append(self, rows: Iterable[bytes]) -> None:
        try:
            self.file.append(rows)
        except OSError as error:  # A host with its own Redis and keyring may have no folder that it can write.
            self.file.break_seal()
            log.warning("revocation_not_kept", file=str(self.file.path), error=error.strerror)
