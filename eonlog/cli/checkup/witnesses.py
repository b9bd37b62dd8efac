"""Whether the witnesses cosign."""

from collections.abc import Iterator

from eonlog.cli.checkup import Finding, Level
from eonlog.events.ledger.witnessing.store import Answer, CosignatureStore
from eonlog.workers.witnesses.submitter import RENEW_MS

_SILENT_AFTER_MS = 3 * RENEW_MS


def examine_witnesses(cosignatures: CosignatureStore, now: int) -> Iterator[Finding]:
    """Play needs no witness, so one that is away is a warning. One that holds another history is a failure."""
    for standing in cosignatures.standings().values():
        detail = standing.detail
        if standing.answer is not Answer.COSIGNED:
            level = Level.FAILED if standing.answer is Answer.INCONSISTENT else Level.WARNING
        elif now - standing.asked_at > _SILENT_AFTER_MS:
            level, detail = Level.WARNING, f"No worker has asked it for {(now - standing.asked_at) // 1000} s."
        else:
            level = Level.OK
        yield Finding("witnesses", level, f"{standing.name}: {detail}")
