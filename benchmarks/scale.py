"""Whether a full store costs more than an empty one."""

import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.rig import Figures, Plan, Rounds, cpu_seconds, eonlog, processes, scratch
from benchmarks.throughput import BASELINE, play
from eonlog.cli.options import open_service
from eonlog.referee import commands
from eonlog.referee.new_match import NewMatch
from eonlog.service.ids import new_id
from eonlog.settings import Settings
from eonlog.workers.jobs import Workplace

FEW = 1000
_IDLE_SECONDS = 5


def _fill(data: Path, count: int) -> None:
    """Short logs, since it is their number that matters: a tenth cancelled, and the rest open and so scheduled."""
    with open_service(Settings(data=str(data))) as service:
        service.redis.config_set("appendfsync", "no")
        game = service.games[BASELINE]
        new_match = NewMatch(game, *service.packs.for_new_match(game, "standard"), ["open"] * 2, creator="p_bench")
        for number in range(count):
            service.writer.create(new_match, match_id := new_id("m"), bytes(32))
            if number % 10 == 0:
                service.writer.run(match_id, lambda draft, _: commands.cancel(draft, ""))
        for task in [*Workplace(service).tasks.values()] * 2:
            while task.run():
                pass


def _measure(server: Any, plan: Plan) -> Figures:
    workers = processes(server.process.pid, "eonlog.workers.lane")
    time.sleep(1)
    before = cpu_seconds(workers)
    time.sleep(_IDLE_SECONDS)
    idle = 100 * (cpu_seconds(workers) - before) / _IDLE_SECONDS
    with server.http() as http:
        page = median(http.get("/v1/matches?status=open").raise_for_status().elapsed.total_seconds() for _ in range(99))
    return {"idle workers, % of a core": idle, "list page ms": 1000 * page, **play(server, plan)}


def many_stored_matches(plan: Plan) -> None:
    with scratch() as folder:
        _fill(folder / "many", plan.stored_matches)
        _fill(folder / "few", FEW)
        with eonlog(folder / "many") as many, eonlog(folder / "few") as few:
            rounds = Rounds(plan.rounds, {"many": partial(_measure, many, plan), "few": partial(_measure, few, plan)})
    for figure in ("CPU ms", "list page ms", "idle workers, % of a core"):
        rounds.compare(figure, "many", "few", "at most 1.3")
