"""An event with its hash and signature, and the chain that they form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple, Self, TypeAlias

import orjson

from eonlog.events.canonical import canonical

FORMAT_VERSION = 1
FORMAT = f"eonlog/{FORMAT_VERSION}"

Event: TypeAlias = dict[str, Any]


class Head(NamedTuple):
    seq: int
    hash: str


NO_EVENTS = Head(0, "0" * 64)


def new_event(
    stream: str, after: Head, at: int, salt: str, event_type: str, data: dict[str, Any], seat: int | None = None
) -> Event:
    """The event that follows `after`, in a log of any kind. It has no effects yet."""
    return {
        "v": FORMAT_VERSION,
        "match": stream,
        "seq": after.seq + 1,
        "at": at,
        "prev": after.hash,
        "salt": salt,
        "type": event_type,
        "seat": seat,
        "data": data,
        "effects": [],
    }


class CorruptLog(Exception):
    """A stored log is not what was appended."""

    def __init__(self, match: str, seq: int, cause: str) -> None:
        super().__init__(f"The stored log of {match} is damaged at event {seq}: {cause}.")
        self.match = match
        self.seq = seq
        self.cause = cause


@dataclass(slots=True)
class Sealed:
    """An event that is chained and hashed, but not yet signed."""

    event: Event
    body: bytes
    hash: str

    @classmethod
    def of(cls, event: Event) -> Self:
        body = canonical(event)
        return cls(event, body, sha256(body).hexdigest())


@dataclass(slots=True)
class Record:
    """A stored event. It is kept as its canonical bytes, which take a fifth of the memory of the parsed form."""

    seq: int
    body: bytes
    hash: str
    key: str
    sig: str
    mac: str = ""
    """A keyed hash by which processes that share the keyring accept the signature cheaply. It is not exported."""

    @property
    def event(self) -> Event:
        event: Event = orjson.loads(self.body)
        return event

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)

    def receipt(self, match: str) -> dict[str, Any]:
        return {"match": match, "seq": self.seq, "hash": self.hash, "key": self.key, "sig": self.sig}

    def describe(self) -> dict[str, Any]:
        """The record as a line of an export has it."""
        return {"event": self.event, "hash": self.hash, "key": self.key, "sig": self.sig}


def signed_text(match: str, seq: int, event_hash: str) -> bytes:
    return f"{FORMAT}\n{match}\n{seq}\n{event_hash}\n".encode()


def chained(match: str, records: Iterable[Record], after: Head = NO_EVENTS) -> Iterator[tuple[Record, Event]]:
    """Each record with its event, or `CorruptLog` at the first that does not follow from the one before."""
    seq, prev = after
    for record in records:
        seq += 1
        if sha256(record.body).hexdigest() != record.hash:
            raise CorruptLog(match, seq, "it does not have its recorded hash")
        try:
            event = orjson.loads(record.body)
            follows = record.seq == event["seq"] == seq and event["prev"] == prev and event["match"] == match
        except (ValueError, LookupError, TypeError):
            raise CorruptLog(match, seq, "it is not an event") from None
        if not follows:
            raise CorruptLog(match, seq, "it does not follow the event before")
        prev = record.hash
        yield record, event
