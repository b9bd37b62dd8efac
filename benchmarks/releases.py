"""This code against the commit that `--release` names. The targets are for release 1.1."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import orjson
from redis import Redis

from benchmarks.capacity import SECONDS_A_MOVE
from benchmarks.installing import THIS_PROGRAM, program_of
from benchmarks.rig import Figures, Plan, Rounds, drive, eonlog, memory_bytes, processes, scratch
from benchmarks.throughput import BASELINE, GAMES, play
from tests.support.processes import clean_environment, eventually

_LOGS_A_GAME = 25
_PACED_MATCHES = 1500
_RUNS_OF_A_COMMAND = 5
_SETTLING_SECONDS = 5


def against_the_release(plan: Plan, measure: Callable[[Path], Figures], targets: dict[str, str]) -> Rounds:
    programs = {"this": THIS_PROGRAM, plan.release: program_of(plan.release)}
    rounds = Rounds(plan.rounds, {name: partial(measure, program) for name, program in programs.items()})
    for figure, target in targets.items():
        rounds.compare(figure, "this", plan.release, target)
    return rounds


def actions(plan: Plan) -> None:
    def measure(game: str, program: Path) -> Figures:
        with eonlog(program=program) as server:
            return play(server, plan, game)

    for game in GAMES:
        print(f"  {game}", flush=True)
        target = "at least 1.4" if game == BASELINE else "at least 1.3"
        against_the_release(plan, partial(measure, game), {"actions/s": target, "CPU ms": "", "p99 ms": ""})


def quick(plan: Plan) -> None:
    """An action's CPU in each game. To save time, each server starts only once, and the warm-ups are short."""
    release = program_of(plan.release)
    with eonlog() as this, eonlog(program=release) as other:
        servers = {THIS_PROGRAM: this, release: other}

        def measure(game: str, program: Path) -> Figures:
            server = servers[program]
            return {"CPU ms": drive(game, server.port, server.process.pid, plan.seconds, warm_up=0.5)["CPU ms"]}

        for game in GAMES:
            print(f"  {game}", flush=True)
            against_the_release(plan, partial(measure, game), {"CPU ms": ""})


def at_a_persons_pace(plan: Plan) -> None:
    """With so many matches the processor's caches are cold, and an action costs more than it does flat out."""

    def measure(program: Path) -> Figures:
        with eonlog(program=program) as server:
            seconds, options = 2 * SECONDS_A_MOVE, {"pace": SECONDS_A_MOVE, "warm_up": SECONDS_A_MOVE}
            return drive(BASELINE, server.port, server.process.pid, seconds, _PACED_MATCHES, **options)

    against_the_release(plan, measure, {"CPU ms": "at most 0.65", "p99 ms": ""})


def setting_up(plan: Plan) -> None:
    """Creating a match, and the two joins that start it."""

    def measure(program: Path) -> Figures:
        with eonlog(program=program) as server:
            figures = drive(BASELINE, server.port, server.process.pid, plan.seconds, set_up_only=True)
        return {"matches/s": figures["actions/s"], "CPU ms": figures["CPU ms"]}

    against_the_release(plan, measure, {"CPU ms": ""})


def _disk_writes(redis: Redis) -> int:
    """So far. Linux counts all of Redis's writes, and Redis counts those that went to its clients."""
    info: Any = redis.info()
    counts = dict(line.split(": ") for line in Path(f"/proc/{info['process_id']}/io").read_text().splitlines())
    return int(counts["syscw"]) - int(info["total_writes_processed"])


def idle(plan: Plan) -> None:
    """A service with an empty store, which nobody calls."""

    def measure(program: Path) -> Figures:
        began = time.perf_counter()
        with eonlog(program=program) as server:
            ready = time.perf_counter() - began
            time.sleep(_SETTLING_SECONDS)  # Some workers may still be loading.
            with Redis(unix_socket_path=f"{server.data}/redis/redis.sock") as redis:
                before = _disk_writes(redis)
                time.sleep(2 * plan.seconds)
                writes = (_disk_writes(redis) - before) / (2 * plan.seconds)
            memory = memory_bytes(processes(server.process.pid))
        return {"s to ready": ready, "MiB": memory / 2**20, "disk writes/s": writes}

    rounds = against_the_release(plan, measure, {"s to ready": "at most 0.4"})
    for figure, target in (("MiB", "at most 180"), ("disk writes/s", "far fewer")):
        this, release = (rounds.median(name, figure) for name in ("this", plan.release))
        print(f"= {figure}: {this:.1f}, against {release:.1f}; target: {target}")


def _save_logs(program: Path, folder: Path, games: Sequence[str]) -> str:
    """Matches of bots, played by the release so that both can check them. Gives the key that signed them."""
    with eonlog(program=program) as server, server.player() as http:
        created = [http.post("/v1/matches", json={"game": game, "seats": ["bot:standard"] * 2}) for game in games]
        for number, path in enumerate(each.raise_for_status().headers["Location"] for each in created):
            eventually(lambda path=path: http.get(path).json()["status"] == "finished", 300)
            (folder / f"{number}.jsonl").write_bytes(http.get(f"{path}/export").raise_for_status().content)
        return str(http.get("/v1/keys").raise_for_status().json()["items"][0]["public_key"])


def _time_command(program: Path, *arguments: str, **options: Any) -> tuple[float, bytes]:
    """Its seconds, and what it printed."""
    began = time.perf_counter()
    printed = subprocess.check_output([program, *arguments], env=clean_environment(), **options)
    return time.perf_counter() - began, printed


def short_commands(plan: Plan) -> None:
    """Commands whose time is mostly their start."""
    with scratch() as folder:
        key = _save_logs(program_of(plan.release), folder, [BASELINE])
        lines = {"ms for --help": ["--help"], "ms for verify": ["verify", "--key", key, str(folder / "0.jsonl")]}

        def measure(program: Path) -> Figures:
            return {
                figure: 1000 * median(_time_command(program, *line)[0] for _ in range(_RUNS_OF_A_COMMAND))
                for figure, line in lines.items()
            }

        against_the_release(plan, measure, {"ms for --help": "at most 0.3", "ms for verify": "at most 0.7"})


def verifying(plan: Plan) -> None:
    """The whole command on a folder, its start included, held to one core."""
    one_core = partial(os.sched_setaffinity, 0, {min(os.sched_getaffinity(0))})
    with scratch() as folder:
        key = _save_logs(program_of(plan.release), folder, GAMES * _LOGS_A_GAME)

        def measure(program: Path) -> Figures:
            seconds, reports = _time_command(
                program, "verify", "--json", "--key", key, str(folder), preexec_fn=one_core
            )
            events = sum(orjson.loads(report)["events"] for report in reports.splitlines())
            return {"events/s": events / seconds, "events": events}

        against_the_release(plan, measure, {"events/s": "at least 1.3"})
