import time

import fakeredis
import pytest
from redis.exceptions import TimeoutError

from eonlog.loop import on_loop
from eonlog.service.metrics import counting
from tests.support.metrics import samples
from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")


def scrape(world):
    return samples(world.spectator.get("/metrics").text)


def test_actions_and_lost_races_are_summed_over_processes_and_outlive_them(any_redis, tmp_path):
    world = World(any_redis, tmp_path)
    match_id, (ada, bob) = world.start("epoch")
    world.work()
    other = world.another_process()
    prompts = ada.match(match_id)["prompt"], bob.through(other).match(match_id)["prompt"]
    assert ada.act(match_id, prompts[0]).status_code == 200
    assert bob.through(other).act(match_id, prompts[1]).status_code == 200
    assert bob.act(match_id, prompts[0]).status_code == 409
    for each in (world, other):
        each.service.metrics.flush()

    seen = scrape(world.another_process())
    assert (seen["actions_total"], seen["lost_races_total"], seen["matches"]) == (2, 1, 1)
    assert seen["http_requests_total POST /v1/matches/<match_id>/actions 409"] == 1
    assert seen["http_requests_total POST /v1/players 201"] == 2
    assert seen["http_request_duration_seconds_count action"] == 3
    assert seen["http_request_duration_seconds_sum action"] > 0


def test_a_batch_whose_reply_was_lost_counts_once(world, monkeypatch):
    metrics, send = world.service.metrics, counting._COUNT

    def lose_the_reply(*arguments):
        send(*arguments)
        raise TimeoutError

    metrics.count(("actions",))
    with monkeypatch.context() as patch, pytest.raises(TimeoutError):
        patch.setattr(counting, "_COUNT", lose_the_reply)
        metrics.flush()
    metrics.count(("actions",))
    assert scrape(world)["actions_total"] == 2


def test_no_label_holds_a_callers_text(world):
    ada = world.player()
    for number in range(5):
        ada.request(f"ODD{number}", f"/{ada.token}/{number}")
        ada.get(f"/v1/matches/m_{number}")
    assert {name: count for name, count in scrape(world).items() if name.startswith("http_requests")} == {
        "http_requests_total POST /v1/players 201": 1,
        "http_requests_total other other 404": 5,
        "http_requests_total GET /v1/matches/<match_id> 404": 5,
    }


def test_a_late_timer_shows_first_as_lag_and_then_as_lateness(world):
    world.start("epoch", clock={"seconds": 5})
    world.work()
    before = scrape(world)
    world.clock.advance(7)
    seen = scrape(world)
    assert (seen["queue_backlog clock"], seen["queue_lag_seconds clock"], seen["workers clock"]) == (1, 2, 0)
    world.work()
    seen = scrape(world)
    assert seen["queue_lag_seconds clock"] == 0
    assert seen["timer_lateness_seconds_sum clock"] - before.get("timer_lateness_seconds_sum clock", 0) == 2
    assert seen["timer_lateness_seconds_bucket clock 2.5"] - seen["timer_lateness_seconds_bucket clock 1.0"] == 1
    assert sum(count for name, count in seen.items() if name.startswith("worker_events_total")) >= 2


def test_projection_lag_and_stuck_matches(world):
    match_id, _ = world.start("epoch")
    world.clock.now = int(time.time() * 1000) + 60_000  # A feed's entries carry Redis's own time.
    world.service.schedule.back_off("clock", match_id, world.clock(), "KeyError")
    seen = scrape(world)
    assert seen["projection_lag_seconds lobby"] >= 59
    assert seen["stuck_matches"] == 1
    world.run_tasks("lobby")
    seen = scrape(world)
    assert (seen["projection_lag_seconds lobby"], seen["workers read-models"]) == (0, 0)


def test_streams_are_summed_and_those_of_a_dead_process_drop_out(world):
    ada, other = world.player(), world.another_process()
    with ada.through(other).get("/v1/me/stream"):
        other.service.metrics.flush()
        with ada.get("/v1/me/stream"):
            assert scrape(world)["streams"] == 2
        assert scrape(world)["streams"] == 1
        world.clock.advance(15)
        assert scrape(world)["streams"] == 0
    on_loop(other.service.listener.close())


def test_metrics_say_when_redis_is_down(tmp_path):
    server = fakeredis.FakeServer()
    world = World(fakeredis.FakeRedis(server=server), tmp_path)
    assert scrape(world)["store_up"] == 1
    server.connected = False
    assert scrape(world)["store_up"] == 0
