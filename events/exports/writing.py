"""A whole log as JSON Lines: what users download, and what the archive and the frozen tests keep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.events.canonical import trimmed
from eonlog.events.exports.saved_json import Pace
from eonlog.events.records import FORMAT, Record


@dataclass(frozen=True)
class Ancestor:
    """A match that a fork descends from, up to the event at which it was forked."""

    match: str
    records: Sequence[Record]


@dataclass(frozen=True)
class Export:
    match: str
    keys: Mapping[str, str]
    pack: dict[str, Any]
    records: Sequence[Record]
    parents: Sequence[Ancestor] = ()
    """A fork's ancestors, oldest first."""
    endorsements: Sequence[Mapping[str, str]] = ()
    """Oldest first, and unchecked. In each, the key with the id `key` vouches by `sig` for `public_key`."""

    def lines(self, pace: Pace = iter) -> Iterator[bytes]:
        header: dict[str, Any] = {"format": FORMAT, "match": self.match, "keys": self.keys, "pack": self.pack}
        if self.endorsements:
            header["endorsements"] = self.endorsements
        if self.parents:
            parents = b",".join([line_of(record) for parent in self.parents for record in pace(parent.records)])
            yield b"".join((orjson.dumps(header)[:-1], b',"parents":[', parents, b"]}\n"))
        else:
            yield orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE)
        for record in pace(self.records):
            yield line_of(record) + b"\n"

    def to_bytes(self, pace: Pace = iter) -> bytes:
        return b"".join(self.lines(pace))


def line_of(record: Record) -> bytes:
    line = {"event": orjson.Fragment(record.body), "hash": record.hash, "key": record.key, "sig": record.sig}
    return trimmed(orjson.dumps(line))
