"""Actions a second, against the peer and under other loads."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.rig import (
    API,
    CLOCK_WORKER,
    Figures,
    Plan,
    Rounds,
    drive,
    eonlog,
    memory_bytes,
    peer,
    processes,
    start_driver,
)

BASELINE = "age-of-eon"
OTHER_GAMES = ("epoch", "eons", "eschaton")
GAMES = (BASELINE, *OTHER_GAMES)
IDLE_STREAMS = 5000
_LONGEST_RUN_SECONDS = 1800


def play(server: Any, plan: Plan, game: str = BASELINE) -> Figures:
    return drive(game, server.port, server.process.pid, plan.seconds)


def against_the_peer(plan: Plan) -> None:
    def play_peer(durable: bool) -> Figures:
        with peer(durable) as (port, pid):
            return drive("peer", port, pid, plan.seconds)

    def play_ours() -> Figures:
        with eonlog() as server:
            return play(server, plan)

    contenders = {"Eonlog": play_ours, "FlatFile": lambda: play_peer(True), "in memory": lambda: play_peer(False)}
    rounds = Rounds(plan.rounds, contenders)
    rounds.compare("actions/s", "Eonlog", "FlatFile", "at least 2.2, on an optimised build of Python")
    rounds.compare("p99 ms", "Eonlog", "FlatFile", "below 1")
    rounds.compare("actions/s", "Eonlog", "in memory")


def each_game(plan: Plan) -> None:
    with eonlog() as server:
        rounds = Rounds(plan.rounds, {game: partial(play, server, plan, game) for game in GAMES})
    for game in OTHER_GAMES:
        rounds.compare("actions/s", game, BASELINE, "at least 0.6")


def signed_actions(plan: Plan) -> None:
    """The driver shares the cores and does the players' signing, so the server's own cost is in `CPU ms`."""
    with eonlog() as server:
        run = partial(drive, BASELINE, server.port, server.process.pid, plan.seconds)
        rounds = Rounds(plan.rounds, {"signed": partial(run, signed=True), "unsigned": run})
    for figure, target in (("actions/s", "at least 0.8"), ("CPU ms", ""), ("p99 ms", "")):
        rounds.compare(figure, "signed", "unsigned", target)


@contextmanager
def _idle_streams(server: Any) -> Iterator[None]:
    """Spectators of 50 matches that nobody joins."""
    player, request = server.player(), {"game": BASELINE, "seats": ["open", "open"]}
    paths = [player.post("/v1/matches", json=request).headers["Location"] for _ in range(50)]
    with ExitStack() as stack:
        for number in range(IDLE_STREAMS):
            stream = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
            stream.sendall(f"GET {paths[number % 50]}/stream?after=1 HTTP/1.1\r\nHost: bench\r\n\r\n".encode())
            assert stream.recv(4096).startswith(b"HTTP/1.1 200")
        yield


def with_idle_streams(plan: Plan) -> None:
    # Long enough for every stream to be sent a comment.
    longer = replace(plan, seconds=max(plan.seconds, 10))

    def without() -> Figures:
        with eonlog() as server:
            return play(server, longer)

    def with_streams() -> Figures:
        with eonlog() as server:
            api = processes(server.process.pid, API)
            before = memory_bytes(api)
            with _idle_streams(server):
                each = (memory_bytes(api) - before) / IDLE_STREAMS / 1024
                return play(server, longer) | {"KiB a stream": each}

    rounds = Rounds(plan.rounds, {"streams": with_streams, "none": without})
    rounds.compare("actions/s", "streams", "none", "at least 0.85, at 30 KiB a stream at most")


def memory_over_time(plan: Plan) -> None:
    """In one run, since a driver that stops leaves unfinished matches, which have a far larger cache of their own."""
    with eonlog() as server:
        operator = server.http(server.token("operator"))
        with start_driver(BASELINE, server.port, _LONGEST_RUN_SECONDS) as driver:
            try:
                for wanted in (200, 2000):
                    while (matches := operator.get("/v1/status").json()["matches"]) < wanted:
                        assert driver.poll() is None, f"the driver stopped after {matches} matches"
                        time.sleep(1)
                    for name in (API, CLOCK_WORKER):
                        largest = max(memory_bytes([pid]) for pid in processes(server.process.pid, name))
                        print(f"= {name} after {matches} matches: {largest / 2**20:.0f} MiB; target: flat")
            finally:
                driver.terminate()
