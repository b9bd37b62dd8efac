"""Holds a service to a quorum of witnesses."""

import time
from base64 import b64decode
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from eonlog.auditor.state import Fault
from eonlog.client import Client, errors
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, read_checkpoint
from eonlog.events.ledger.witnessing.quorum import Count, Quorum

_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class WitnessCheck:
    """The quorum must be on the audited checkpoint or on one that extends it. An earlier one would prove nothing: two
    ledgers that have split still share their start."""

    quorum: Quorum
    within: float
    """Seconds for which a cosignature counts. A ledger that was rolled back can show only old ones."""
    now: Callable[[], float] = time.time

    def run(self, client: Client, note: str, wait: float, sleep: Callable[[float], None]) -> Count | Fault:
        """`note` is the checkpoint that the audit has checked. Witnesses get `wait` seconds to catch up with it."""
        audited, waited = read_checkpoint(note), 0.0
        while True:
            cosigned = _fetch(client, audited.size)
            count = self.quorum.count(cosigned, self.now() - self.within)
            if cosigned and count.cosigned and not _extends(client, read_checkpoint(cosigned), audited):
                cause = "The checkpoint that the witnesses cosigned does not extend the one that this audit was shown."
                return Fault("witnesses", cause, evidence=[note, cosigned])
            if count.is_enough:
                return count
            if waited >= wait:
                return Fault("witnesses", count.explain(), evidence=[note, *filter(None, [cosigned])])
            sleep(_POLL_SECONDS)
            waited += _POLL_SECONDS


def _fetch(client: Client, size: int) -> str | None:
    try:
        reply = client.request("GET", "/v1/ledger/checkpoint", params={"witnessed": "true", "covering": size})
        note = reply.content.decode(errors="replace")
        return note if read_checkpoint(note).size >= size else None
    except (errors.NotFound, BadCheckpoint):
        return None


def _extends(client: Client, new: Checkpoint, old: Checkpoint) -> bool:
    if new.origin != old.origin or new.size == old.size or old.size == 0:
        return new == old or (new.origin == old.origin and old.size == 0)
    return merkle.proves_consistency(old.size, old.root, new.size, new.root, _proof(client, old.size, new.size))


class _Consistency(msgspec.Struct):
    proof: list[str]


def _proof(client: Client, old: int, new: int) -> Sequence[bytes]:
    """Empty, which proves nothing, if the service will not give it."""
    try:
        reply = client.get("/v1/ledger/consistency", **{"from": old, "to": new})
        return [b64decode(each) for each in msgspec.convert(reply, _Consistency).proof]
    except (errors.InvalidRequest, msgspec.ValidationError, ValueError):
        return []
