"""The public feed: catching up, the delay to a live reader, and what readers and notes cost."""

import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from statistics import median, quantiles
from typing import Any

import orjson

from benchmarks.rig import Figures, Plan, Rounds, eonlog, scratch, start_driver
from benchmarks.throughput import BASELINE, play
from eonlog.client import Client
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.runtime.private_redis import PrivateRedis
from tests.support.processes import Server
from tests.support.world import World

LIVE_READERS = 10
_MATCHES_FOR_SIZES = 100


def catching_up(plan: Plan) -> None:
    """On a server that has just started, so that no match is in its cache."""
    with scratch() as folder:
        with eonlog(folder / "data") as server, Client(server.url, server.token("auditor")) as reader:
            before_play = reader.feed()["cursor"]
            play(server, plan)

        def read(cursor: str | None) -> Figures:
            with Server(folder / "data", "--no-workers") as cold, Client(cold.url, reader.token) as client:
                began, events, is_caught_up = time.perf_counter(), 0, False
                while not is_caught_up:
                    page = client.feed(cursor=cursor, start=True)
                    cursor, events, is_caught_up = page["cursor"], events + len(page["items"]), page["caught_up"]
                return {"events/s": events / (time.perf_counter() - began), "events": events}

        Rounds(plan.rounds, {"from the start": partial(read, None), "from a cursor": partial(read, before_play)})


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
