"""The rulings on each finished match, as the operators' log gives them, and what they change in a reply."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from eonlog.events.records import Event
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import LEDGER, TABLES
from eonlog.projections.matches.views import timestamp
from eonlog.referee.winners import Ruling, is_void, winners_of

MATCH_VOIDED = "match_voided"
RESULT_CORRECTED = "result_corrected"
RULING_EVENTS = (MATCH_VOIDED, RESULT_CORRECTED)

RULINGS = TABLES["ledger-rulings"]
_VERSION = LEDGER.key("rulings-version")


class _Kept(msgspec.Struct):
    place: tuple[int, int]
    """The time and `seq` of its entry in the operators' log. A lost log begins at 1 again, but at a later time."""
    ruling: Ruling


def ruling_in(entry: Event) -> Ruling:
    """The ruling in an event of the operators' log, whose type is one of `RULING_EVENTS`."""
    data, kind = entry["data"], "void" if entry["type"] == MATCH_VOIDED else "result"
    given = {"kind": kind, "reason": data["reason"], "at": timestamp(entry["at"]), "winners": data.get("winners")}
    return msgspec.convert(given, Ruling)


def describe_ruled(outcome: Mapping[str, Any] | None, rulings: Sequence[Ruling], unrated: bool) -> dict[str, Any]:
    """The fields that rulings override in a match or its summary. `unrated` says that a restore unrated the match."""
    return {
        "winners": outcome and winners_of(outcome["winners"], rulings),
        "voided": is_void(rulings),
        "rulings": msgspec.to_builtins(rulings),
    } | ({"rated": False} if unrated or is_void(rulings) else {})


class Rulings:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def of(self, match_ids: Sequence[str]) -> list[list[Ruling]]:
        """Each match's rulings, oldest first."""
        rows = self._redis.hmget(RULINGS, match_ids) if match_ids else []
        return [[kept.ruling for kept in _kept_in(row)] for row in rows]

    def version(self) -> str:
        """A text that changes with every ruling."""
        return (self._redis.hget(_VERSION, "newest") or b"0").decode()

    def keep(self, entry: Event) -> None:
        """Store the ruling in an entry of the operators' log. Entries may come in any order, and more than once."""
        match_id, new = entry["data"]["match"], _Kept((entry["at"], entry["seq"]), ruling_in(entry))
        while new not in (known := _kept_in(row := self._redis.hget(RULINGS, match_id))):
            commands: list[Command] = [
                ("HSET", RULINGS, match_id, msgspec.json.encode(sorted([*known, new], key=lambda each: each.place))),
                ("HSET", _VERSION, "newest", "{}-{}".format(*new.place)),
            ]
            if write_if(self._redis, RULINGS, match_id, row or b"", commands):
                return


def _kept_in(row: bytes | None) -> list[_Kept]:
    return msgspec.json.decode(row, type=list[_Kept]) if row else []
