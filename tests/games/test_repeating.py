"""A seed gives the same match of `expert` bots in any process, whatever order its sets have."""

import json
import os
import subprocess
import sys
from dataclasses import replace

from eonlog.games.kit import Sandbox, Searcher
from eonlog.games.registry import installed_games

STEPS = 40


def openings():
    histories = {}
    for game in installed_games().values():
        if bot := game.bots.get("expert"):
            quick = replace(bot, playouts=12) if isinstance(bot, Searcher) else bot
            box = Sandbox(replace(game, bots={**game.bots, "expert": quick}), 2, seed=5, pack=game.standard_pack)
            while len(box.history) < STEPS and not box.ended:
                box.step(["expert", "expert"])
            histories[game.id] = box.history
    return json.dumps(histories, sort_keys=True)


def test_a_seed_repeats_in_another_process():
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command = [sys.executable, "-m", "tests.games.test_repeating"]
    other = subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, text=True)
    assert other.strip() == openings()
    assert {"age-of-eon", "eons", "epoch", "eschaton"} <= set(json.loads(other))


if __name__ == "__main__":
    print(openings())
