"""Saves a folder with all the evidence of a tournament."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from eonlog.auditor import fetching
from eonlog.cli.evidence import KEYS, proof_files
from eonlog.client import Client, errors
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.files import make_folder, write_whole
from eonlog.games.kit import slug
from eonlog.output import Unusable, explained
from eonlog.referee.tournaments.evidence import in_ledger, matches_named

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
            for earlier in proof_files(folder / _stem(stream)):
                earlier.unlink()
        for seq, proof in proofs.items():
            _save(folder, stream, f"{seq}.tlog-proof" if seq else "tlog-proof", proof)
        saved.proofs += len(proofs)
    with explained(f"{folder} cannot be written"):
        write_whole(folder / KEYS, msgspec.json.encode(fetching.keys(client)))
    return saved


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
