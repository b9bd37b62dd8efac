"""Whether `eonlog tables` takes time in step with the matches, and no more memory."""

import gzip
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.rig import Figures, Plan, Rounds, run_timed, scratch
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS, Sealed
from eonlog.parallel import in_parallel, usable_cores
from tests.support.logs import Play

_PLAYED = 20
_EVENTS = 25


def chained_anew(played: Export, match: str) -> Iterator[Sealed]:
    """Its events, as those of another match."""
    prev = NO_EVENTS.hash
    for record in played.records:
        yield (sealed := Sealed.of(record.event | {"match": match, "prev": prev}))
        prev = sealed.hash


def _save_as(folder: Path, played: list[Export], number: int) -> None:
    """Another match with the same play. `tables` checks the chain, and reads no signature."""
    export, match = played[number % len(played)], f"m_{number:012}"
    pairs = zip(export.records, chained_anew(export, match), strict=True)
    records = [replace(record, body=sealed.body, hash=sealed.hash) for record, sealed in pairs]
    log = replace(export, match=match, records=records).to_bytes()
    (folder / str(number % 10) / f"{match}.jsonl.gz").write_bytes(gzip.compress(log, 1))


def _convert(source: Path, out: Path) -> Figures:
    return run_timed("tables", source, "--out", out)


def ten_times_the_matches(plan: Plan) -> None:
    """A tenth of `--stored-matches`, against a hundredth. The matches are of Age of EON, cut off at 25 events."""
    many = plan.stored_matches // 10
    played = [Play.new("age-of-eon", seed=n, event_limit=_EVENTS).fill_seats().play().export() for n in range(_PLAYED)]
    with scratch() as folder:
        logs, out = folder / "logs", folder / "tables"
        for tenth in range(10):
            (logs / str(tenth)).mkdir(parents=True)
        list(in_parallel(partial(_save_as, logs, played), range(many), usable_cores()))
        more, fewer = f"{many:,} matches", f"{many // 10:,} matches"
        rounds = Rounds(plan.rounds, {fewer: lambda: _convert(logs / "0", out), more: lambda: _convert(logs, out)})
    rounds.compare("s", more, fewer, "about 10")
    rounds.compare("MiB", more, fewer, "about 1")
