"""What one caller from outside can do with no settings, and what each list does for one page."""

from itertools import count, islice

import pytest

from eonlog.games.registry import Games
from eonlog.projections import match_index
from eonlog.service.api import gate
from eonlog.service.api.routes import ratings
from eonlog.service.limits.rates import RequestRates
from tests.support.frames import frames_of
from tests.support.ledgers import resigned_match
from tests.support.tally import TALLY
from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")

OUTSIDE = {"X-Forwarded-For": "203.0.113.9"}
TABLE = {"game": "tally", "seats": ["open", "open"]}


@pytest.fixture
def public(real_redis, tmp_path, monkeypatch):
    """No allowance of requests comes back, and no request takes any time."""
    monkeypatch.setattr(gate, "thread_time", float)
    world = World(real_redis, tmp_path, games=Games([TALLY]), settings={"rate_limits": "1"})
    world.app.gate.rates = RequestRates(world.service.accounts.owner_of, 1, clock=lambda: 0)
    return world


def allowed(request, most):
    return sum(request().status_code != 429 for _ in range(most))


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, 260),
        ({"environ_base": {"REMOTE_ADDR": "::1"}}, 260),
        ({"environ_base": {"REMOTE_ADDR": "203.0.113.9"}}, 250),
        ({"headers": OUTSIDE}, 250),
        ({"headers": {"X-Forwarded-For": "127.0.0.1"}}, 250),
        ({"headers": {"Forwarded": "for=203.0.113.9"}}, 250),
    ],
)
def test_only_a_caller_on_loopback_that_no_proxy_forwarded_has_the_high_figures(public, how, expected):
    assert allowed(lambda: public.spectator.get("/v1/keys", **how), 260) == expected


def test_creating_and_cancelling_in_a_loop_is_limited(public):
    ada = public.player()

    def create_and_cancel():
        created = ada.post("/v1/matches", TABLE, headers=OUTSIDE)
        if created.status_code == 201:
            ada.ok("POST", f"/v1/matches/{created.json['id']}/cancel")
        return created

    assert (allowed(create_and_cancel, 205), public.service.store.count()) == (200, 200)
    public.clock.advance(60)
    assert allowed(create_and_cancel, 2) == 1


def test_dear_requests_use_up_a_callers_time_but_stop_no_action_and_no_neighbour(public, monkeypatch):
    match_id, (ada, bo) = public.start("tally")
    prompt, ada.headers, bo.headers = ada.match(match_id)["prompt"], OUTSIDE, OUTSIDE
    monkeypatch.setattr(gate, "thread_time", count(step=0.5).__next__)
    assert allowed(lambda: ada.get("/v1/matches"), 6) == 4
    assert "time" in ada.get("/v1/matches").json["detail"]
    assert (ada.act(match_id, prompt).status_code, bo.get("/v1/matches").status_code) == (200, 200)
    auditor = public.staff("auditor")
    assert allowed(lambda: auditor.get("/v1/matches", headers=OUTSIDE), 12) == 12


def pages(user, path):
    found = [user.ok("GET", path)]
    while found[-1]["next"]:
        found.append(user.ok("GET", f"{path}&cursor={found[-1]['next']}"))
    return [page["items"] for page in found]


def test_a_page_of_matches_passes_over_only_so_many_and_its_cursor_goes_on(tally_world, monkeypatch):
    monkeypatch.setattr(match_index, "MOST_PASSED_OVER", 2)
    oldest, (ada, _) = tally_world.start("tally")
    for _ in range(7):
        tally_world.clock.advance(1)
        ada.ok("POST", "/v1/matches", TABLE)
    for path in (f"/v1/matches?limit=1&player={ada.id}", "/v1/me/prompts?limit=1"):
        assert [[each["id"] for each in page] for page in pages(ada, path)] == [[], [], [oldest]]


def test_such_a_cursor_tells_nothing_of_a_private_match(tally_world, monkeypatch):
    monkeypatch.setattr(match_index, "MOST_PASSED_OVER", 1)
    ada = tally_world.player()
    hidden = [ada.ok("POST", "/v1/matches", TABLE | {"visibility": "private"})["id"] for _ in range(3)]
    path = f"/v1/matches?limit=1&creator={ada.id}"
    cursor = tally_world.spectator.ok("GET", path)["next"]
    assert not any(part in cursor for part in (*hidden, str(tally_world.clock())))
    assert tally_world.spectator.ok("GET", f"{path}&cursor={cursor}") == {"items": [], "next": None}
    assert list(tally_world.spectator.get(f"{path}&cursor={cursor[:-2]}").json["errors"]) == ["cursor"]


def test_a_page_of_the_leaderboard_passes_over_only_so_many(real_world, monkeypatch):
    monkeypatch.setattr(ratings, "_MOST_PASSED_OVER", 1)
    for _ in range(3):
        resigned_match(real_world, moves=True)
    real_world.run_tasks("ledger", "ratings")
    path = "/v1/games/age-of-eon/leaderboard?limit=1&provisional="
    assert pages(real_world.spectator, f"{path}false") == [[], [], []]
    assert [row["rank"] for page in pages(real_world.spectator, f"{path}true") for row in page] == [1, 2, 3, 4, 5, 6]


def test_a_players_stream_makes_few_frames_ahead_of_its_reader(tally_world):
    ada, created = tally_world.player(), set()
    for _ in range(20):
        created.add(match_id := ada.ok("POST", "/v1/matches", TABLE | {"seats": ["open", "bot:random"]})["id"])
        ada.ok("POST", f"/v1/matches/{match_id}/join")
    chunks = list(islice(ada.get("/v1/me/stream").response, 3))
    assert [chunk.count(b"event: prompt") for chunk in chunks] == [8, 8, 4]
    assert {frame["data"]["id"] for frame in frames_of(chunks) if "data" in frame} == created


@pytest.mark.parametrize("path", ["/v1/matches", "/v1/keys", "/v1/me/stream", "/v1/matches/m_1"])
def test_an_unknown_parameter_is_named(tally_world, path):
    refused = tally_world.player().get(f"{path}?staus=open")
    assert (refused.status_code, list(refused.json["errors"])) == (422, ["staus"])


def test_pages_and_probes_take_any(tally_world):
    assert [tally_world.spectator.get(f"{path}?utm_source=x").status_code for path in ("/", "/healthz")] == [200, 200]
