"""Whether one caller can hold up the others."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median
from typing import Any

from benchmarks.rig import RAISED_LIMITS, Figures, Plan, Rounds, drive, eonlog, scratch
from benchmarks.throughput import BASELINE
from eonlog.events.records import NO_EVENTS
from eonlog.events.redis.connection import connect
from eonlog.events.store.streams import Append
from eonlog.loop import on_loop
from eonlog.referee import commands
from eonlog.referee.local import LocalMatch
from eonlog.referee.new_match import EVENT_LIMIT, NewMatch
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.support.answers import random_answer
from tests.support.processes import Server, eventually

MATCHES_OF_BOTS = 330
_TURNS = 55
"""Of Epoch's 60."""


def _store_match(service: Service, events: int) -> str:
    """A finished match of Epoch, whose players trade as much as they may. Pauses make up the rest of its length."""
    game, random = service.games["epoch"], Random(events)
    pack = service.packs.for_new_match(game, "standard")
    play = LocalMatch(NewMatch(game, *pack, ["open"] * game.seats[-1], event_limit=events), events)
    for seat in range(game.seats[-1]):
        play.run(commands.join, f"p_{seat}")
    while not play.match.finished:
        if play.match.seq + 4 < min(events, events * play.match.state.turn // _TURNS):
            play.run(commands.pause, "")
            play.run(commands.resume, "")
        elif not play.step():
            seat = random.choice(play.match.waiting_for())
            prompt: Any = play.match.prompt(seat)
            answers = (prompt.sample(random) for _ in range(20 if prompt.lapses else 0))
            play.act(seat, next((each for each in answers if each.action != prompt.default.action), prompt.default))
    assert play.match.seq == events, "the match ended early"
    head = NO_EVENTS
    for start in range(0, events, 500):
        records = [service.keyring.sign(sealed) for sealed in play.events[start : start + 500]]
        assert on_loop(service.store.append(Append(play.match.id, head, records)))
        head = records[-1].head
    return play.match.id


def heavy_requests(plan: Plan) -> None:
    """One match is played flat out, while another caller repeats one heavy request to the same API process."""
    with scratch() as folder, Server(folder / "data", rate_limits=RAISED_LIMITS) as server:
        url = f"unix://{server.data}/redis/redis.sock"
        service = Service(Settings(data=str(server.data), redis=url), connect(url))
        long, short = (_store_match(service, events) for events in (EVENT_LIMIT, 20))
        eventually(lambda: not any(service.followers[name].is_behind() for name in ("lobby", "ledger")))
        http = server.player()
        http.timeout = 600

        def get(path: str = "", match_id: str = long) -> None:
            with http.stream("GET", f"/v1/matches/{match_id}{path}") as response:
                for _ in response.raise_for_status().iter_raw():
                    pass

        def cold(request: Callable[[], object]) -> Callable[[], None]:
            """Another finished match pushes so long a one out of the cache."""

            def push_out_and_ask() -> None:
                get(match_id=short)
                request()

            return push_out_and_ask

        def fork() -> str:
            asked = {"at": EVENT_LIMIT - 2, "seats": ["open"] * service.games["epoch"].seats[-1]}
            match_id = http.post(f"/v1/matches/{long}/forks", json=asked).raise_for_status().json()["id"]
            http.post(f"/v1/matches/{match_id}/cancel", json={}).raise_for_status()
            return str(match_id)

        def archived() -> None:
            if service.store.length(long):
                history: Any = service.matches.load(long)
                service.archive.write(service.matches.export(history))
                service.store.mark_archived(long, history.match.head)
            cold(get)()

        def during(request: Callable[[], object] | None) -> Callable[[], Figures]:
            def measure() -> Figures:
                with ThreadPoolExecutor(1) as thread:
                    driving = thread.submit(drive, BASELINE, server.port, server.process.pid, plan.seconds, matches=1)
                    began, count = time.monotonic(), 0
                    while request and not driving.done():
                        request()
                        count += 1
                    each = (time.monotonic() - began) / count if count else 0
                    figures = driving.result()
                return {"p50 ms": figures["p50 ms"], "p99 ms": figures["p99 ms"], "s a heavy request": each}

            return measure

        requests: dict[str, Callable[[], object]] = {
            "audit of a fork": lambda: get("/audit", fork()),
            "cold load": cold(get),
            "cold ?at=": cold(lambda: get(f"?at={EVENT_LIMIT - 1}")),
            "export": lambda: get("/export"),
            "events": lambda: get("/events?limit=1000&as=all"),
            "stream": lambda: get("/stream"),
        }
        # Apart and last, since a match does not come back from the archive.
        for group in (requests, {"cold load from the archive": archived}):
            rounds = Rounds(plan.rounds, {"quiet": during(None)} | {name: during(each) for name, each in group.items()})
            for name in group:
                for figure in ("p50 ms", "p99 ms"):
                    rounds.compare(figure, name, "quiet", "at most 5")


def bots_under_load(plan: Plan) -> None:
    """A person plays against a bot, while one account has many matches of bots alone and another has three."""

    def measure() -> Figures:
        with eonlog() as server:
            many, few, person = (server.player() for _ in range(3))

            def create(http: Any, game: str, seats: list[str]) -> str:
                match = http.post("/v1/matches", json={"game": game, "seats": seats}).raise_for_status().json()
                return f"/v1/matches/{match['id']}"

            def count_events() -> list[int]:
                return [sum(service.store.head(path.rpartition("/")[2]).seq for path in each) for each in accounts]

            url = f"unix://{server.data}/redis/redis.sock"
            service = Service(Settings(data=str(server.data), redis=url), connect(url))
            accounts = [
                [create(http, "eschaton", ["bot:standard"] * 4) for _ in range(count)]
                for http, count in ((many, MATCHES_OF_BOTS), (few, 3))
            ]
            before, random, match = count_events(), Random(0), None
            waits: list[float] = []
            stop_at = time.monotonic() + plan.seconds
            while time.monotonic() < stop_at or not waits:
                if match is None or match["status"] == "finished":
                    path = create(person, BASELINE, ["open", "bot:standard"])
                    match = person.post(f"{path}/join", json={}).raise_for_status().json()
                elif prompt := match["prompt"]:
                    time.sleep(0.05)  # Or the person's match would take all of the bots' time.
                    answer = {"prompt": prompt["id"], **random_answer(prompt, random)}
                    reply = person.post(f"{path}/actions", json=answer)
                    match = (reply if reply.is_success else person.get(path)).json()
                else:
                    began, is_bots_move = time.monotonic(), bool(match["waiting_for"])
                    match = person.get(path, params={"after": match["seq"], "wait": 30}).json()
                    waits += [1000 * (time.monotonic() - began)] * is_bots_move
            of_many, of_few = (after - earlier for earlier, after in zip(before, count_events(), strict=True))
            return {"median ms": median(waits), "longest ms": max(waits), "events of 330": of_many, "of 3": of_few}

    rounds = Rounds(plan.rounds, {"a person's bot": measure})
    longest = rounds.median("a person's bot", "longest ms")
    print(f"= longest wait for a person's bot: {longest:,.0f} ms; target: about 1,000 or less")
