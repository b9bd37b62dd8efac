"""What the others notice while one caller from outside does the worst that the default limits allow."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import orjson

from benchmarks.rig import API, Figures, Plan, Rounds, memory_bytes, processes, scratch, start_driver
from benchmarks.throughput import BASELINE
from eonlog.events.redis.connection import connect
from eonlog.projections.match_index import ROWS, index_changes, index_entries, row_of, summary_in
from eonlog.service import limits
from eonlog.service.limits.allowances import LIMITS
from tests.support.processes import Server

STORED_MATCHES = 30_000
MATCHES_OF_THE_CALLER = 1000
CONNECTIONS = 40
_OTHERS: dict[str, Any] = {"matches": 100, "pace": 0.5}
"""200 actions a second, which leaves the process time to spare, so that their usual latency is low."""
_TABLE = {"game": "epoch", "seats": ["open", "open"], "clock": None}


@dataclass
class Caller:
    """Each round's is new, at an address of its own, so that it starts with all of its allowances."""

    port: int
    address: str
    token: str
    busy_token: str
    """Of an account for which many matches wait."""
    has_to_stop: threading.Event

    def head(self, line: str, token: str, *more: str) -> bytes:
        lines = [f"{line} HTTP/1.1", "Host: bench", f"X-Forwarded-For: {self.address}", *more]
        return "\r\n".join([*lines, *([f"Authorization: Bearer {token}"] if token else []), "", ""]).encode()

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def ask(self, line: str, token: str = "", body: Any = None) -> Any:
        """None if a limit refuses it. It then waits a second, since a flood of refusals is beyond any limit."""
        sent = b"" if body is None else orjson.dumps(body)
        with self.connect() as connection:
            connection.sendall(self.head(line, token, f"Content-Length: {len(sent)}", "Connection: close") + sent)
            head, _, reply = connection.makefile("rb").read().partition(b"\r\n\r\n")
        if head[9:12] == b"429":
            self.has_to_stop.wait(1)
            return None
        assert head[9:10] == b"2", reply
        return orjson.loads(reply)


def unread_streams(caller: Caller) -> None:
    with ExitStack() as stack:
        for _ in range(-(-limits.STREAMS_BY_ACCOUNT.most // CONNECTIONS)):
            stack.enter_context(caller.connect()).sendall(caller.head("GET /v1/me/stream", caller.busy_token))
        caller.has_to_stop.wait()


def endless_trailers(caller: Caller) -> None:
    began = time.monotonic()
    with caller.connect() as connection, suppress(ConnectionError):
        connection.sendall(caller.head("POST /v1/players", "", "Transfer-Encoding: chunked") + b"2\r\n{}\r\n0\r\n")
        while not caller.has_to_stop.is_set():
            connection.sendall(b"X: %b\r\n" % (b"a" * 8000))
    # At the rate of requests that an address without a token has.
    caller.has_to_stop.wait(CONNECTIONS / limits.REQUESTS_WITHOUT_TOKEN.per_second - (time.monotonic() - began))


def lists_that_match_nothing(caller: Caller) -> None:
    caller.ask("GET /v1/matches?limit=1&ended_since=2000-01-01T00:00:00Z&until=2000-01-01T00:00:00Z")


def largest_lists(caller: Caller) -> None:
    caller.ask("GET /v1/matches?limit=1000", caller.token)


def creating_and_cancelling(caller: Caller) -> None:
    if match := caller.ask("POST /v1/matches", caller.token, _TABLE):
        caller.ask(f"POST /v1/matches/{match['id']}/cancel", caller.token, {})


KINDS = (unread_streams, endless_trailers, lists_that_match_nothing, largest_lists, creating_and_cancelling)


def _store_much(server: Any) -> str:
    """Gives the token of an account that sits at many tables. Of the other matches, only the index's rows are made."""
    busy, rival = server.player(), server.player()
    for _ in range(MATCHES_OF_THE_CALLER):
        path = rival.post("/v1/matches", json=_TABLE).raise_for_status().headers["Location"]
        for player in (busy, rival):
            player.post(f"{path}/join").raise_for_status()
    rival.post(f"{path}/resign").raise_for_status()
    (finished,) = rival.get("/v1/matches?status=finished").json()["items"]
    with connect(f"unix://{server.data}/redis/redis.sock") as redis:
        model, pipeline = summary_in(redis.hget(ROWS, finished["id"])), redis.pipeline(transaction=False)
        entries: set[bytes] = set()
        for number in range(STORED_MATCHES):
            row = model | {"id": f"m_{number:012}"}
            pipeline.hset(ROWS, row["id"], row_of(row))
            entries |= {entry for entry in index_entries(row) if entry.startswith(b"public")}
        for command in index_changes(redis, entries, set()):
            pipeline.execute_command(*command)
        pipeline.execute()
    return str(busy.headers["Authorization"].removeprefix("Bearer "))


@contextmanager
def _going_on(kind: Callable[[Caller], object], caller: Caller) -> Iterator[None]:
    def repeat() -> None:
        while not caller.has_to_stop.is_set():
            kind(caller)

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        running = [threads.submit(repeat) for _ in range(CONNECTIONS)]
        try:
            yield
        finally:
            caller.has_to_stop.set()
        for each in running:
            each.result()


def worst_of_each_kind(plan: Plan) -> None:
    with scratch() as folder, Server(folder / "data", rate_limits="1") as server:
        busy_token, addresses = _store_much(server), count(1)

        def measure(kind: Callable[[Caller], object]) -> Figures:
            server.stop()  # A process seldom gives memory back, so each measure has a new one.
            server.start()
            token = server.player().headers["Authorization"].removeprefix("Bearer ")
            caller = Caller(server.port, f"2001:db8:{next(addresses):x}::1", token, busy_token, threading.Event())
            # The others' sign-ups would run out, were they not given back.
            with connect(f"unix://{server.data}/redis/redis.sock") as redis:
                redis.delete(LIMITS.key("sign_ups", "127.0.0.1"))
            with start_driver(BASELINE, server.port, plan.seconds, **_OTHERS) as driver:
                # It begins as the measuring does, so that its first burst counts.
                assert driver.stdout and driver.stdout.readline() == "begin\n"
                with _going_on(kind, caller):
                    p99 = orjson.loads(driver.stdout.readline())["p99"]
                    return {"p99 ms": p99, "MiB": memory_bytes(processes(server.process.pid, API)) / 2**20}

        quiet = {"quiet": lambda: measure(lambda caller: caller.has_to_stop.wait())}
        rounds = Rounds(plan.rounds, quiet | {kind.__name__: partial(measure, kind) for kind in KINDS})
    for kind in KINDS:
        rounds.compare("p99 ms", kind.__name__, "quiet", "at most 3")
        rounds.compare("MiB", kind.__name__, "quiet", "at most 2")
