"""The store's keys and channels, and the spaces in which every other part names its own.

Keys that one script touches share a {hash tag}, so the layout also serves a cluster.
"""

from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

# Each tag falls in its own sixteenth of the cluster's slots, so that matches spread evenly over any primaries.
_MATCH_TAGS = (
    "p64", "p245", "p175", "p433", "p72", "p253", "p18", "p239",
    "p269", "p48", "p203", "p22", "p463", "p49", "p215", "p0",
)  # fmt: skip
_TAGS = (*_MATCH_TAGS, "operators")

PARTITIONS = range(len(_MATCH_TAGS))
"""The partitions that hold matches."""
OTHER_LOGS = len(_MATCH_TAGS)
"""The partition of every stream that is no match."""
ALL_PARTITIONS = range(len(_TAGS))

OPERATORS_LOG = "operators"
"""The name of the operators' log. It stands where a match's id would, in events and in signatures."""


def is_match(stream: str) -> bool:
    return stream.startswith("m_")


@lru_cache(maxsize=16_384)
def partition_of(stream: str) -> int:
    return crc32(stream.encode()) % len(PARTITIONS) if is_match(stream) else OTHER_LOGS


def in_partition(partition: int, name: str) -> str:
    return f"eonlog:{{{_TAGS[partition]}}}:{name}"


def log(stream: str) -> str:
    """Stream: a log's events."""
    return in_partition(partition_of(stream), "log" if stream == OPERATORS_LOG else f"log:{stream}")


@cache
def heads(partition: int) -> str:
    """Hash: every stream ever stored, to `SEQ:HASH`, then perhaps `:closed`, and `:archived` once it has left Redis."""
    return in_partition(partition, "heads")


@cache
def due(partition: int, lane: str) -> str:
    """Sorted set: matches, by when they next need a worker of that lane (the clock, the bots or the experts)."""
    return in_partition(partition, f"due:{lane}")


@cache
def stuck(partition: int) -> str:
    """Hash: matches whose job keeps failing."""
    return in_partition(partition, "stuck")


@cache
def feed(partition: int) -> str:
    """Stream: a note of each append."""
    return in_partition(partition, "feed:appends")


class Space(NamedTuple):
    """The keys of one read model or one kind of record, under one hash tag."""

    name: str

    def key(self, *parts: str) -> str:
        return ":".join((f"eonlog:{{{self.name}}}", *parts))

    def holds(self, key: str) -> bool:
        return key.startswith(self.key())

    @property
    def position(self) -> str:
        """Hash: `at` is how far the projection in this space has come."""
        return self.key("live", "position")


ACCOUNTS = Space("accounts")
PACKS = Space("packs")
LEDGER = Space("ledger")
IMPORTS = Space("imports")
TALK = Space("talk")
RECORD_SPACES = (ACCOUNTS, PACKS, LEDGER, IMPORTS, TALK)
"""The spaces whose contents are in no log, and so cannot be rebuilt."""

TABLES = {
    "accounts": ACCOUNTS.key("records"),
    "revocations": ACCOUNTS.key("revocations"),
    "new-names": ACCOUNTS.key("new-names"),
    "erased-tokens": ACCOUNTS.key("erased-tokens"),
    "titles": ACCOUNTS.key("titles"),
    "invitations": ACCOUNTS.key("invitations"),
    "reports": ACCOUNTS.key("reports"),
    "reported-talk": ACCOUNTS.key("reported-talk"),
    "pack-names": PACKS.key("names"),
    "packs": PACKS.key("documents"),
    "ledger-unrated": LEDGER.key("unrated"),
    "ledger-rulings": LEDGER.key("rulings"),
    "ledger-voided": LEDGER.key("voided"),  # Only backups of release 1.1 have rows of it.
    "imports": IMPORTS.key("records"),
    "import-ancestors": IMPORTS.key("ancestors"),
}
"""The hashes that backups copy. Write to them only by `write_if` or `write_all`, which note each changed row."""


def changes(key: str) -> str:
    """Stream: a note of each change to the records in this key's space. It tells a backup what is new."""
    return f"{key.partition('}')[0]}}}:changes"


INSTALLATION = Space("installation").key("first-key")
VERSION = Space("installation").key("version")
"""Hash: the store's `version`, and a record of each migration."""
RESTORING = Space("installation").key("restoring")
"""String: names the backup that is being restored, until that is done."""
IDENTITY = Space("installation").key("identity")
"""Hash: the store's `id`, by which a backup knows it, and the backup (the cut) that it was `restored_from`."""
RETIRED = Space("installation").key("retired")
"""String: names the backup that `backup --final` made. The store is never served again."""
WORKERS = Space("workers").key("alive")
LANES_SEEN = Space("workers").key("lanes-seen")
"""Hash: when each lane last had a heartbeat. It outlives the lane's workers."""

APPENDS_CHANNEL = "eonlog:appends"
"""`STREAM SEQ PLAYER...` after each append. It wakes whoever waits on that stream or on one of those players."""
RESOLUTIONS_CHANNEL = "eonlog:wake:resolutions"
"""The last events of a match whose phase can be resolved, for the clock's workers."""
TRACES_CHANNEL = "eonlog:wake:traces"
"""Which trace an append belongs to. It is used only while traces are on."""
ACCOUNTS_CHANNEL = "eonlog:accounts"
"""An account's id, when one of its tokens stops working."""


def wake_channel(lane: str) -> str:
    return f"eonlog:wake:{lane}"


def replication_probe(key: str) -> str:
    """String: written and deleted at once, so that WAIT has a write to wait for, in the slot of that key."""
    return f"{key.partition('}')[0]}}}:replicated"


def replica_marks(is_cluster: bool) -> list[str]:
    """Strings: each marks a primary that has had a replica.

    A cluster has one in the slot of each kind of log and record.
    """
    spaces = [Space("installation"), *([ACCOUNTS, PACKS, LEDGER, IMPORTS, *map(Space, _TAGS)] if is_cluster else [])]
    return [space.key("had-replica") for space in spaces]


_HARMLESS_TO_LOSE = (
    # Counts, heartbeats and caches.
    *(Space(name).key() for name in ("limits", "metrics", "workers", "advice")),
    # Read models. Each is stored with its position, so what a failover loses is folded again.
    *(Space(name).key() for name in ("lobby", "ratings", "standings", "acts")),
    # Leases and retries. The append that makes work due is waited for.
    *(in_partition(partition, name) for partition in ALL_PARTITIONS for name in ("due:", "stuck")),
)


def is_harmless_to_lose(key: str) -> bool:
    """Whether a failover may lose a write to this key. A write to any other key waits for the replicas."""
    return key.startswith(_HARMLESS_TO_LOSE)


_HISTORY = (
    *(space.key() for space in (PACKS, LEDGER, IMPORTS)),
    # Otherwise a repeated revocation could be told that it is done before the replicas have it.
    ACCOUNTS.key("invitations"),
    *(in_partition(partition, name) for partition in ALL_PARTITIONS for name in ("heads", "log", "feed:")),
)


def holds_history(key: str) -> bool:
    """Whether a read of this key waits for the replicas.

    It does for events, and for what names them or is named in them.
    """
    return key.startswith(_HISTORY) and not key.startswith(LEDGER.position)
