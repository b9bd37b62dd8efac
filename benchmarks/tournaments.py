"""How long a worker takes to pair a large field, and how often a tournament finds its strongest player."""

import os
import subprocess
import sys
import time
from itertools import product
from random import Random

from benchmarks.installing import CHECKOUT, program_of
from benchmarks.rig import Plan
from eonlog.referee.tournaments.pairing import has_another_round, pair
from tests.support.cups import PaperCup

PLAYERS = 512
FIELDS = 1000
PLAYERS_AND_SEATS = ((8, 2), (12, 2), (32, 2), (100, 2), (8, 4), (12, 4))


def pairing(plan: Plan) -> None:
    """Every round of a Swiss tournament with random results, once for each of the plan's rounds."""
    for size in (2, 4):
        seconds, repeats = [], 0
        for seed in range(plan.rounds):
            cup, random = PaperCup([f"p_{n}" for n in range(PLAYERS)], table_size=size, seed=seed), Random(seed)
            met: set[tuple[str, str]] = set()
            while has_another_round(cup.state):
                began = time.perf_counter()
                paired = pair(cup.state)
                seconds.append(time.perf_counter() - began)
                pairs = {(one, other) for table in paired.tables for one in table for other in table if one < other}
                repeats += len(pairs & met)
                met |= pairs
                cup.start_round(paired)
                cup.decide_at_random(random)
        figures = f"mean {sum(seconds) / len(seconds):.2f} s, slowest {max(seconds):.2f} s, {repeats} repeated pairs"
        print(f"{PLAYERS} players at tables of {size}, {len(seconds)} rounds: {figures}", flush=True)


def winners(plan: Plan) -> None:
    """It counts outcomes of seeded fields, so it gives the same figures on a busy machine."""
    installed = program_of(plan.release).parent.parent
    versions = {plan.release: (installed / "bin" / "python", installed / "source"), "this": (sys.executable, CHECKOUT)}
    for (players, size), (name, (python, source)) in product(PLAYERS_AND_SEATS, versions.items()):
        command = [python, "-P", CHECKOUT / "benchmarks" / "fields.py", FIELDS, players, size]
        counts = subprocess.check_output(list(map(str, command)), env=os.environ | {"PYTHONPATH": str(source)})
        won, shared = (int(count) / FIELDS for count in counts.split())
        figures = f"the strongest wins alone in {won:.1%}, first place is shared in {shared:.1%}"
        print(f"{players} players at tables of {size}, {name}: {figures}", flush=True)
