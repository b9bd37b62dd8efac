"""Real servers on loopback, the driver that plays against them, and what they cost."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

import orjson

from benchmarks.installing import THIS_PROGRAM
from tests.support.processes import EONLOG, Server, clean_environment, descendants, free_port

NODE = Path(__file__).parent / "node"
MATCHES_AT_ONCE = 32
RAISED_LIMITS = "1000"
API = "eonlog-api"
CLOCK_WORKER = "eonlog-clock"
WORKERS = (CLOCK_WORKER, "eonlog-quick", "eonlog-slow")

Figures: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Plan:
    rounds: int
    seconds: float
    stored_matches: int
    release: str
    """The commit to compare with."""


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="eonlog-bench-") as folder:
        yield Path(folder)


@contextmanager
def eonlog(
    data: Path | None = None, program: Path = THIS_PROGRAM, options: Sequence[str | Path] = (), **variables: str
) -> Iterator[Any]:
    """`eonlog serve` with its defaults, and its rate limits on but raised."""
    how = {"command": [program], "processes": None, "rate_limits": RAISED_LIMITS, "env": clean_environment(**variables)}
    with scratch() as folder, Server(data or folder / "data", *options, **how) as server:
        yield server


@contextmanager
def peer(durable: bool) -> Iterator[tuple[int, int]]:
    """Its port and process id."""
    port = free_port()
    with scratch() as folder:
        line = ["node", str(NODE / "peer.js"), str(port), *([str(folder)] if durable else [])]
        environment = os.environ | {"NODE_ENV": "production"}
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as process:
            try:
                assert process.stdout and "ready\n" in process.stdout
                yield port, process.pid
            finally:
                process.terminate()


def processes(root: int, *names: str) -> list[int]:
    """That process and all below it, or only those with one of these names."""
    if not names:
        return [root, *descendants(root)]
    found = [pid for pid, command in descendants(root).items() if any(name in command for name in names)]
    assert found, f"no process is named {' or '.join(names)}"
    return found


def cpu_seconds(pids: list[int]) -> float:
    """From the scheduler, which counts nanoseconds, where /proc/PID/stat counts ticks."""
    threads = (each for pid in pids for each in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def memory_bytes(pids: list[int]) -> int:
    """As PSS, which divides each page among the processes that share it. Forked ones share most of theirs."""
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))


def run_timed(*arguments: str | Path) -> Figures:
    """An `eonlog` command. The memory is the peak of all its processes together, looked at ten times a second."""
    began, peak = time.perf_counter(), 0
    with subprocess.Popen([*EONLOG, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError, subprocess.TimeoutExpired):  # One of them has just ended, or it still runs.
                peak = max(peak, memory_bytes(processes(process.pid)))
                process.wait(0.1)
    assert process.returncode == 0
    return {"s": time.perf_counter() - began, "MiB": peak / 2**20}


def start_driver(
    game: str, port: int, seconds: float, matches: int = MATCHES_AT_ONCE, **options: float
) -> subprocess.Popen[str]:
    """`options` are those of node/driver.js."""
    given = {"game": game, "port": port, "matches": matches, "warm_up": min(2.0, seconds), "seconds": seconds} | options
    flags = (f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in given.items())
    return subprocess.Popen(["node", str(NODE / "driver.js"), *flags], stdout=subprocess.PIPE, text=True)


def drive(game: str, port: int, root: int, seconds: float, matches: int = MATCHES_AT_ONCE, **options: float) -> Figures:
    with start_driver(game, port, seconds, matches, **options) as driver:
        return next_figures(driver, processes(root))


def next_figures(driver: subprocess.Popen[str], pids: list[int]) -> Figures:
    """The CPU is that of these processes: for Eonlog, Redis and the workers too."""
    assert driver.stdout
    began = driver.stdout.readline() == "begin\n"
    before = cpu_seconds(pids)
    if not began or not (line := driver.stdout.readline()):
        raise ChildProcessError("The driver stopped, with the error above.")
    result = orjson.loads(line)
    spent = cpu_seconds(pids) - before
    return {
        "actions/s": result["actions"] / result["seconds"],
        "CPU ms": 1000 * spent / result["actions"],
        "driver CPU ms": 1000 * result["driver_cpu"] / result["actions"],
        "p50 ms": result["p50"] or 0,
        "p99 ms": result["p99"] or 0,
        "resolution ms": result["resolution"] or 0,
    }


class Rounds:
    """Takes each contender's figures in turn, round after round, so that the machine's moods fall on all alike."""

    def __init__(self, rounds: int, contenders: Mapping[str, Callable[[], Figures]]) -> None:
        self._figures: dict[str, list[Figures]] = {name: [] for name in contenders}
        for _ in range(rounds):
            for name, measure in contenders.items():
                self._figures[name].append(measure())
        for name, taken in self._figures.items():
            medians = {figure: median(each[figure] for each in taken) for figure in taken[0]}
            print(f"  {name}: " + ", ".join(f"{value:,.2f} {figure}" for figure, value in medians.items() if value))

    def median(self, name: str, figure: str) -> float:
        return median(each[figure] for each in self._figures[name])

    def compare(self, figure: str, one: str, other: str, target: str = "", other_figure: str | None = None) -> None:
        """Print the median of each round's ratio."""
        pairs = zip(self._figures[one], self._figures[other], strict=True)
        ratios = [first[figure] / second[other_figure or figure] for first, second in pairs]
        against = other_figure or other
        spread = f"{median(ratios):.2f} (rounds {min(ratios):.2f} to {max(ratios):.2f})"
        print(f"= {figure}, {one} / {against}: {spread}" + (f"; target: {target}" if target else ""), flush=True)
