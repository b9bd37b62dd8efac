"""Whether a full store costs more than an empty one."""

import gzip
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.rig import WORKERS, Figures, Plan, Rounds, cpu_seconds, eonlog, processes, scratch
from benchmarks.tables import chained_anew
from benchmarks.throughput import BASELINE, play
from eonlog.cli.store import open_service
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.store.archive import file_name
from eonlog.events.store.streams import Append
from eonlog.loop import on_loop
from eonlog.service.admin.archive_queue import FINISHED
from eonlog.service.ids import new_id
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers.jobs import Workplace
from tests.support.logs import Play

FEW = 1000
_IDLE_SECONDS = 5
_PLAYED = 20
_AT_ONCE = 100


def _store_copy(service: Service, played: Export) -> Export:
    """The same play under another id. It replays, but does not verify, since the deal follows from the id."""
    match_id = new_id("m")
    records = [service.keyring.sign(sealed) for sealed in chained_anew(played, match_id)]
    assert on_loop(service.store.append(Append(match_id, NO_EVENTS, records)))
    return replace(played, match=match_id, records=records)


def move_to_archive(service: Service, exports: list[Export]) -> None:
    """As a worker does, but with no check and no sync to disk."""
    for export in exports:
        path = service.settings.data_folder / "archive" / file_name(export.match, head := export.records[-1].head)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(export.to_bytes(), 1))
        assert service.store.mark_archived(export.match, head)


def _fill(data: Path, count: int) -> None:
    """Whole matches, which pass through every projection and then go to the archive."""
    played = [Play.new(BASELINE, seed=seed).fill_seats().play().export() for seed in range(_PLAYED)]
    with open_service(Settings(data=str(data))) as service:
        service.redis.config_set("appendfsync", "no")
        tasks = Workplace(service).tasks
        for _ in range(count // _AT_ONCE):
            copies = [_store_copy(service, played[number % _PLAYED]) for number in range(_AT_ONCE)]
            for name in (*service.followers, "tidying"):
                while tasks[name].run():
                    pass
            move_to_archive(service, copies)
            service.redis.unlink(FINISHED)
        events, used = sum(len(each.records) for each in played) / _PLAYED, service.redis.info()["used_memory"]
        print(f"  {count:,} matches of {events:.0f} events: {used / 2**20:.0f} MiB in Redis", flush=True)


def _measure(server: Any, plan: Plan) -> Figures:
    workers = processes(server.process.pid, *WORKERS)
    time.sleep(1)
    before = cpu_seconds(workers)
    time.sleep(_IDLE_SECONDS)
    idle = 100 * (cpu_seconds(workers) - before) / _IDLE_SECONDS
    with server.http() as http:
        page = median(
            http.get("/v1/matches?status=finished").raise_for_status().elapsed.total_seconds() for _ in range(99)
        )
    return {"idle workers, % of a core": idle, "list page ms": 1000 * page, **play(server, plan)}


def many_stored_matches(plan: Plan) -> None:
    with scratch() as folder:
        _fill(folder / "many", plan.stored_matches)
        _fill(folder / "few", FEW)
        with eonlog(folder / "many") as many, eonlog(folder / "few") as few:
            rounds = Rounds(plan.rounds, {"many": partial(_measure, many, plan), "few": partial(_measure, few, plan)})
    for figure in ("CPU ms", "list page ms", "idle workers, % of a core"):
        rounds.compare(figure, "many", "few", "at most 1.3")
