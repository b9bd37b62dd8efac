"""How soon the workers do what is due."""

import time
from typing import Any

from benchmarks.rig import Figures, Plan, Rounds, drive, eonlog
from benchmarks.throughput import BASELINE, play
from eonlog.events.redis.connection import connect
from eonlog.games.kit import Clock
from eonlog.loop import on_loop
from eonlog.referee import commands
from eonlog.referee.new_match import NewMatch
from eonlog.service.ids import new_id
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.support.processes import eventually

DEADLINES = 1000


def resolution(plan: Plan) -> None:
    """One match at a time."""
    with eonlog() as server:
        rounds = Rounds(plan.rounds, {"quiet": lambda: drive(BASELINE, server.port, server.process.pid, 3, matches=1)})
    rounds.compare("resolution ms", "quiet", "quiet", "at most 8", other_figure="p50 ms")


def _start_with_one_deadline(server: Any, count: int, lead_seconds: int) -> tuple[Service, list[str], int]:
    """Matches that each wait for one seat, all begun at one instant, so that their deadlines fall together."""
    url = f"unix://{server.data}/redis/redis.sock"
    now = int(time.time() * 1000)
    service = Service(Settings(data=str(server.data), redis=url), connect(url), now=lambda: now)
    game = service.games[BASELINE]
    new_match = NewMatch(game, *service.packs.for_new_match(game, "standard"), ["open"] * 2, clock=Clock(lead_seconds))
    match_ids = [new_id("m") for _ in range(count)]

    def fill(draft: Any, _: Any) -> None:
        commands.join(draft, "p_a")
        commands.join(draft, "p_b")

    for match_id in match_ids:
        on_loop(service.writer.create(new_match, match_id, bytes(32)))
        assert len(on_loop(service.writer.run(match_id, fill)).match.waiting_for()) == 1
    deadline = now + lead_seconds * 1000
    assert time.time() * 1000 < deadline, "setting up took too long"
    return service, match_ids, deadline


def _lateness(server: Any, count: int, lead_seconds: int) -> list[int]:
    service, match_ids, deadline = _start_with_one_deadline(server, count, lead_seconds)
    time.sleep(deadline / 1000 - time.time() + 0.002 * count)

    def first_timeout(match_id: str) -> Any:
        tail = on_loop(service.store.read_after(match_id, 4))
        return tail and tail.records and tail.records[0].event

    events = [eventually(lambda each=each: first_timeout(each)) for each in match_ids]
    assert all(event["type"] == "timed_out" and event["at"] >= deadline for event in events), "one came early"
    return [event["at"] - deadline for event in events]


def many_deadlines(plan: Plan) -> None:
    def deadlines() -> Figures:
        with eonlog() as server:
            (alone,) = _lateness(server, 1, 1)
            return {"seconds": max(_lateness(server, DEADLINES, 7)) / 1000, "ms late, one alone": alone}

    def actions() -> Figures:
        with eonlog() as server:
            return {"seconds": DEADLINES / play(server, plan)["actions/s"]}

    rounds = Rounds(plan.rounds, {"1,000 deadlines": deadlines, "1,000 actions": actions})
    rounds.compare("seconds", "1,000 deadlines", "1,000 actions", "at most 2; none was early or lost")
