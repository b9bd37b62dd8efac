"""A folder with all the evidence of a tournament: what `tournament export` writes, and `verify` reads of it.

Beside `NAME.jsonl` lies `NAME.tlog-proof`, and `NAME.SEQ.tlog-proof` for each ruling after a tournament's end.
"""

import glob
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from eonlog.auditor import fetching
from eonlog.cli.saved_logs import read_file
from eonlog.client import Client, errors
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.files import make_folder, write_whole
from eonlog.games.kit import slug
from eonlog.output import Unusable, explained
from eonlog.referee.tournaments.evidence import in_ledger, matches_named
from eonlog.referee.tournaments.state import is_tournament

_KEYS = "service-keys.json"
"""A proof's checkpoint may be signed by a newer key than any log names. This has the endorsements that lead to it."""
_LEDGER_SECONDS = 3.0
_POLL_SECONDS = 0.2


@dataclass
class Saved:
    tables: int = 0
    proofs: int = 0
    gaps: list[str] = field(default_factory=list)


def save_evidence(client: Client, tournament_id: str, folder: Path) -> Saved:
    log = client.export_tournament(tournament_id)  # First, so that it names no result that is not fetched.
    try:
        records = read_export(log).records
    except UnreadableExport as error:
        raise Unusable(f"The tournament's export {error.cause}.") from None
    saved, wanted = Saved(), dict[str, list[int | None]]()
    for match in matches_named(records):
        try:
            if table := fetching.finished_log(client, match):
                _save(folder, match, "jsonl", table)
                saved.tables, wanted[match] = saved.tables + 1, [None]
        except (errors.NotFound, errors.CorruptLog) as error:
            saved.gaps.append(f"{match} cannot be fetched: {error}")
    _save(folder, tournament_id, "jsonl", log)
    if entered := in_ledger(records):
        wanted[tournament_id] = [None, *(ruling.seq for ruling in entered[1:])]
    deadline = time.monotonic() + _LEDGER_SECONDS
    for stream, seqs in wanted.items():
        proofs = {seq: proof for seq in seqs if (proof := _awaited_proof(client, stream, seq, deadline))}
        if len(proofs) < len(seqs):  # Some of a log's proofs would fail it, where none only leave it unplaced.
            proofs = {}
            saved.gaps.append(f"The ledger has no proof of {stream} yet. Export again in a moment.")
        with explained(f"{folder} cannot be written"):
            for earlier in _proof_files(folder / _stem(stream)):
                earlier.unlink()
        for seq, proof in proofs.items():
            _save(folder, stream, f"{seq}.tlog-proof" if seq else "tlog-proof", proof)
        saved.proofs += len(proofs)
    with explained(f"{folder} cannot be written"):
        write_whole(folder / _KEYS, msgspec.json.encode(fetching.keys(client)))
    return saved


def proofs_beside(log: str) -> list[InclusionProof]:
    return [read_file(str(path), InclusionProof.read) for path in _proof_files(Path(log))]


def endorsements_beside(log: str) -> list[dict[str, str]]:
    """Unchecked, and in the form that an export's header has them."""
    path = Path(log).with_name(_KEYS)
    try:
        keys = msgspec.json.decode(read_file(str(path), bytes), type=list[fetching.Key]) if path.exists() else []
    except msgspec.DecodeError:
        raise Unusable(f"{path} is not a list of the service's keys. Export the tournament again.") from None
    return [{"public_key": key.public_key, **msgspec.to_builtins(key.endorsement)} for key in keys if key.endorsement]


def _proof_files(log: Path) -> list[Path]:
    # A folder may hold very many matches, so it is searched only for a tournament.
    stem = log.name.removesuffix(".gz").removesuffix(".jsonl")
    own = log.with_name(f"{stem}.tlog-proof")
    rulings = sorted(log.parent.glob(f"{glob.escape(stem)}.*.tlog-proof")) if is_tournament(stem) else []
    return [own, *rulings] if own.exists() else rulings


def _awaited_proof(client: Client, stream: str, seq: int | None, deadline: float) -> bytes | None:
    while not (proof := fetching.proof(client, stream, seq)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return proof


def _stem(stream: str) -> str:
    return slug(stream).replace("-", "_")


def _save(folder: Path, stream: str, ending: str, data: bytes) -> None:
    with explained(f"{folder} cannot be written"):
        make_folder(folder)
        write_whole(folder / f"{_stem(stream)}.{ending}", data)
