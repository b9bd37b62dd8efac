"""The public feed: catching up, the delay to a live reader, and what readers and notes cost."""

import selectors
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import orjson

from benchmarks.installing import THIS_PROGRAM, program_of
from benchmarks.releases import against_the_release
from benchmarks.rig import Figures, Plan, Rounds, cpu_seconds, eonlog, processes, scratch, start_driver
from benchmarks.throughput import BASELINE, play
from eonlog.client import Client
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.runtime.private_redis import PrivateRedis
from tests.support.world import World

LIVE_READERS = 10
_MATCHES_FOR_SIZES = 100
_READER = Path(__file__).with_name("feed_reader.py")


def _read_feed(program: Path, server: Any, token: str, cursor: str | None, how: str = "pages") -> dict[str, Any]:
    """Through that program's own client."""
    line = [str(program.with_name("python")), "-P", str(_READER), how, server.url, token, cursor or ""]
    before = cpu_seconds(pids := processes(server.process.pid))
    read: dict[str, Any] = orjson.loads(subprocess.check_output(line))
    return read | {"server_cpu": cpu_seconds(pids) - before}


def catching_up(plan: Plan) -> None:
    """Each reads its own copy of one play, on a server that has just started, so that no match is in its cache."""
    release = program_of(plan.release)
    with scratch() as folder:
        played, cursors = folder / "played", {}

        def serve(program: Path) -> Any:
            return eonlog(folder / ("release" if program == release else "this"), program, ["--no-workers"])

        def copy_play() -> None:
            for name in ("this", "release"):
                shutil.rmtree(folder / name, ignore_errors=True)
                shutil.copytree(played, folder / name)

        with eonlog(played, release) as server:
            token = server.token("auditor")
            _read_feed(release, server, token, None)  # This gives each partition a first note, for cursors to name.
        copy_play()
        for program in (THIS_PROGRAM, release):
            with serve(program) as server:
                cursors[program] = _read_feed(program, server, token, None)["cursor"]
        with eonlog(played, release) as server:
            play(server, plan)
        copy_play()

        def measure(how: str, has_cursor: bool, program: Path) -> Figures:
            with serve(program) as server:
                read = _read_feed(program, server, token, cursors[program] if has_cursor else None, how)
            cpu = {f"{whose} CPU µs": 1e6 * read[f"{whose}_cpu"] / read["events"] for whose in ("server", "client")}
            return {"events/s": read["events"] / read["seconds"], **cpu, "events": read["events"]}

        for how, has_cursor in (("pages", False), ("pages", True), ("stream", False)):
            print(f"  {how}, from {'a cursor' if has_cursor else 'the start'}", flush=True)
            against_the_release(plan, partial(measure, how, has_cursor), {"events/s": "at least 2"})


def delay(plan: Plan) -> None:
    """From an event's own time until the Python client yields it."""

    def follow(matches: int) -> Figures:
        with (
            eonlog() as server,
            Client(server.url, server.token("auditor")) as reader,
            start_driver(BASELINE, server.port, plan.seconds, matches) as driver,
        ):
            assert driver.stdout and driver.stdout.readline() == "begin\n"
            delays, stop = [], threading.Event()
            threading.Timer(plan.seconds, stop.set).start()
            for item in reader.follow_events(stop=stop):
                assert item["event"]
                delays.append(1000 * (time.time() - datetime.fromisoformat(item["event"]["at"]).timestamp()))
            driver.wait()
        return {"p50 ms": median(delays), "p99 ms": quantiles(delays, n=100)[-1]}

    Rounds(plan.rounds, {"one match": partial(follow, 1), "flat out": partial(follow, 32)})


@contextmanager
def _live_readers(server: Any, *, streaming: bool) -> Iterator[list[int]]:
    """They count the events that they get and parse none, as if their own work were done on other machines."""
    token, counts, stop = server.token("auditor"), [0] * LIVE_READERS, threading.Event()
    tails = [b""] * LIVE_READERS

    def ask(connection: socket.socket, path: str) -> None:
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\n\r\n".encode())

    def read(ready: selectors.BaseSelector) -> None:
        while not stop.is_set():
            for key, _ in ready.select(0.1):
                connection: Any = key.fileobj
                data = connection.recv(1 << 20)
                counts[key.data] += data.count(b'"event":{')
                tail = tails[key.data] = (tails[key.data] + data[-2000:])[-2000:]
                if not streaming and tail.endswith((b'"caught_up":true}', b'"caught_up":false}')):
                    cursor = orjson.loads(b"{" + tail[tail.rindex(b'"cursor":') :])["cursor"]
                    ask(connection, f"/v1/feed?wait=25&cursor={cursor}")

    with ExitStack() as stack:
        ready = stack.enter_context(selectors.DefaultSelector())
        for number in range(LIVE_READERS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
            ready.register(connection, selectors.EVENT_READ, number)
            ask(connection, "/v1/feed/stream" if streaming else "/v1/feed?wait=25")
        reading = threading.Thread(target=read, args=(ready,))
        reading.start()
        stack.callback(reading.join)
        stack.callback(stop.set)
        yield counts


def with_live_readers(plan: Plan) -> None:
    def without() -> Figures:
        with eonlog() as server:
            return play(server, plan)

    def followed(streaming: bool) -> Figures:
        with eonlog() as server, _live_readers(server, streaming=streaming) as counts:
            figures = play(server, plan)
            assert min(counts) >= 0.8 * figures["actions/s"] * plan.seconds, "a reader fell behind"
            return figures

    rounds = Rounds(
        plan.rounds, {"streams": partial(followed, True), "long polls": partial(followed, False), "none": without}
    )
    for readers in ("streams", "long polls"):
        rounds.compare("actions/s", readers, "none", "at least 0.9")


def memory(plan: Plan) -> None:
    with scratch() as folder, PrivateRedis(folder) as private, connect(private.url) as redis:
        redis.config_set("appendfsync", "no")
        world: Any = World(redis, folder)
        for _ in range(_MATCHES_FOR_SIZES):
            world.start(BASELINE, ["bot:random"] * 2)
        world.work()
        keys = [redis_keys.feed(partition) for partition in redis_keys.PARTITIONS]
        used, notes = sum(redis.memory_usage(key, samples=0) or 0 for key in keys), sum(map(redis.xlen, keys))
    print(f"= {used / notes:.0f} bytes a note, over {notes:,} notes")
