"""`python -m tests.chaos`."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import click

from tests.chaos.faults import CLOCK_JUMPS, FAULTS
from tests.chaos.loss import run_loss
from tests.chaos.run import RECEIPTS_BETWEEN_FAULTS, run_chaos
from tests.support.network import Network
from tests.support.surroundings import Certificate, JumpingClock, take_own_namespaces
from tests.support.topologies import TOPOLOGIES, Setup

_LOSS = "lose_everything"
_NAMES = sorted({_LOSS, *(fault.__name__ for faults in FAULTS.values() for fault in faults)})


@click.command()
@click.option("--topology", "topologies", type=click.Choice(TOPOLOGIES), multiple=True, help="[default: all]")
@click.option("--seed", default=1, show_default=True, help="Fixes the faults' order and targets, not their timing.")
@click.option("--rounds", type=click.IntRange(1, 100), default=1, show_default=True, help="Each has every fault once.")
@click.option("--short", is_flag=True, help="Fewer faults, and the last matches end by resignation.")
@click.option("--min-replicas", type=click.IntRange(0, 1), help="With 0, see what a failover loses.")
@click.option("--server", type=click.Path(exists=True, dir_okay=False, resolve_path=True), help="A Redis or Valkey.")
@click.option("--tls", is_flag=True, help="TLS with host names, and the user of deploy/eonlog.acl, in every topology.")
@click.option("--fault", "only", type=click.Choice(_NAMES), metavar="NAME", multiple=True, help="Only such faults.")
@click.option("--minutes", type=click.FloatRange(0), help="Start no fault after this long, in each topology.")
@click.option("--receipts", default=RECEIPTS_BETWEEN_FAULTS, show_default=True, help="To wait for after each fault.")
def main(topologies, seed, rounds, short, min_replicas, server, tls, only, minutes, receipts):
    """Exits with 1 if a check fails, and then keeps the logs of every process."""
    os.environ["PATH"] += ":/usr/sbin"  # For ip and nft.
    own = take_own_namespaces("tests.chaos")
    if not (network := Network() if "network" in own else None):
        click.echo("No partition will be made: that needs `ip`, `nft`, and network namespaces from `unshare`.")
    if not (small_disks := "mounts" in own):
        click.echo("No disk will fill: this system does not let `unshare` give the run mounts of its own.")
    if not JumpingClock.library:
        click.echo("No clock will jump: libfaketime is not installed.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    failed = False
    for topology in topologies or TOPOLOGIES:
        folder = Path(tempfile.mkdtemp(prefix=f"eonlog-chaos-{topology}-"))
        click.echo(f"{topology}, seed {seed}, in {folder}")
        clock = JumpingClock(folder) if JumpingClock.library and CLOCK_JUMPS[0] in FAULTS[topology] else None
        setup = Setup(server, Certificate(folder) if tls else None, clock, small_disks, network)
        choices = {"short": short, "min_replicas": min_replicas, "setup": setup, "only": only, "minutes": minutes}
        problems = []
        if only != (_LOSS,):
            report = run_chaos(topology, folder, seed, rounds, **choices, receipts=receipts, say=click.echo)
            click.echo(report.summary())
            problems += report.problems
        if _LOSS in only or not (only or short):
            for store in (None, topology) if topology == "single" else (topology,):
                click.echo(f"  lose everything{'' if store else ', with the private Redis'}")
                plain = Setup(server, setup.certificate)
                problems += run_loss(store, folder / f"loss-{store or 'private'}", seed, setup=plain, say=click.echo)
        for problem in problems:
            click.echo(f"  FAILED: {problem}")
        failed |= bool(problems)
        if not problems:
            shutil.rmtree(folder)
    sys.exit(failed)


main()
