"""Reads, as rows, what is in no log: the tables and the talk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec

from eonlog.events.redis.connection import Redis, primary_of
from eonlog.events.redis.redis_keys import TABLES
from eonlog.parallel import in_batches
from eonlog.service.accounts.records import Account
from eonlog.service.admin.backups.rows import TALK, Row, bytes_of, text_of
from eonlog.service.club.talk import MESSAGES

_PAGE = 500
_KINDS = {key: kind for kind, key in TABLES.items()}
_REVOCATIONS = TABLES["revocations"]
_PACK = "pack "


def all_rows(redis: Redis) -> Iterator[Row]:
    for kind, key in TABLES.items():
        yield from (Row(kind, text_of(name), text_of(value)) for name, value in redis.hscan_iter(key, count=_PAGE))
    for key in primary_of(redis, MESSAGES).scan_iter(match=f"{MESSAGES}*", count=5000):
        yield _talk(redis, text_of(key), 0)


def changed_rows(redis: Redis, notes: Iterable[bytes]) -> Iterator[Row]:
    """The current rows that these notes name.

    A note has a key, and then fields or a number of messages, each on a line.
    """
    named: dict[str, set[bytes]] = defaultdict(set)
    for first, *rest in (note.split(b"\n") for note in notes):
        named[text_of(first)].update(rest)
    # Each account's revocation is read after it, so that a restore never applies an older one.
    named[_REVOCATIONS] = named.pop(_REVOCATIONS, set()) | named.get(TABLES["accounts"], set())
    for key, names in named.items():
        if key in _KINDS:
            yield from _fields(redis, _KINDS[key], sorted(names))
        elif key.startswith(MESSAGES):
            yield _talk(redis, key, min((int(each) for each in names if each.isdigit()), default=0))


def rows_named(redis: Redis, name: str) -> Iterator[Row]:
    """The current row of the pack or account to which `check` gives this name."""
    return _fields(redis, "packs" if name.startswith(_PACK) else "accounts", [bytes_of(name.removeprefix(_PACK))])


def check(row: Row) -> tuple[str, str | None]:
    """A row's name in lists of damage, and how it is damaged, if it is."""
    if row.kind == "packs":
        is_sound = row.value is None or sha256(bytes_of(row.value)).hexdigest() == row.key
        return _PACK + row.key, None if is_sound else "The stored pack does not have its hash."
    if row.kind != "accounts":
        return "", None
    try:
        msgspec.json.decode(bytes_of(row.value or "null"), type=Account | None)
    except (msgspec.DecodeError, UnicodeError):
        return row.key, "The stored account cannot be read."
    return row.key, None


def _fields(redis: Redis, kind: str, names: list[bytes]) -> Iterator[Row]:
    for some in in_batches(names, _PAGE):
        for name, value in zip(some, redis.hmget(TABLES[kind], some), strict=True):
            yield Row(kind, text_of(name), None if value is None else text_of(value))


def _talk(redis: Redis, key: str, after: int) -> Row:
    messages, until = redis.pipeline(transaction=False).lrange(key, after, -1).pexpiretime(key).execute()
    match_id = key.removeprefix(MESSAGES)
    if until < 0:  # It has expired.
        return Row(TALK, match_id, None)
    return Row(TALK, match_id, {"messages": [*map(text_of, messages)], "until": until}, after or None)
