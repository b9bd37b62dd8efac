"""Every feature's time through every door, in a club of the usual size and in one of ten times it."""

import gzip
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from statistics import median
from typing import Any, NamedTuple

import msgspec
import orjson

from benchmarks.clubs import SIZES, Club, clubs
from benchmarks.door_list import CLIENT_CALLS, COMMANDS, READS, Read, words_for
from benchmarks.installing import THIS_PROGRAM
from benchmarks.rig import API, NODE, Plan, cpu_seconds, processes
from eonlog.client import Client
from tests.support.processes import Server, clean_environment, eventually

_TURN_SECONDS = 0.015
"""A quick feature is repeated for this long in each round."""
_GROWTH = SIZES["tenfold"] / SIZES["usual"]


class _Feature(NamedTuple):
    name: str
    grows: bool
    use: Callable[[], object]
    is_repeated: bool = True
    """Otherwise it is used just once in each round, and once before them."""


@dataclass
class _Doors:
    club: Club
    server: Any
    stack: ExitStack

    def __post_init__(self) -> None:
        self.words, self.api = words_for(self.club), processes(self.server.process.pid, API)
        self.http = HTTPConnection("127.0.0.1", self.server.port, timeout=60)

    def features(self) -> Iterator[_Feature]:
        """The reads come first, since the writes change the club."""
        for door in (self.by_http, self.by_python, self.by_javascript, self.by_command, self.writes):
            self.http.close()  # The server drops a connection that has been idle for long.
            yield from door()

    def token(self, by: str | None) -> str | None:
        return by and self.club.tokens.get(self.words.get(by, ""), by)

    def ask(self, path: str, by: str | None = None, body: Any = None, status: int = 200) -> Callable[[], Any]:
        """A request with the standard library, which adds little time. Gives a function that decodes the reply."""
        headers = {"Accept-Encoding": "gzip"} | ({"Authorization": f"Bearer {self.token(by)}"} if by else {})
        self.http.request(
            "GET" if body is None else "POST", path, body if body is None else orjson.dumps(body), headers
        )
        reply = self.http.getresponse()
        is_stream = reply.getheader("Content-Type") == "text/event-stream"
        data = reply.read1() if is_stream else reply.read()
        if is_stream:  # It is timed to its first frames.
            self.http.close()
        assert reply.status == status, (path, reply.status, data[:300])
        return lambda: orjson.loads(gzip.decompress(data) if reply.getheader("Content-Encoding") else data)

    def last_full_page(self, path: str, by: str | None) -> str:
        pages = [path]
        while cursor := self.ask(pages[-1], by)()["next"]:
            pages.append(f"{path}{'&' if '?' in path else '?'}cursor={cursor}")
        return pages[-2]

    def by_http(self) -> Iterator[_Feature]:
        for read in READS:
            path = read.path.format_map(self.words)
            path = self.last_full_page(path, read.by) if read.is_late else path
            name = _name_of("GET", read) + ", late page" * read.is_late
            yield _Feature(name, read.grows, partial(self.ask, path, read.by, status=read.status))

    def by_python(self) -> Iterator[_Feature]:
        client = self.stack.enter_context(Client(self.server.url, self.token("regular")))
        for name, call in CLIENT_CALLS.items():
            yield _Feature(f"Python: {name}", "whole" in name, partial(call, client, self.club))

    def by_javascript(self) -> Iterator[_Feature]:
        line = ["node", str(NODE / "calls.js"), self.server.url, msgspec.json.encode(self.club).decode()]
        node = self.stack.enter_context(
            subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )

        def call(name: str) -> None:
            print(name, file=node.stdin, flush=True)
            assert node.stdout and node.stdout.readline() == "done\n"

        return (_Feature(f"JavaScript: {name}", "whole" in name, partial(call, name)) for name in CLIENT_CALLS)

    def by_command(self) -> Iterator[_Feature]:
        for command in COMMANDS:
            line = [THIS_PROGRAM, *command.path.format_map(self.words).split()]
            environment = clean_environment(EONLOG_URL=self.server.url, EONLOG_TOKEN=self.token(command.by))
            run = partial(subprocess.run, line, env=environment, cwd=self.club.data, capture_output=True, check=True)
            yield _Feature(_name_of("eonlog", command), command.grows, run, is_repeated=False)

    def writes(self) -> Iterator[_Feature]:
        """A write to a tournament replies with all of it."""
        club, ask, reason = self.club, self.ask, {"reason": "A measure"}
        cup, open_cup = (f"/v1/tournaments/{each}" for each in (club.tournament, club.open_tournament))
        table = {"game": "epoch", "seats": ["open", "open"], "clock": None}

        def create_and_cancel() -> None:
            ask(f"/v1/matches/{ask('/v1/matches', 'regular', table, 201)()['id']}/cancel", "regular", {})

        def report_and_close() -> None:
            report = ask("/v1/reports", "regular", {"player": club.rival, "text": "Slow"}, 201)()
            ask(f"/v1/reports/{report['id']}/close", "operator", reason)

        def enter_and_withdraw() -> None:
            token = ask("/v1/players", None, {"name": "Ada"}, 201)()["token"]
            for step in ("join", "withdraw"):
                ask(f"{open_cup}/{step}", token, {})

        def undecided() -> list[dict[str, Any]]:
            return [each for each in ask(cup)()["rounds"][-1]["tables"] if each["winners"] is None]

        def rule(table: dict[str, Any]) -> None:
            ask(f"{cup}/tables/{table['match']}/result", "organiser", reason | {"winners": table["players"][:1]})

        say = partial(ask, f"/v1/matches/{club.running_match}/messages", "regular", {"text": "Hello"}, 201)
        decided = iter(ask(cup)()["rounds"][0]["tables"])
        yield _Feature("Creating and cancelling a match", False, create_and_cancel, is_repeated=False)
        yield _Feature("Talking", False, say, is_repeated=False)
        yield _Feature("Sending and closing a report", False, report_and_close, is_repeated=False)
        yield _Feature("Signing up, entering and withdrawing", True, enter_and_withdraw, is_repeated=False)
        yield _Feature("Ruling on a table", True, lambda: rule(next(decided)), is_repeated=False)

    def seconds_to_pair(self) -> float:
        """From the end of a round's last match until the next round shows, with all its tables made."""
        cup = f"/v1/tournaments/{self.club.tournament}"
        playing = self.ask(cup)()["rounds"][-1]
        for table in playing["tables"]:
            if table["winners"] is None:
                self.ask(f"/v1/matches/{table['match']}/cancel", "operator", {})
        began = time.perf_counter()
        eventually(lambda: self.ask("/v1/tournaments?status=running")()["items"][0]["round"] > playing["number"])
        return time.perf_counter() - began


def _name_of(door: str, read: Read) -> str:
    return f"{door} {read.path.removesuffix('?')}" + (f", as the {read.by}" if read.by else "")


def _require_every_route(described: dict[str, Any]) -> None:
    asked = [read.path.partition("?")[0] for read in READS]
    for path, operations in described["paths"].items():
        pattern = re.compile(re.sub(r"\{\w+\}", "[^/]+", path))
        assert "get" not in operations or any(map(pattern.fullmatch, asked)), f"READS leaves out GET {path}"


def _turn(feature: _Feature, api: list[int]) -> tuple[float, float]:
    """Milliseconds for one use: the median on the clock, and the mean of the API's CPU."""
    times, cpu = list[float](), cpu_seconds(api)
    while not times or (feature.is_repeated and sum(times) < _TURN_SECONDS):
        began = time.perf_counter()
        feature.use()
        times.append(time.perf_counter() - began)
    return 1000 * median(times), 1000 * (cpu_seconds(api) - cpu) / len(times)


def _compare(pair: tuple[_Feature, ...], doors: list[_Doors], rounds: int) -> tuple[float, str]:
    """The ratio by which the feature is judged, and its line."""
    for each in pair:
        each.use()
    turns = [[_turn(each, door.api) for each, door in zip(pair, doors, strict=True)] for _ in range(rounds)]
    (usual, usual_cpu), (tenfold, tenfold_cpu) = (
        [*map(median, zip(*side, strict=True))] for side in zip(*turns, strict=True)
    )
    name, grows, *_ = pair[0]
    ratio = tenfold / usual / (_GROWTH if grows else 1)
    figures = f"{ratio:6.2f} {usual:8.1f} {tenfold:8.1f} {usual_cpu:8.1f} {tenfold_cpu:8.1f}"
    return ratio, f"{figures}  {name}" + (f" (by the item; {tenfold / usual:.1f} in all)" if grows else "")


def ten_times_the_club(plan: Plan) -> None:
    """With `BENCH_ONLY`, only those whose names that regular expression finds."""
    wanted = re.compile(os.environ.get("BENCH_ONLY", ""))
    with clubs() as both, ExitStack() as stack:
        doors = [
            _Doors(club, stack.enter_context(Server(club.data, command=[THIS_PROGRAM])), stack)
            for club in both.values()
        ]
        _require_every_route(doors[0].ask("/openapi.json")())
        pairs = zip(*(door.features() for door in doors), strict=True)
        found = [_compare(pair, doors, plan.rounds) for pair in pairs if wanted.search(pair[0].name)]
        print(" ratio    usual  tenfold    the API's CPU   (ms; target: a ratio of at most 2)")
        print(*(line for _, line in sorted(found, reverse=True)), sep="\n")
        if wanted.search(name := "Pairing a round and making its tables"):
            print(f"= {name}: " + " and ".join(f"{door.seconds_to_pair():.2f} s" for door in doors))
