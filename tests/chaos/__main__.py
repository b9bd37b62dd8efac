"""`python -m tests.chaos`."""

import shutil
import signal
import sys
import tempfile
from pathlib import Path

import click

from tests.chaos.run import run_chaos
from tests.support.topologies import TOPOLOGIES


@click.command()
@click.option("--topology", "topologies", type=click.Choice(TOPOLOGIES), multiple=True, help="[default: all]")
@click.option("--seed", default=1, show_default=True, help="Fixes the faults' order and targets, not their timing.")
@click.option("--rounds", type=click.IntRange(1, 100), default=1, show_default=True, help="Each has every fault once.")
@click.option("--short", is_flag=True, help="Fewer faults, and the last matches end by resignation.")
@click.option("--min-replicas", type=click.IntRange(0, 1), help="With 0, see what a failover loses.")
def main(topologies, seed, rounds, short, min_replicas):
    """Exits with 1 if a check fails, and then keeps the logs of every process."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    failed = False
    for topology in topologies or TOPOLOGIES:
        folder = Path(tempfile.mkdtemp(prefix=f"eonlog-chaos-{topology}-"))
        click.echo(f"{topology}, seed {seed}, in {folder}")
        report = run_chaos(topology, folder, seed, rounds, short=short, min_replicas=min_replicas, say=click.echo)
        click.echo(report.summary())
        for problem in report.problems:
            click.echo(f"  FAILED: {problem}")
        failed |= bool(report.problems)
        if not report.problems:
            shutil.rmtree(folder)
    sys.exit(failed)


main()
