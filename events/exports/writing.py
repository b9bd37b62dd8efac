"""A whole log as JSON Lines: what users download, and what the archive and the frozen tests keep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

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
    """Oldest first."""
    endorsements: Sequence[Mapping[str, str]] = ()
    """Oldest first, and unchecked. In each, the key with the id `key` vouches by `sig` for `public_key`."""

    def lines(self) -> Iterator[bytes]:
        header: dict[str, Any] = {"format": FORMAT, "match": self.match, "keys": self.keys, "pack": self.pack}
        if self.endorsements:
            header["endorsements"] = self.endorsements
        if self.parents:
            header["parents"] = [record.describe() for parent in self.parents for record in parent.records]
        yield orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE)
        for record in self.records:
            line = {"event": orjson.Fragment(record.body), "hash": record.hash, "key": record.key, "sig": record.sig}
            yield orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)

    def to_bytes(self) -> bytes:
        return b"".join(self.lines())
