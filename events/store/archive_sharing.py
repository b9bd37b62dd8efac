"""Checks that every process has the same archive, before a match is moved to it.

The archive has one small file, the token. Each API process and worker tells Redis what it reads there. Whoever wants to
archive writes a new token, and waits until all have read it, so not even a copy of the archive passes for the archive.
"""

import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import msgspec
from redis.exceptions import RedisError

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store.archive import Archive, ArchiveUnavailable
from eonlog.events.store.heartbeats import BEAT_EVERY_SECONDS, SILENT_AFTER_MS

TOKEN_FILE = "token"
"""The file holds `PLACE NONCE`. PLACE is the archive's random id, which stays. NONCE is new at each check."""
_READERS = Space("archiving").key("readers")
_ASKED = Space("archiving").key("asked")
"""Hash: `token` is the newest token that was written, a space, and the time of writing."""

_TOKEN_LASTS_MS = 60_000
_ANSWER_WITHIN_MS = 20_000
_FORGOTTEN_AFTER_MS = 24 * 3600 * 1000
_READ_EVERY_BEATS = 30
_PRUNE_EVERY_BEATS = 1800

_ADVICE = "Give every process the same --archive: a folder that all hosts mount, or a URL."


@dataclass(frozen=True)
class Reader:
    role: Literal["API", "worker"]
    host: str
    data: str
    started_at: int
    seen_at: int
    token: str | None = None
    """What the process read in the token file. None until it has looked, and empty if it found none."""

    def __str__(self) -> str:
        return f"the {self.role} on {self.host} with --data {self.data}"

    def is_running(self, now: int) -> bool:
        return abs(now - self.seen_at) <= SILENT_AFTER_MS

    def replaces(self, other: "Reader") -> bool:
        is_alike = (self.role, self.host, self.data) == (other.role, other.host, other.data)
        return is_alike and self.started_at > other.seen_at


@dataclass(frozen=True)
class ArchiveSharing:
    redis: Redis
    archive: Archive
    now: Callable[[], int]

    def keep_reporting(self, role: Literal["API", "worker"], data: str) -> None:
        """Report this process's token from a thread.

        The process is on record before this returns, if Redis takes writes.
        """
        now, name = self.now(), secrets.token_hex(8)
        me = Reader(role, socket.gethostname(), data, now, now)
        with suppress(RedisError):
            self._store(name, me)
        threading.Thread(target=self._report_for_ever, args=(name, me), name="archive-sharing", daemon=True).start()

    def report(self, name: str, me: Reader, must_look: bool = False) -> Reader:
        if must_look or not me.token or self._asked()[0] not in ("", me.token):
            try:
                me = replace(me, token=self._token() or self._first_token())
            except ArchiveUnavailable:  # The archive may be read-only here, or away for now.
                me = replace(me, token=me.token or "")
        me = replace(me, seen_at=self.now())
        self._store(name, me)
        return me

    def is_shown(self) -> bool:
        """Whether all processes share this archive.

        False while one has yet to answer; `ArchiveUnavailable` if one has another.
        """
        if not (readers := self.readers()):
            return True
        (asked, asked_at), now = self._asked(), self.now()
        token, is_overdue = self._token(), now - asked_at > _ANSWER_WITHIN_MS
        # Whoever asked died before writing the file.
        was_never_written = is_overdue and asked not in (token, *(each.token for each in readers))
        if was_never_written or abs(now - asked_at) > _TOKEN_LASTS_MS:
            if strangers := self.strangers():  # Do not write over the token while processes disagree.
                raise ArchiveUnavailable(refusal(strangers))
            self._ask(asked, asked_at)
            return False
        # A stopped process may come back, so it is judged by the archive's id that it last read.
        others = [each for each in readers if each.token != asked and each.is_running(now)]
        others += [each for each in readers if _place(each.token) != _place(asked) and not each.is_running(now)]
        # With none on record, an API process may be about to start on another host.
        has_api = any(each.role == "API" for each in readers)
        if token == asked and has_api and not others:
            return True
        one_is_starting = any(each.token is None and now - each.started_at <= _ANSWER_WITHIN_MS for each in others)
        if (strangers := self.strangers()) or (is_overdue and not one_is_starting):
            raise ArchiveUnavailable(refusal(strangers or others))
        return False

    def readers(self) -> list[Reader]:
        """The processes that run, and those that stopped within a day and were not started again."""
        return list(self._readers()[0].values())

    def strangers(self) -> list[Reader]:
        """The processes that were seen to have another archive than this one's. This writes nothing."""
        token, (asked, asked_at), now = self._token(), self._asked(), self.now()
        is_overdue = bool(asked) and now - asked_at > _ANSWER_WITHIN_MS

        def is_stranger(reader: Reader) -> bool:
            if not reader.is_running(now):
                return not reader.token or _place(reader.token) != _place(token)
            has_a_copy = is_overdue and asked in (token, reader.token) and reader.token != token
            return reader.token is not None and (
                not reader.token or _place(reader.token) != _place(token) or has_a_copy
            )

        return list(filter(is_stranger, self.readers()))

    def _readers(self) -> tuple[dict[bytes, Reader], list[bytes]]:
        """The processes on record by name, and the names of stopped ones that a restart has replaced."""
        stored = {name: msgspec.json.decode(row, type=Reader) for name, row in self.redis.hgetall(_READERS).items()}
        stopped = {name: each for name, each in stored.items() if not each.is_running(self.now())}
        replaced = [name for name, each in stopped.items() if any(other.replaces(each) for other in stored.values())]
        return {name: each for name, each in stored.items() if name not in replaced}, replaced

    def _report_for_ever(self, name: str, me: Reader) -> None:
        for beat in count():
            with suppress(RedisError, OSError):
                me = self.report(name, me, must_look=beat % _READ_EVERY_BEATS in (0, 1))
                if beat % _PRUNE_EVERY_BEATS == _READ_EVERY_BEATS:  # By then, those that start beside it have reported.
                    self._prune()
            time.sleep(BEAT_EVERY_SECONDS)

    def _prune(self) -> None:
        (readers, gone), now = self._readers(), self.now()
        gone += [name for name, each in readers.items() if now - each.seen_at > _FORGOTTEN_AFTER_MS]
        if gone:
            self.redis.hdel(_READERS, *gone)

    def _token(self) -> str:
        return (self.archive.get(TOKEN_FILE) or b"").decode(errors="replace")

    def _first_token(self) -> str:
        """Write a new archive's token, and give it. Of the processes that start together, the first to write wins."""
        token = _new_token("").encode()
        with suppress(ArchiveUnavailable):  # Not every object store can write a file only if it is new.
            self.archive.make()
            self.archive.create(TOKEN_FILE, token)
        if not self._token():
            self.archive.put(TOKEN_FILE, token)
        return self._token()

    def _asked(self) -> tuple[str, int]:
        token, _, at = (self.redis.hget(_ASKED, "token") or b"").decode().rpartition(" ")
        return token, int(at or 0)

    def _ask(self, last: str, last_at: int) -> None:
        """Write a new token for all to read. If several processes ask at once, only one writes the file."""
        token = _new_token(self._token())
        write = [("HDEL", _ASKED, "token"), ("HSET", _ASKED, "token", f"{token} {self.now()}")]
        if write_if(self.redis, _ASKED, "token", f"{last} {last_at}" if last else "", write):
            self.archive.put(TOKEN_FILE, token.encode())

    def _store(self, name: str, reader: Reader) -> None:
        # A full Redis runs a script whose first write frees memory, and archiving is how it gets room again.
        write: list[Command] = [("HDEL", _READERS, name), ("HSET", _READERS, name, msgspec.json.encode(reader))]
        write_if(self.redis, _READERS, "", "", write)


def _place(token: str | None) -> str:
    return (token or "").partition(" ")[0]


def _new_token(last: str) -> str:
    return f"{_place(last) or secrets.token_hex(8)} {secrets.token_hex(8)}"


def refusal(strangers: list[Reader]) -> str:
    named = ", ".join(dict.fromkeys(map(str, strangers))) or "an API process"
    has_stopped = "One that has stopped counts for a day, or until it starts again."
    return f"This archive is not shown to be shared with {named}, so matches stay in Redis. {_ADVICE} {has_stopped}"
