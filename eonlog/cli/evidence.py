"""Reads a folder with all the evidence of a tournament, as `tournament export` writes it.

Beside `NAME.jsonl` lies `NAME.tlog-proof`, and `NAME.SEQ.tlog-proof` for each ruling after a tournament's end.
"""

import glob
from pathlib import Path

import msgspec

from eonlog.auditor.keys import Key
from eonlog.cli.saved_logs import read_file
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.output import Unusable
from eonlog.referee.tournaments.state import is_tournament

KEYS = "service-keys.json"
"""A proof's checkpoint may be signed by a newer key than any log names. This has the endorsements that lead to it."""


def proofs_beside(log: str) -> list[InclusionProof]:
    return [read_file(str(path), InclusionProof.read) for path in proof_files(Path(log))]


def endorsements_beside(log: str) -> list[dict[str, str]]:
    """Unchecked, and in the form that an export's header has them."""
    path = Path(log).with_name(KEYS)
    try:
        keys = msgspec.json.decode(read_file(str(path), bytes), type=list[Key]) if path.exists() else []
    except msgspec.DecodeError:
        raise Unusable(f"{path} is not a list of the service's keys. Export the tournament again.") from None
    return [{"public_key": key.public_key, **msgspec.to_builtins(key.endorsement)} for key in keys if key.endorsement]


def proof_files(log: Path) -> list[Path]:
    # A folder may hold very many matches, so it is searched only for a tournament.
    stem = log.name.removesuffix(".gz").removesuffix(".jsonl")
    own = log.with_name(f"{stem}.tlog-proof")
    rulings = sorted(log.parent.glob(f"{glob.escape(stem)}.*.tlog-proof")) if is_tournament(stem) else []
    return [own, *rulings] if own.exists() else rulings
