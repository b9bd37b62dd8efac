import os
import platform
import resource
import sysconfig

import click

from benchmarks import (
    backups,
    capacity,
    doors,
    fairness,
    features,
    feed,
    floor,
    latency,
    long_commands,
    one_caller,
    pages,
    reading,
    rehearsing,
    releases,
    scale,
    tables,
    throughput,
    tournaments,
    traffic,
    upkeep,
)
from benchmarks.installing import SAVED_COMMIT, prepare_checkout
from benchmarks.rig import Plan

MEASURES = {
    "peer": throughput.against_the_peer,
    "release": releases.actions,
    "features": features.all_on,
    "paced": releases.at_a_persons_pace,
    "idle": releases.idle,
    "commands": releases.short_commands,
    "set-up": releases.setting_up,
    "verify": releases.verifying,
    "quick": releases.quick,
    "floor": floor.against_the_floor,
    "people": capacity.at_a_persons_pace,
    "spectators": capacity.with_spectators,
    "signed": throughput.signed_actions,
    "games": throughput.each_game,
    "reading": reading.against_eventsourcing,
    "long": reading.long_matches,
    "stored": scale.many_stored_matches,
    "doors": doors.ten_times_the_club,
    "backup-running": backups.while_playing,
    "backup-sizes": upkeep.backups,
    "for-good": upkeep.memory_for_good,
    "upkeep": upkeep.commands,
    "tables": tables.ten_times_the_matches,
    "rehearsal": rehearsing.ten_times_the_matches,
    "long-commands": long_commands.ten_times_the_matches,
    "streams": throughput.with_idle_streams,
    "bytes": traffic.bytes_a_match,
    "bytes-memory": traffic.idle_memory,
    "bytes-cpu": traffic.cpu,
    "resolution": latency.resolution,
    "deadlines": latency.many_deadlines,
    "heavy": fairness.heavy_requests,
    "one-caller": one_caller.worst_of_each_kind,
    "bots": fairness.bots_under_load,
    "feed-catching-up": feed.catching_up,
    "feed-delay": feed.delay,
    "feed-readers": feed.with_live_readers,
    "feed-memory": feed.memory,
    "pairing": tournaments.pairing,
    "winners": tournaments.winners,
    "page-loads": pages.loads_on_a_slow_phone,
    "page-sizes": pages.loads_at_full_speed,
    "page-taps": pages.taps_on_a_slow_phone,
    "memory": throughput.memory_over_time,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--rounds", default=5, show_default=True, type=click.IntRange(1, 99))
@click.option("--seconds", default=5.0, show_default=True, type=click.FloatRange(1, 60), help="Of load, in each round.")
@click.option("--stored-matches", default=100_000, show_default=True, type=click.IntRange(1000, 1_000_000))
@click.option("--release", metavar="COMMIT", default=SAVED_COMMIT, show_default=True, help="To compare with.")
def main(names: tuple[str, ...], rounds: int, seconds: float, stored_matches: int, release: str) -> None:
    """Take these measures, or all of them. It needs Linux, Node and an otherwise idle machine."""
    prepare_checkout()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # Some measures open thousands of sockets.
    build = "optimised" if "--enable-optimizations" in sysconfig.get_config_var("CONFIG_ARGS") else "not optimised"
    print(f"{os.cpu_count()} cores, Python {platform.python_version()} ({build}), {rounds} rounds of {seconds:g} s")
    for name in names or MEASURES:
        print(f"\n{name}", flush=True)
        MEASURES[name](Plan(rounds, seconds, stored_matches, release))


if __name__ == "__main__":
    main()
