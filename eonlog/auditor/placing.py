"""Whether a saved proof puts a log in the ledger, and witnesses vouch for that ledger. It needs no server."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from eonlog.events.exports.writing import Export
from eonlog.events.ledger.checkpoints import BadCheckpoint, leaf_of, open_checkpoint
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.events.ledger.witnessing.quorum import Quorum
from eonlog.events.signing.endorsements import with_endorsed
from eonlog.referee.tournaments.evidence import in_ledger
from eonlog.referee.tournaments.state import is_tournament
from eonlog.referee.verification import CheckName, Fault, Verdict
from eonlog.referee.verification.seals import by_id


class Proofs(NamedTuple):
    given: Sequence[InclusionProof]
    """Each may be of any log."""
    own: Sequence[InclusionProof] = ()
    """Those that lie beside this log, and must be of it."""
    endorsements: Sequence[Mapping[str, str]] = ()
    """They lead to the keys that signed the checkpoints."""


def check_place(
    verdict: Verdict, export: Export, proofs: Proofs, keys: Iterable[str], quorum: Quorum | None
) -> dict[str, Any] | None:
    """Adds the checks `ledger` and `witnesses` to the verdict. Gives the last event's place, if a proof shows one."""
    records, last = export.records, len(export.records)
    due = in_ledger(records) if is_tournament(export.match) else records[-1:]
    leaves = [leaf_of(export.match, each.seq, each.hash) for each in due]
    trusted = list(by_id(with_endorsed(list(keys), proofs.endorsements)).values())
    places = [
        _place(verdict, leaf, seq, [*proofs.given, *proofs.own], trusted, quorum)
        for seq, leaf in enumerate(leaves, last - len(leaves) + 1)
    ]
    if not all(any(map(proof.holds, leaves)) for proof in proofs.own):
        cause = "A proof beside this log is of an event that the log lacks, such as a ruling that was cut off."
        verdict.fail(Fault(CheckName.LEDGER, last, cause))
    return places[-1] if places else None


def _place(
    verdict: Verdict, leaf: bytes, last: int, proofs: list[InclusionProof], trusted: list[str], quorum: Quorum | None
) -> dict[str, Any] | None:
    event = "last event" if last == verdict.events else f"event {last}"
    cause, placed = f"No proof leads from this log's {event} to its checkpoint's root.", []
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
