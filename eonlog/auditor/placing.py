"""Whether a saved proof puts a log in the ledger, and witnesses vouch for that ledger. It needs no server."""

from collections.abc import Iterable, Sequence
from typing import Any

from eonlog.events.exports.writing import Export
from eonlog.events.ledger.checkpoints import BadCheckpoint, leaf_of, open_checkpoint
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.events.ledger.witnessing.quorum import Quorum
from eonlog.referee.verification import CheckName, Fault, Verdict
from eonlog.referee.verification.seals import by_id


def check_place(
    verdict: Verdict, export: Export, proofs: Sequence[InclusionProof], keys: Iterable[str], quorum: Quorum | None
) -> dict[str, Any] | None:
    """Adds the checks `ledger` and `witnesses` to the verdict. Gives the log's place, if a proof shows one."""
    end, last = export.records[-1], len(export.records)
    leaf, trusted = leaf_of(export.match, end.seq, end.hash), list(by_id(keys).values())
    cause, placed = "No proof leads from this log's last event to its checkpoint's root.", []
    for proof in (each for each in proofs if each.holds(leaf)):
        try:
            placed.append((proof, open_checkpoint(proof.note, trusted), quorum.count(proof.note) if quorum else None))
        except BadCheckpoint as error:
            cause = f"The proof's checkpoint is refused: {error}. After a rotation, pass the newer key as --key too."
    if not placed:
        verdict.fail(Fault(CheckName.LEDGER, last, cause))
        if quorum:
            verdict.fail(Fault(CheckName.WITNESSES, last, "No checkpoint is shown to hold this log."))
        return None
    verdict.passed.add(CheckName.LEDGER)
    proof, checkpoint, count = max(placed, key=lambda each: len(each[2].cosigned) if each[2] else 0)
    if count and count.is_enough:
        verdict.passed.add(CheckName.WITNESSES)
    elif count:
        verdict.fail(Fault(CheckName.WITNESSES, last, count.explain()))
    cosigned = count.cosigned if count else []
    return {"origin": checkpoint.origin, "size": checkpoint.size, "index": proof.position, "cosigned": cosigned}
