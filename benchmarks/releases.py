"""This code against a release, whose `eonlog` command is given by `--release`."""

import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import orjson

from benchmarks.rig import Figures, Plan, Rounds, drive, eonlog, scratch
from benchmarks.throughput import BASELINE, OTHER_GAMES, play
from tests.support.processes import EONLOG, eventually

_LOGS_A_GAME = 25


def _against_the_release(plan: Plan, measure: Callable[[str | None], Figures], targets: dict[str, str]) -> None:
    rounds = Rounds(plan.rounds, {"this": partial(measure, None), "release": partial(measure, plan.release)})
    for figure, target in targets.items():
        rounds.compare(figure, "this", "release", target)


def actions(plan: Plan) -> None:
    def measure(program: str | None) -> Figures:
        with eonlog(program=program) as server:
            return play(server, plan)

    _against_the_release(plan, measure, {"actions/s": "at least 1.25", "CPU ms": "", "p99 ms": ""})


def setting_up(plan: Plan) -> None:
    """Creating a match, and the two joins that start it."""

    def measure(program: str | None) -> Figures:
        with eonlog(program=program) as server:
            figures = drive(BASELINE, server.port, server.process.pid, plan.seconds, set_up_only=True)
        return {"matches/s": figures["actions/s"], "CPU ms": figures["CPU ms"]}

    _against_the_release(plan, measure, {"CPU ms": "at most 0.7"})


def _save_logs(program: str | None, folder: Path) -> None:
    """Matches of bots in every game, played by the release so that both can check them."""
    with eonlog(program=program) as server, server.player() as http:
        games = [BASELINE, *OTHER_GAMES] * _LOGS_A_GAME
        created = [http.post("/v1/matches", json={"game": game, "seats": ["bot:standard"] * 2}) for game in games]
        for number, path in enumerate(each.raise_for_status().headers["Location"] for each in created):
            eventually(lambda path=path: http.get(path).json()["status"] == "finished", 300)
            (folder / f"{number}.jsonl").write_bytes(http.get(f"{path}/export").raise_for_status().content)


def verifying(plan: Plan) -> None:
    """The whole command, its start included, held to one core."""
    one_core = partial(os.sched_setaffinity, 0, {min(os.sched_getaffinity(0))})
    with scratch() as folder:
        _save_logs(plan.release, folder)

        def measure(program: str | None) -> Figures:
            line, began = [*([program] if program else EONLOG), "verify", "--json", str(folder)], time.perf_counter()
            reports = subprocess.run(line, capture_output=True, check=True, preexec_fn=one_core).stdout.splitlines()
            events = sum(orjson.loads(report)["events"] for report in reports)
            return {"events/s": events / (time.perf_counter() - began), "events": events}

        _against_the_release(plan, measure, {"events/s": "at least 1.3"})
