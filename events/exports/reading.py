"""Reads exports and receipts. Only their form is checked here: whether they are true is for the verifier to say."""

import re
from itertools import groupby
from operator import itemgetter
from typing import Any, NoReturn

import msgspec

from eonlog.events.canonical import NotCanonical, canonical
from eonlog.events.exports.saved_json import Pace, UnreadableJson, saved_values
from eonlog.events.exports.writing import Ancestor, Export, line_of
from eonlog.events.records import FORMAT, Record

OUTSIDE_THE_FORMAT = b"null"
"""The body that stands for an event which has no canonical bytes."""

_RECEIPT = {"match": str, "seq": int, "hash": str, "key": str, "sig": str}


class UnreadableExport(ValueError):
    """`cause` completes a sentence whose subject is the file."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The file {cause}.")
        self.cause = cause


def read_export(data: bytes, pace: Pace = iter) -> Export:
    try:
        values = saved_values(data, {"parents": _parents_record}, pace, _record_as_written)
        header = _header(next(values, (1, None))[1])
        records = [value if isinstance(value, Record) else _record(value, f"line {line}") for line, value in values]
    except UnreadableJson as error:
        raise UnreadableExport(str(error)) from None
    if not records:
        raise UnreadableExport("is cut short: it has a header and no events")
    parents = [
        Ancestor(match, [record for _, record in group])
        for match, group in groupby(pace(header.get("parents") or ()), itemgetter(0))
    ]
    return Export(header["match"], header["keys"], header["pack"], records, parents, _endorsements(header))


def read_receipts(data: bytes) -> list[dict[str, Any]]:
    """One receipt or many. A reply of the API that carries a receipt stands for it."""
    receipts = []
    try:
        for line, value in saved_values(data):
            receipt = value.get("receipt", value) if isinstance(value, dict) else None
            if not isinstance(receipt, dict) or any(type(receipt.get(k)) is not kind for k, kind in _RECEIPT.items()):
                raise UnreadableExport(f"has no receipt at line {line}: one holds {', '.join(_RECEIPT)}")
            if not 0 < receipt["seq"] < 2**53:
                raise UnreadableExport(f"has a receipt at line {line} whose `seq` is no event's number")
            receipts.append({name: receipt[name] for name in _RECEIPT})
    except UnreadableJson as error:
        raise UnreadableExport(str(error)) from None
    if not receipts:
        raise UnreadableExport("holds no receipt")
    return receipts


def _header(value: Any) -> dict[str, Any]:
    named = value.get("format") if isinstance(value, dict) else None
    if not (isinstance(named, str) and named.startswith("eonlog/")):
        raise UnreadableExport(f'is not an Eonlog export: it does not start with a header of "format": "{FORMAT}"')
    if named != FORMAT:
        raise UnreadableExport(f"is in the format {named[:40]!r}, and this version of Eonlog reads {FORMAT}")
    header: dict[str, Any] = value
    for name, kind in (("match", str), ("keys", dict), ("pack", dict)):
        if not isinstance(header.get(name), kind):
            raise UnreadableExport(f"has no usable `{name}` in its header")
    if not (header["match"].isascii() and header["match"].isprintable() and len(header["match"]) <= 64):
        raise UnreadableExport("has no usable `match` in its header")
    if not all(isinstance(public_key, str) for public_key in header["keys"].values()):
        raise UnreadableExport("has no usable `keys` in its header")
    if not isinstance(header.get("parents") or [], list):
        raise UnreadableExport("has no usable `parents` in its header")
    return header


def _endorsements(header: dict[str, Any]) -> tuple[dict[str, str], ...]:
    """The header's endorsements. A malformed one is dropped, since the log may verify without it."""
    listed = header.get("endorsements")
    found = (
        {name: _text(each.get(name)) for name in ("public_key", "key", "sig")}
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
    )
    return tuple(each for each in found if re.fullmatch("[A-Za-z0-9+/]{43}=", each["public_key"]))


def _parents_record(value: Any) -> tuple[str, Record]:
    return _match_of(value), _record(value, "an entry of `parents`")


def _match_of(value: Any) -> str:
    event = value.get("event") if isinstance(value, dict) else None
    return _text(event.get("match")) if isinstance(event, dict) else ""


def _record(value: Any, place: str) -> Record:
    if isinstance(value, dict) and "format" in value and "event" not in value:
        raise UnreadableExport(f"has a second header at {place}: give each match a file of its own")
    if not (isinstance(value, dict) and isinstance(value.get("event"), dict)):
        raise UnreadableExport(f"has something other than a record at {place}")
    event = value["event"]
    try:
        body = canonical(event)
    except NotCanonical:  # No honest event is like this. Its place is kept, so that the verifier can name it.
        body = OUTSIDE_THE_FORMAT
    seq = event["seq"] if type(event.get("seq")) is int else 0
    return Record(seq, body, _text(value.get("hash")), _text(value.get("key")), _text(value.get("sig")))


class _Line(msgspec.Struct):
    event: dict[str, Any]
    hash: str
    key: str
    sig: str


def _refuse(fraction: str) -> NoReturn:
    raise ValueError(fraction)


_LINES = msgspec.json.Decoder(_Line, float_hook=_refuse)


def _record_as_written(text: str) -> Record | None:
    """A line that is byte for byte what Eonlog writes can hide no duplicate key, so a quicker parser will do."""
    try:
        line = _LINES.decode(text)
        seq, body = line.event.get("seq"), canonical(line.event, is_parsed=True)
    except (ValueError, RecursionError):
        return None
    record = Record(seq if type(seq) is int else 0, body, _text(line.hash), _text(line.key), _text(line.sig))
    return record if line_of(record) == text.encode() else None


def _text(value: Any) -> str:
    return value if isinstance(value, str) and value.isascii() else ""
