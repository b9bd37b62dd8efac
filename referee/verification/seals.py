"""The checks that need no rules: hashes, signatures and commitments."""

import re
from base64 import b64decode
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from eonlog.events.canonical import NotCanonical, digest
from eonlog.events.exports.reading import OUTSIDE_THE_FORMAT
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS, Event, Record, signed_text
from eonlog.events.signing.signatures import is_signed, key_id
from eonlog.referee.match import Match
from eonlog.referee.verification.verdict import CheckName, Fault


def is_public_key(text: str) -> bool:
    try:
        return len(b64decode(text, validate=True)) == 32
    except ValueError:
        return False


def by_id(public_keys: Iterable[str]) -> dict[str, str]:
    """Ids are worked out, never taken on trust."""
    return {key_id(public_key): public_key for public_key in public_keys if is_public_key(public_key)}


def member(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON of unknown shape, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def check_chain(match: str, records: Sequence[Record]) -> None:
    if not records:
        raise Fault(CheckName.CHAIN, 1, "The log has no events.")
    prev = NO_EVENTS.hash
    for seq, record in enumerate(records, 1):
        if cause := _break_in_chain(match, seq, prev, record):
            raise Fault(CheckName.CHAIN, seq, cause)
        prev = record.hash


def _break_in_chain(match: str, seq: int, prev: str, record: Record) -> str | None:
    if record.body == OUTSIDE_THE_FORMAT:
        return "The event holds something that the format does not allow, such as a fraction or broken Unicode."
    if sha256(record.body).hexdigest() != record.hash:
        return "The event does not have its recorded hash: one of the two has been changed."
    try:
        event = record.event
    except ValueError:
        return "The record holds no event."
    if member(event, "match") != match:
        return f"The event does not belong to the match {match}."
    if event.get("seq") != seq or record.seq != seq:
        found = event.get("seq") if record.seq == seq else record.seq
        return f"Event {found!r:.20} stands where event {seq} should: an event is missing, doubled or out of order."
    if event.get("prev") != prev:
        return "The event's `prev` is not the hash of the event before: one of the two has been replaced."
    return None


def check_signatures(match: str, records: Sequence[Record], keys: Mapping[str, str]) -> None:
    for record in records:
        if record.key not in keys:
            cause = f"The event names the key {record.key!r:.20}, which is not among the trusted keys."
            raise Fault(CheckName.SIGNATURES, record.seq, cause)
        if not is_signed(keys[record.key], signed_text(match, record.seq, record.hash), record.sig):
            cause = f"The signature is not the one that the key {record.key} gives this event."
            raise Fault(CheckName.SIGNATURES, record.seq, cause)


def check_pack(created: Event, pack: dict[str, Any]) -> None:
    try:
        is_same = digest(pack) == member(created, "data", "pack_hash")
    except NotCanonical:
        is_same = False
    if not is_same:
        raise Fault(CheckName.PACK, 1, "The pack is not the one whose hash the match recorded when it was created.")


def check_parent(created: Event, parent: Match | None) -> None:
    named = member(created, "data", "parent")
    if parent is None:
        raise Fault(CheckName.PARENTS, 1, "The match is a fork, and the events of its parent are missing.")
    if named != {"match": parent.id, "seq": parent.seq, "hash": parent.hash}:
        cause = f"The match was not forked from event {parent.seq} of {parent.id}, where its ancestors' events end."
        raise Fault(CheckName.PARENTS, 1, cause)


def check_seed(records: Sequence[Record]) -> None:
    created, last = records[0].event, records[-1].event
    seed = member(created, "effects", 0, "secret", "seed")
    if not (isinstance(seed, str) and re.fullmatch("[0-9a-f]{64}", seed)):
        raise Fault(CheckName.SEED, 1, "The first event holds no seed.")
    if sha256(bytes.fromhex(seed)).hexdigest() != member(created, "data", "commitment"):
        raise Fault(CheckName.SEED, 1, "The seed is not the one that the server committed to.")
    if last.get("type") == "match_ended" and member(last, "data", "seed") != seed:
        raise Fault(CheckName.SEED, len(records), "The seed shown at the end is not the one that was committed to.")


def check_receipts(export: Export, receipts: Sequence[Mapping[str, Any]], keys: Mapping[str, str]) -> None:
    for receipt in sorted(receipts, key=lambda each: each["seq"]):
        if cause := _against_receipt(export, receipt, keys):
            raise Fault(CheckName.RECEIPTS, min(max(1, receipt["seq"]), 2**53), cause)


def _against_receipt(export: Export, receipt: Mapping[str, Any], keys: Mapping[str, str]) -> str | None:
    seq, key = receipt["seq"], receipt["key"]
    if receipt["match"] != export.match:
        return f"A receipt is for another match, {receipt['match']!r:.40}."
    if key not in keys:
        return f"The receipt for this event names the key {key!r:.20}, which is not among the trusted keys."
    text = signed_text(export.match, seq, receipt["hash"]) if receipt["hash"].isascii() else b""
    if seq < 1 or not is_signed(keys[key], text, receipt["sig"]):
        return "The receipt for this event has a false signature, so it proves nothing."
    if seq > len(export.records):
        return f"The service signed a receipt for this event, but the log stops at event {len(export.records)}."
    if export.records[seq - 1].hash != receipt["hash"]:
        return "The service signed a receipt for a different event here: the history has been rewritten."
    return None
