"""The bytes that our own client moves, and what compressing them costs."""

import socket
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.installing import THIS_PROGRAM, program_of
from benchmarks.rig import API, Plan, Rounds, drive, eonlog, memory_bytes, processes
from benchmarks.throughput import BASELINE, GAMES

WAYS = ("stream", "run", "play")
_PLAYERS = Path(__file__).with_name("traffic_players.py")
_MATCHES = 100
_STREAMS_A_SEAT = 5


@contextmanager
def _counted(port: int) -> Iterator[tuple[str, list[int], list[int]]]:
    """The URL of a relay to that port, and the sizes of all that it has carried up and down."""
    up, down = list[int](), list[int]()

    def carry(source: socket.socket, target: socket.socket, sizes: list[int]) -> None:
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65_536):
                sizes.append(len(data))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def relay(client: socket.socket, *_: Any) -> None:
        with socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=carry, args=(client, server, up), daemon=True).start()
            carry(server, client, down)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as listening:  # type: ignore[arg-type]
        listening.daemon_threads = True
        threading.Thread(target=listening.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_address[1]}", up, down
        listening.shutdown()


def _one_match(game: str, way: str, program: Path, port: int) -> tuple[int, int, int]:
    """Its events, and both players' bytes up and down, HTTP's own included."""
    with _counted(port) as (url, up, down):
        line = [str(program.with_name("python")), "-P", str(_PLAYERS), url, game, way]
        return int(subprocess.check_output(line, timeout=120)), sum(up), sum(down)


def bytes_a_match(plan: Plan) -> None:
    """Each release's client plays on its own server. The other's match is scaled to the same number of events."""
    release = program_of(plan.release)
    print(f"| Game | Client | Events | KiB up | KiB down | {plan.release[:7]}: up | Down | Share; target: 0.125 |")
    with eonlog() as this, eonlog(program=release) as other, ThreadPoolExecutor() as pool:
        for game in GAMES:
            for way in WAYS:
                played = pool.map(partial(_one_match, game, way), (THIS_PROGRAM, release), (this.port, other.port))
                (events, *ours), (other_events, *moved) = played
                theirs = [size * events / other_events for size in moved]
                sizes = " | ".join(f"{size / 1024:,.0f}" for size in (*ours, *theirs))
                print(f"| `{game}` | `{way}` | {events} | {sizes} | {sum(ours) / sum(theirs):.3f} |", flush=True)


def idle_memory(_: Plan) -> None:
    """Streams of seated players, each of which has had the whole match so far, and keeps its dictionary."""
    for game in GAMES:
        with eonlog() as server, ExitStack() as stack:
            players, paths = [server.player(name) for name in ("Ada", "Bo")], []
            for _number in range(_MATCHES):
                request = {"game": game, "seats": ["open", "open"], "clock": None}
                paths.append(players[0].post("/v1/matches", json=request).raise_for_status().headers["Location"])
                for player in players:
                    player.post(f"{paths[-1]}/join").raise_for_status()
            api = processes(server.process.pid, API)
            before, streams = memory_bytes(api), [(path, player) for path in paths for player in players]
            for path, player in streams * _STREAMS_A_SEAT:
                stream = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
                headers = f"Host: bench\r\nAccept-Encoding: gzip\r\nAuthorization: {player.headers['Authorization']}"
                stream.sendall(f"GET {path}/stream HTTP/1.1\r\n{headers}\r\n\r\n".encode())
                assert b"content-encoding: gzip" in stream.recv(65_536).lower()
            each = (memory_bytes(api) - before) / (len(streams) * _STREAMS_A_SEAT) / 1024
            print(f"= {game}: {each:.1f} KiB a stream; target: under 30", flush=True)


def cpu(plan: Plan) -> None:
    """The driver shares the cores and has to inflate, so the server's own cost is in `CPU ms`."""
    with eonlog() as server:
        run = partial(drive, BASELINE, server.port, server.process.pid, plan.seconds)
        rounds = Rounds(plan.rounds, {"gzip": partial(run, gzip=True), "plain": run})
    for figure in ("CPU ms", "actions/s"):
        rounds.compare(figure, "gzip", "plain")
