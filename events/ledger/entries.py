"""The ledger in Redis: finished matches and tournaments in one order, and the Merkle tree over them. It only grows.

Its origin is the name under which its checkpoints are signed. A restore starts a new origin.
"""

import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import msgspec

from eonlog.events.deflating import RowForm
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, leaf_of, read_checkpoint
from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import Command, Redis, write_all, write_if
from eonlog.events.redis.redis_keys import LEDGER, RETIRED, TABLES

# All of these are hashes.
HEAD = LEDGER.key("head")
"""`tree` is `ORIGIN SIZE`, and guards every write. `checkpoint` is the newest signed note."""
ENTRIES = LEDGER.key("entries")
INDEXES = LEDGER.key("indexes")
NODES = LEDGER.key("nodes")
UNRATED = TABLES["ledger-unrated"]

ENTRY_FORM = RowForm(
    b'"is_ruling":"private":true,"resignation""cancelled""abandoned""turn_limit""bot:standard""rated":false,'
    b'{"match":"m_","seq":,"hash":"","result":{"game":"","pack":"standard","private":false,"fork":false,'
    b'"reason":"rules","seats":["p_","p_"],"winners":[0],"resigned":[],"events":,"milliseconds":,"ended_at":18,'
    b'"rated":true,"idle":[],"forfeited":[],"deserted":[],"referee":3},"unrated":false}'
)

_MOST_AT_ONCE = 200


class DamagedLedger(CorruptLog):
    def __init__(self, cause: str) -> None:
        super().__init__("ledger", 0, cause)
        self.args = (f"The stored ledger is damaged: {cause}. Restore it from a backup.",)


@dataclass(frozen=True)
class Entry:
    match: str
    """The id of a match or a tournament."""
    seq: int
    hash: str
    result: dict[str, Any]
    """What ratings need of the log, so that they can be made again without the archive. It is no part of the leaf."""
    unrated: bool = False

    @property
    def name(self) -> str:
        """What identifies the entry. The ledger takes each name only once."""
        return ruling_name(self.match, self.seq) if self.result.get("is_ruling") else self.match


def ruling_name(tournament: str, seq: int) -> str:
    return f"{tournament}:{seq}"


class Tree(NamedTuple):
    origin: str
    size: int

    @property
    def text(self) -> str:
        return f"{self.origin} {self.size}"


def _new_origin() -> str:
    return f"eonlog/ledger/{secrets.token_hex(12)}"


class Ledger:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._unrated: frozenset[str] | None = None

    def tree(self) -> Tree:
        """The tree's origin and size now. It may be ahead of the checkpoint."""
        while not (stored := self._redis.hget(HEAD, "tree")):
            # If the head was lost, count the entries, so that none is written over.
            self._redis.hsetnx(HEAD, "tree", Tree(_new_origin(), self._redis.hlen(ENTRIES)).text)
        try:
            origin, size = stored.decode().split(" ")
            return Tree(origin, int(size))
        except ValueError:
            raise DamagedLedger("its head cannot be read") from None

    def is_retired(self) -> bool:
        return bool(self._redis.exists(RETIRED))

    def note(self) -> str | None:
        """The newest checkpoint, as it was signed."""
        stored = self._redis.hget(HEAD, "checkpoint")
        return stored.decode(errors="replace") if stored else None

    def checkpoint(self) -> Checkpoint | None:
        note = self.note()
        return stored_checkpoint(note) if note else None

    def indexes(self, names: Sequence[str]) -> list[int | None]:
        found = self._redis.hmget(INDEXES, names) if names else []
        return [None if index is None else int(index) for index in found]

    def entries(self, span: range) -> list[Entry]:
        rows = self._redis.hmget(ENTRIES, list(span)) if span else []
        try:
            return [msgspec.json.decode(ENTRY_FORM.json_in(row or b""), type=Entry) for row in rows]
        except msgspec.DecodeError:
            raise DamagedLedger(f"an entry from {span[0]} to {span[-1]} is missing or unreadable") from None

    def hashes(self, spans: Sequence[range]) -> list[bytes]:
        """The hash of each subtree, in one read. A proof's spans take O(log n) nodes in all."""
        known = self.nodes([node for span in spans for node in merkle.nodes_over(span)])
        return [merkle.hash_of(span, known) for span in spans]

    def root(self, size: int) -> bytes:
        return self.hashes([range(size)])[0]

    def append(self, entries: Sequence[Entry]) -> None:
        """Add those of the entries that the ledger does not have yet."""
        for start in range(0, len(entries), _MOST_AT_ONCE):
            while not self._try_append(entries[start : start + _MOST_AT_ONCE]):
                pass

    def publish(self, tree: Tree, note: str) -> bool:
        """Store a signed checkpoint. False if the tree has changed, so a slow worker never puts an older one back."""
        return write_if(self._redis, HEAD, "tree", tree.text, [("HSET", HEAD, "checkpoint", note)])

    def rename(self, tree: Tree) -> str | None:
        """Go on with the same leaves under a new origin. None if the tree has moved on."""
        renamed = Tree(_new_origin(), tree.size)
        commands = [("HSET", HEAD, "tree", renamed.text), ("HDEL", HEAD, "checkpoint")]
        return renamed.origin if write_if(self._redis, HEAD, "tree", tree.text, commands) else None

    def drop_rows_beyond_head(self) -> None:
        """Delete entries past the head's size.

        A backup copies the head first, so it may hold rows that were added later.
        """
        tree = self.tree()
        for match, index in self._redis.hscan_iter(INDEXES, count=1000):
            if int(index) >= tree.size:
                write_if(self._redis, HEAD, "tree", tree.text, [("HDEL", INDEXES, match), ("HDEL", ENTRIES, index)])

    def mark_unrated(self, match_ids: Iterable[str]) -> None:
        """Mark matches as unrated. The flag goes into a match's entry when it ends; existing entries do not change."""
        if flags := [("HSET", UNRATED, match_id, 1) for match_id in match_ids]:
            write_all(self._redis, flags)
        self._unrated = None

    def is_unrated(self, match_id: str) -> bool:
        """Only a restore marks matches, and no service runs meanwhile, so a process reads them once."""
        if self._unrated is None:
            self._unrated = frozenset(each.decode() for each, _ in self._redis.hscan_iter(UNRATED, count=1000))
        return match_id in self._unrated

    def _try_append(self, entries: Sequence[Entry]) -> bool:
        tree = self.tree()
        offered = {entry.name: entry for entry in entries}
        known, flags = self.indexes(list(offered)), self._redis.hmget(UNRATED, list(offered))
        fresh = [
            replace(entry, unrated=bool(flag))
            for entry, index, flag in zip(offered.values(), known, flags, strict=True)
            if index is None
        ]
        if not fresh:
            return True
        edge = self.nodes(merkle.nodes_over(range(tree.size)))
        commands: list[Command] = []
        for index, entry in enumerate(fresh, tree.size):
            grown = merkle.grow(edge, index, leaf_of(entry.match, entry.seq, entry.hash))
            commands += [
                ("HSET", ENTRIES, index, ENTRY_FORM.packed(msgspec.json.encode(entry))),
                ("HSET", INDEXES, entry.name, index),
                *(("HSET", NODES, field_of(node), b64encode(value)) for node, value in grown),
            ]
        commands.append(("HSET", HEAD, "tree", Tree(tree.origin, tree.size + len(fresh)).text))
        return write_if(self._redis, HEAD, "tree", tree.text, commands)

    def nodes(self, nodes: Sequence[merkle.Node]) -> dict[merkle.Node, bytes]:
        found = self._redis.hmget(NODES, [field_of(node) for node in nodes]) if nodes else []
        try:
            return {node: b64decode(value) for node, value in zip(nodes, found, strict=True)}
        except (TypeError, ValueError):
            raise DamagedLedger("a node of its tree is missing or unreadable") from None


def stored_checkpoint(note: str) -> Checkpoint:
    try:
        return read_checkpoint(note)
    except BadCheckpoint:
        raise DamagedLedger("its checkpoint cannot be read") from None


def field_of(node: merkle.Node) -> str:
    return f"{node.level}:{node.number}"
