"""How long a worker takes to pair a large field."""

import time
from random import Random

from benchmarks.rig import Plan
from eonlog.referee.tournaments.pairing import has_another_round, pair
from tests.support.cups import PaperCup

PLAYERS = 500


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
