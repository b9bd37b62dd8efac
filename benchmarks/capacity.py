"""How many people one machine holds: matches at a person's pace, and the spectators of one."""

import math
from functools import partial

from benchmarks.rig import (
    Figures,
    Plan,
    Rounds,
    drive,
    eonlog,
    memory_bytes,
    next_figures,
    peer,
    processes,
    start_driver,
)
from benchmarks.throughput import BASELINE

SECONDS_A_MOVE = 5
SPECTATORS = 1000
_MATCHES_A_STEP = 500
_MOST_STEPS = 14
_MATCHES_FOR_MEMORY = 2500
_MEMORY = f"MiB with {_MATCHES_FOR_MEMORY:,} matches"
_LONGEST_P99_MS = 100


def _most_matches(game: str, port: int, root: int) -> Figures:
    """Matches are added in steps, until the p99 is too long, the moves fall behind their pace or the server fails."""
    pids = processes(root)
    figures = {"matches": 0.0, "p99 ms": 0.0, _MEMORY: math.nan, "MiB when idle": memory_bytes(pids) / 2**20}
    options = {"pace": SECONDS_A_MOVE, "steps": _MOST_STEPS - 1, "warm_up": SECONDS_A_MOVE / 2}
    with start_driver(game, port, 2 * SECONDS_A_MOVE, _MATCHES_A_STEP, **options) as driver:
        for matches in range(_MATCHES_A_STEP, _MATCHES_A_STEP * _MOST_STEPS + 1, _MATCHES_A_STEP):
            try:
                step = next_figures(driver, pids)
            except ChildProcessError as error:
                print(f"    {matches} matches: {error}", flush=True)
                break
            print(f"    {matches} matches: {step['actions/s']:.0f} actions/s, p99 {step['p99 ms']:.0f} ms", flush=True)
            if matches == _MATCHES_FOR_MEMORY:
                figures[_MEMORY] = memory_bytes(pids) / 2**20
            if step["p99 ms"] >= _LONGEST_P99_MS or step["actions/s"] < 0.9 * matches / SECONDS_A_MOVE:
                break
            figures |= {"matches": matches, "p99 ms": step["p99 ms"]}
        driver.terminate()
    return figures


def at_a_persons_pace(plan: Plan) -> None:
    """Both players of each match follow it live. The memory is that of all the server's processes."""

    def ours() -> Figures:
        with eonlog() as server:
            return _most_matches(BASELINE, server.port, server.process.pid)

    def theirs() -> Figures:
        with peer(durable=True) as (port, pid):
            return _most_matches("peer", port, pid)

    rounds = Rounds(plan.rounds, {"Eonlog": ours, "FlatFile": theirs})
    rounds.compare("matches", "Eonlog", "FlatFile", "at least 1.6")
    rounds.compare(_MEMORY, "Eonlog", "FlatFile", "at most 1.2")


def with_spectators(plan: Plan) -> None:
    """One match, with five moves a second. Each spectator has a socket of its own."""
    with eonlog() as server:
        run = partial(drive, BASELINE, server.port, server.process.pid, plan.seconds, matches=1, pace=0.2)
        rounds = Rounds(plan.rounds, {"watched": partial(run, spectators=SPECTATORS), "unwatched": run})
    each = (rounds.median("watched", "CPU ms") - rounds.median("unwatched", "CPU ms")) / SPECTATORS
    print(f"= CPU for one spectator's frame: {1000 * each:.0f} microseconds")
