"""What `eonlog screen` finds of planted cheats among honest matches: `python -m benchmarks.screening SEED...`."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import orjson

from benchmarks.rig import scratch
from eonlog.parallel import in_parallel, usable_cores
from tests.support.club import Club, save
from tests.support.processes import EONLOG

HONEST_MATCHES = 1000


def _play(fixtures: Sequence[Any], folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        list(in_parallel(partial(save, folder), fixtures, usable_cores()))


def _findings(*folders: Path) -> list[dict[str, Any]]:
    done = subprocess.run([*EONLOG, "screen", "--json", *folders], stdout=subprocess.PIPE, check=True)
    return list(orjson.loads(done.stdout)["findings"])


def _exposes(finding: dict[str, Any], plot: Any) -> bool:
    players = set(finding["players"])
    return plot.winner in players and not players.isdisjoint(plot.helpers)


@click.command()
@click.argument("seeds", nargs=-1, required=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the matches here, and reuse them.")
def main(seeds: tuple[str, ...], keep: Path | None) -> None:
    """Each seed is one club. A hit names the plot's kind, its winner and at least one of its helpers."""
    hits: dict[tuple[str, str], dict[int, int]] = defaultdict(lambda: defaultdict(int))
    with scratch() as temporary:
        for seed in seeds:
            club, folder = Club(seed), (keep or temporary) / seed
            _play(club.honest(HONEST_MATCHES), folder / "honest")
            plots = club.plots()
            _play([fixture for plot in plots for fixture in plot.fixtures], folder / "planted")
            tables = temporary / "tables"
            subprocess.run([*EONLOG, "tables", folder / "honest", "--out", tables], stdout=subprocess.PIPE, check=True)
            findings, alone = _findings(tables, folder / "planted"), _findings(tables)
            for plot in plots:
                is_hit = any(each["kind"] == plot.kind and _exposes(each, plot) for each in findings)
                size = len(plot.helpers if plot.kind == "ring" else plot.fixtures)
                hits[plot.kind, plot.manner][size] += is_hit
            false_alarms = [each for each in findings if not any(_exposes(each, plot) for plot in plots)]
            print(f"Seed {seed}: {len(findings)} findings, of which {len(false_alarms)} are false alarms.")
            print(f"  Among the honest matches alone: {len(alone)}.")
            for each in (*false_alarms, *alone):
                print(f"  {each['kind']}: {each['detail']}")
    print(f"\nHits, out of {len(seeds)} for each size:")
    for (kind, manner), by_size in hits.items():
        print(f"  {kind}, {manner}: " + ", ".join(f"size {size}: {count}" for size, count in by_size.items()))


if __name__ == "__main__":
    main()
