"""Experts think in a lane of their own."""

import os
import signal
from dataclasses import replace

import pytest

from eonlog.client import Client
from eonlog.games.kit import Searcher
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.service.lanes import queue_for
from eonlog.workers.dispatcher import LEASE_MS, Dispatcher
from tests.support.processes import Server, descendants, eventually
from tests.support.tally import TALLY
from tests.support.world import World

ADDER = TALLY.bots["standard"]
LEVELS = {"standard": ADDER, "deep": Searcher(lambda sight, random, _: ADDER(sight, random), 9), "expert": ADDER}


@pytest.fixture
def world(any_redis, tmp_path):
    world = World(any_redis, tmp_path, games=Games([replace(TALLY, bots=LEVELS, stand_in="standard")]))
    yield world
    on_loop(world.service.listener.close())


def movers(world, match_id):
    return {event["seat"] for event in world.events(match_id) if event["type"] == "action_taken"}


def waiting(world, lane):
    return world.service.schedule.backlog(lane, world.clock() + LEASE_MS)


@pytest.mark.parametrize("level", ["expert", "deep"])
def test_standard_and_the_clock_go_on_while_an_expert_has_yet_to_think(world, level):
    match_id, (ada, *_) = world.start("tally", ["open", f"bot:{level}", "bot:standard"])
    world.clock.advance(60)
    world.work(["clock", "bots"])
    assert movers(world, match_id) == {2}
    assert "timed_out" in [event["type"] for event in world.events(match_id)]
    assert (waiting(world, "bots"), waiting(world, "experts")) == (0, 1)
    world.work()
    assert ada.match(match_id)["view"]["totals"] == [0, 18, 18]
    assert (waiting(world, "bots"), waiting(world, "experts")) == (0, 0)


def test_experts_finish_a_match_after_a_rebuild_and_leave_nothing_due(world):
    match_id, _ = world.start("tally", ["bot:expert"] * 2)
    world.work(["bots"])
    world.redis.delete(*world.redis.keys("*:due:*"))
    world.service.rebuilder.rebuild()
    world.work()
    assert world.spectator.match(match_id)["outcome"]["reason"] == "rules"
    assert world.redis.keys("*:due:*") == []


def test_a_job_holds_one_match_and_a_person_goes_first(world):
    service, queue = world.service, queue_for("experts", world.redis)
    ids = []
    for seats in (["bot:expert"] * 2, *[["open", "bot:expert"]] * 3):
        world.clock.advance(0.001)
        ids.append(world.start("tally", seats)[0])
    world.work(["bots"])
    dispatcher = Dispatcher("experts", queue, (), service.schedule, service.now)
    dispatcher.job_done.wait = lambda _: None
    jobs = []
    for _ in ids:
        dispatcher.dispatch()
        jobs += [job.args[1] for job in queue.jobs]
        queue.connection.delete(queue.key)
    assert sorted(jobs[:3]) == sorted([each] for each in ids[1:])
    assert jobs[3:] == [ids[:1]]


@pytest.mark.slow
def test_the_experts_process_is_started_again_alone_and_stops_with_the_service(tmp_path):
    with Server(tmp_path / "data") as server, Client(server.url, server.token("operator")) as operator:

        def pid_of(lane, other_than=None):
            workers = operator.get("/v1/status")["workers"]
            pids = [int(each["name"].rpartition(":")[2]) for each in workers if each["lane"] == lane]
            return next((pid for pid in pids if pid != other_than), None)

        bots, first = (eventually(lambda lane=lane: pid_of(lane)) for lane in ("bots", "experts"))
        assert os.getpriority(os.PRIO_PROCESS, first) > os.getpriority(os.PRIO_PROCESS, bots)
        os.kill(first, signal.SIGKILL)
        with Client(server.url) as client:
            client.sign_up("Ada")
            match = client.join(client.create_match("epoch", ["open", "bot:standard"], rated=False))
            assert client.act(match, client.advice(match))["seq"] > match["seq"]
        second = pid_of("experts", other_than=first)
        assert second in descendants(server.process.pid)
        assert pid_of("bots") == bots
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)
