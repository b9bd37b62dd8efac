"""Every Redis key and channel. Keys that one script touches share a {hash tag}, so the layout also serves a cluster."""

from functools import cache
from typing import NamedTuple
from zlib import crc32

# Each tag falls in its own sixteenth of the cluster's slots, so that partitions spread evenly over any primaries.
_TAGS = (
    "p64", "p245", "p175", "p433", "p72", "p253", "p18", "p239",
    "p269", "p48", "p203", "p22", "p463", "p49", "p215", "p0",
)  # fmt: skip
PARTITIONS = range(len(_TAGS))


def partition_of(match: str) -> int:
    return crc32(match.encode()) % len(_TAGS)


def in_partition(partition: int, name: str) -> str:
    return f"eonlog:{{{_TAGS[partition]}}}:{name}"


def log(match: str) -> str:
    """Stream: a match's events."""
    return in_partition(partition_of(match), f"log:{match}")


@cache
def heads(partition: int) -> str:
    """Hash: every match ever stored, to `SEQ:HASH`, with `:archived` added once its stream has left Redis."""
    return in_partition(partition, "heads")


@cache
def due(partition: int, lane: str) -> str:
    """Sorted set: matches, by when they next need that lane's worker."""
    return in_partition(partition, f"due:{lane}")


@cache
def stuck(partition: int) -> str:
    """Hash: matches whose job keeps failing."""
    return in_partition(partition, "stuck")


@cache
def feed(partition: int, name: str) -> str:
    """Stream: what read models follow."""
    return in_partition(partition, f"feed:{name}")


class Space(NamedTuple):
    """The keys of one read model or one kind of record, under one hash tag."""

    name: str

    def key(self, *parts: str) -> str:
        return ":".join((f"eonlog:{{{self.name}}}", *parts))

    def holds(self, key: str) -> bool:
        return key.startswith(self.key())

    @property
    def positions(self) -> str:
        """Hash: how far a read model has followed each partition's feed."""
        return self.key("positions")


ACCOUNTS = Space("accounts")
ACCOUNT_RECORDS = ACCOUNTS.key("records")
ACCOUNTS_VERSION = ACCOUNTS.key("version")
ACCOUNT_TOKENS = ACCOUNTS.key("tokens")

PACKS = Space("packs")
PACK_DOCUMENTS = PACKS.key("documents")
PACK_NAMES = PACKS.key("names")

LOBBY = Space("lobby")
LOBBY_ROWS = LOBBY.key("rows")
LOBBY_INDEX = LOBBY.key("index")

LEDGER = Space("ledger")
IMPORTS = Space("imports")
RATINGS = Space("ratings")
WEBHOOKS = Space("webhooks")
ARCHIVING = Space("archiving")
LIMITS = Space("limits")
METRICS = Space("metrics")

OPERATORS = Space("operators")
OPERATORS_LOG = OPERATORS.key("log")
INSTALLATION = Space("installation").key("first-key")
RESTORING = Space("installation").key("restoring")
"""String: names the backup that is being restored, until that is done."""
WORKERS = Space("workers").key("alive")

APPENDS_CHANNEL = "eonlog:appends"
"""`MATCH SEQ PLAYER...` after each append."""
ACCOUNTS_CHANNEL = "eonlog:accounts"
"""An account's id, when one of its tokens stops working."""


def wake_channel(lane: str) -> str:
    return f"eonlog:wake:{lane}"


def replication_mark(key: str) -> str:
    """String: written and deleted at once, so that WAIT has a write to wait for, in the slot of that key."""
    return f"{key.partition('}')[0]}}}:replicated"


_HISTORY = (
    *(space.key() for space in (PACKS, LEDGER, IMPORTS, OPERATORS)),
    *(in_partition(partition, name) for partition in PARTITIONS for name in ("heads", "log:", "feed:")),
)


def holds_history(key: str) -> bool:
    """Whether what is read from this key must outlive a failover: events, and what names them or is named in them."""
    return key.startswith(_HISTORY) and not key.endswith(":positions")
