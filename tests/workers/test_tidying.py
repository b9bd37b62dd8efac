"""How long the feed's notes are kept."""

import pytest
from structlog.testing import capture_logs

from eonlog.events.redis import redis_keys
from eonlog.events.store import feed
from tests.support.world import World

DAY_MS = 24 * 3600 * 1000


@pytest.fixture
def world(real_world):
    return real_world


def let_days_pass(monkeypatch, world, days):
    """For Redis, whose clock gives notes their ids."""
    seconds, _ = world.redis.time()
    monkeypatch.setattr(feed.Feed, "_now", lambda _: seconds * 1000 + round(days * DAY_MS))


def notes_of(world, match_id):
    return world.redis.xlen(redis_keys.feed(redis_keys.partition_of(match_id)))


def test_notes_are_kept_for_readers_and_then_all_but_the_newest_go(world, monkeypatch):
    auditor = world.staff("auditor")
    behind = auditor.ok("GET", "/v1/feed")["cursor"]
    match_id, _ = world.start()
    let_days_pass(monkeypatch, world, 6.9)
    world.run_tasks()
    caught_up = auditor.ok("GET", f"/v1/feed?cursor={behind}")
    assert len(caught_up["items"]) == 4

    let_days_pass(monkeypatch, world, 7.1)
    world.run_tasks()
    assert notes_of(world, match_id) == 1
    assert auditor.get(f"/v1/feed?cursor={behind}").status_code == 410
    assert auditor.ok("GET", f"/v1/feed?cursor={caught_up['cursor']}")["caught_up"]


@pytest.mark.parametrize(("most_notes", "days", "left"), [(2, 0.9, 3), (3, 30, 3), (2, 1.1, 1)])
def test_a_stuck_projection_holds_back_only_so_much_and_is_then_rebuilt(
    real_redis, tmp_path, monkeypatch, most_notes, days, left
):
    world = World(real_redis, tmp_path, settings={"feed_days": 0})
    monkeypatch.setattr(feed, "MOST_NOTES_HELD_BACK", most_notes)
    match_id, _ = world.start()
    let_days_pass(monkeypatch, world, days)
    with capture_logs() as logged:
        world.run_tasks(*(each.name for each in world.service.feed_followers if each.name != "lobby"), "tidying")
    assert notes_of(world, match_id) == left
    assert [entry["projection"] for entry in logged] == ["lobby"] * (left == 1)

    if left == 1:  # As if later notes had pushed out the match's last one too.
        real_redis.xtrim(redis_keys.feed(redis_keys.partition_of(match_id)), 0, approximate=False)
    assert [item["id"] for item in world.spectator.ok("GET", "/v1/matches")["items"]] == [match_id]
