"""Checks the tables of a backup as they were written, against each other and against the logs that were copied."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import sha256

import msgspec

from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, leaf_of, open_checkpoint
from eonlog.events.ledger.entries import Entry
from eonlog.events.records import Head
from eonlog.service.accounts.records import Account
from eonlog.service.admin.backups.folder import BackupFolder, bytes_of


def damage_in_tables(
    folder: BackupFolder, heads: Mapping[str, Head], public_keys: list[str]
) -> Iterator[tuple[str, str]]:
    """What is damaged, and how."""
    try:
        yield from _in_ledger(folder, heads, public_keys)
    except (ValueError, LookupError, BadCheckpoint):
        yield "ledger", "The stored ledger is damaged: its head, its checkpoint or an entry cannot be read."
    for pack_hash, body in folder.rows("packs"):
        if sha256(bytes_of(body)).hexdigest() != pack_hash:
            yield f"pack {pack_hash}", "The stored pack does not have its hash."
    for account_id, row in folder.rows("accounts"):
        try:
            msgspec.json.decode(bytes_of(row), type=Account)
        except (msgspec.DecodeError, UnicodeError):
            yield account_id, "The stored account cannot be read."


def _in_ledger(folder: BackupFolder, heads: Mapping[str, Head], public_keys: list[str]) -> Iterator[tuple[str, str]]:
    head = dict(folder.rows("ledger-head"))
    origin, _, size = head.get("tree", "0").rpartition(" ")
    signed = open_checkpoint(head["checkpoint"], public_keys) if "checkpoint" in head else None
    leaves = {}
    for index, row in folder.rows("ledger-entries"):
        entry = msgspec.json.decode(bytes_of(row), type=Entry)
        leaves[int(index)] = entry.match, Head(entry.seq, entry.hash)
    nodes, indexes = dict(folder.rows("ledger-nodes")), dict(folder.rows("ledger-indexes"))
    edge: dict[merkle.Node, bytes] = {}
    is_sound = signed is None or (signed.origin == origin and signed.size <= int(size))
    for index in range(int(size)):
        match, end = leaves[index]
        if heads.get(match) != end:
            yield match, f"The ledger says that {match} ended with event {end.seq}, and the store has no such log."
        is_sound &= indexes.get(match) == str(index)
        for node, value in merkle.grow(edge, index, leaf_of(match, *end)):
            is_sound &= nodes.get(f"{node.level}:{node.number}") == b64encode(value).decode()
        if signed and signed.size == index + 1:
            is_sound &= merkle.hash_of(range(signed.size), edge) == signed.root
    if not is_sound:
        yield "ledger", "The stored ledger is damaged: its entries do not give its tree and its checkpoint."
