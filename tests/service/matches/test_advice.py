import threading
from dataclasses import replace

import fakeredis
import pytest

from eonlog.events.store.schedule import EXPERTS_LANE
from eonlog.games.kit import Answer
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.service.matches import advice
from tests.client.wiring import wired
from tests.support.advising import adviser
from tests.support.tally import TALLY
from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")

PRACTICE = {"seats": ["open", "bot:standard"], "rated": False, "options": {"chat": True}}


@pytest.fixture
def thoughts():
    return []


@pytest.fixture
def world(tmp_path, thoughts):
    def expert(sight, random):
        thoughts.append(threading.current_thread().name)
        if sight.view["totals"][sight.seat] == 5:
            raise KeyError("the hidden card")
        return Answer("add", {"number": 7 + sight.seat}) if sight.prompt.action("add") else None

    games = Games([replace(TALLY, bots={**TALLY.bots, "expert": expert}, stand_in="standard")])
    world = World(fakeredis.FakeRedis(), tmp_path, games=games, settings={"rate_limits": "0.1"})
    yield world
    on_loop(world.service.listener.close())


def ask(user, match_id, query=""):
    return user.get(f"/v1/matches/{match_id}/advice{query}")


def test_a_hint_is_worked_out_once_by_a_worker_and_can_be_played(world, thoughts):
    client, _ = wired(world)
    match = client.act(client.join(client.create_match("tally", **PRACTICE)), "ready")
    with adviser(world):
        hint = client.advice(match)
    assert hint == client.advice(match, at=match["seq"], as_=0) == {"action": "add", "args": {"number": 7}}
    assert thoughts == ["adviser"]
    match = client.act(client.act(match, hint), hint)
    assert match["view"]["totals"][0] == 14
    with adviser(world):
        assert match["prompt"]["optional"] and client.advice(match) is None


@pytest.mark.parametrize(
    "terms",
    [
        PRACTICE | {"rated": True},
        PRACTICE | {"seats": ["open", "open"]},
        PRACTICE | {"seats": ["open", "bot:random", "open"]},
    ],
)
def test_there_is_no_hint_in_a_rated_match_or_against_a_person(world, terms):
    match_id, players = world.start("tally", **terms)
    if len(players) == 3:  # Not even once a bot plays for that person.
        players[2].ok("POST", f"/v1/matches/{match_id}/resign")
    with adviser(world):
        assert ask(players[0], match_id).json["code"] == "forbidden"


def test_after_the_end_anyone_gets_it_for_any_seat_that_had_a_prompt(world):
    match_id, (ada, bo) = world.start("tally", options={"chat": True})
    at = bo.act(match_id, bo.match(match_id)["prompt"]).json["seq"]
    ada.ok("POST", f"/v1/matches/{match_id}/resign")
    with adviser(world):
        assert ask(world.spectator, match_id, f"?at={at}&as=1").json == {"action": "add", "args": {"number": 8}}
        assert ask(ada, match_id, f"?at={at}").json == {"action": "ready", "args": {}}
    refused = {"": 422, "?as=all": 422, "?as=2": 422, "?as=0&at=99": 422, "?as=0&at=x": 422, "?as=0&at=1": 409}
    assert {query: ask(world.spectator, match_id, query).status_code for query in refused} == refused
    assert ask(ada, match_id).json["code"] == "stale_prompt"


def test_with_no_worker_or_a_busy_one_the_api_does_not_think_itself(world, thoughts, monkeypatch):
    match_id, (ada, _) = world.start("tally", **PRACTICE)
    assert "No worker" in ask(ada, match_id).json["detail"]
    world.service.heartbeats.beat([EXPERTS_LANE], "busy", world.clock())
    monkeypatch.setattr(advice, "_PATIENCE_SECONDS", 0.01)
    refusal = ask(ada, match_id)
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "5")
    world.clock.advance(1)
    world.run_tasks("advice")  # Nobody waits for it any more.
    assert thoughts == []


def test_a_bot_that_raises_gives_away_nothing(world):
    match_id, (ada, _) = world.start("tally", **PRACTICE)
    for answer in (None, {"action": "add", "args": {"number": 5}}):
        ada.act(match_id, ada.match(match_id)["prompt"], answer)
    with adviser(world):
        failure = ask(ada, match_id)
    assert (failure.json["code"], "hidden" in failure.text) == ("internal_error", False)


def test_it_is_limited_for_each_account(world):
    (first, (ada, _)), (second, (bo, _)) = (world.start("tally", **PRACTICE) for _ in range(2))
    with adviser(world):
        assert [ask(ada, first).status_code for _ in range(13)] == [200] * 12 + [429]
        assert ask(bo, second).status_code == 200
    world.clock.advance(10)
    assert ask(ada, first).status_code == 200
