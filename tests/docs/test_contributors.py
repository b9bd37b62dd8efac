"""The examples of the contributors' guide, run from its text."""

import shutil
import subprocess
import threading

import pytest
from werkzeug.serving import make_server

from eonlog.projections.follower import Follower
from eonlog.service.api.app import GROUPS
from tests.docs.examples import blocks, example, pointed_at

PAGE, FIRST_CHANGE = "contributors.md", "Make a first change"
ROUTE, ITS_TEST = blocks(PAGE, under=FIRST_CHANGE)


def defined(name, code):
    exec(code, names := {})
    return names[name]


@pytest.fixture
def changed_world(monkeypatch, request):
    monkeypatch.setattr("eonlog.service.api.app.GROUPS", [*GROUPS, defined("routes", ROUTE)])
    return request.getfixturevalue("world")


def test_the_first_route_passes_its_test(changed_world):
    defined("test_a_player_is_greeted_by_name", ITS_TEST)(changed_world)


@pytest.mark.skipif(not shutil.which("jq"), reason="the example needs jq")
def test_the_first_route_answers_curl(changed_world):
    server = make_server("127.0.0.1", 0, changed_world.app)
    threading.Thread(target=server.serve_forever).start()
    try:
        script = pointed_at(f"http://127.0.0.1:{server.port}", example(PAGE, FIRST_CHANGE, "sh"))
        assert subprocess.check_output(["bash", "-ec", script], text=True, timeout=60) == '{"text":"Hello, Ada"}'
    finally:
        server.shutdown()


def test_the_projection_counts_events_and_can_be_rebuilt(world):
    match_id, _ = world.start()
    projection = defined("EventCounts", example(PAGE, "Add a projection"))(world.service.feed)
    follower, count = Follower(world.redis, projection), world.spectator.match(match_id)["seq"]
    for fill in (follower.catch_up, follower.rebuild):
        fill()
        assert world.redis.hgetall(projection.keys[0]) == {match_id.encode(): str(count).encode()}
        world.redis.delete(projection.keys[0])
