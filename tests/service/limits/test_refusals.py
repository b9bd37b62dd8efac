"""On loopback, at a factor of 0.001: 5 requests, 2 sign-ups, 2 matches, 1 stream an account and 5 an address."""

import fakeredis
import pytest

from eonlog.loop import on_loop
from eonlog.service.limits.rates import RequestRates
from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")

NEW_MATCH = {"game": "epoch", "seats": ["open", "open"]}


@pytest.fixture
def process(tmp_path):
    """Makes a process whose request rates never refill, at a factor of their own."""
    worlds = []

    def make(redis=None, rates=1, **settings):
        redis = worlds[0].redis if worlds else redis or fakeredis.FakeRedis()
        world = World(redis, tmp_path, worlds and worlds[0].clock, settings={"rate_limits": "0.001", **settings})
        world.app.gate.rates = RequestRates(world.service.accounts.owner_of, rates, clock=lambda: 0)
        worlds.append(world)
        return world

    yield make
    for world in worlds:
        on_loop(world.service.listener.close())


def assert_refused(response, words):
    assert (response.status_code, response.content_type) == (429, "application/problem+json")
    assert response.json["code"] == "rate_limited"
    assert words in response.json["detail"]
    assert int(response.headers["Retry-After"]) >= 1


def statuses(user, path, times, **kwargs):
    return [user.get(path, **kwargs).status_code for _ in range(times)]


def test_an_account_has_one_allowance_however_its_token_is_sent_or_replaced(process):
    world = process(rates=0.001)
    ada, bob = world.player(), world.player()
    assert statuses(ada, "/v1/me", 4) == [200] * 4
    ada.token = ada.ok("POST", "/v1/me/token")["token"]
    assert_refused(ada.get("/v1/me"), "This account")
    assert_refused(ada.get("/v1/me", headers={"Authorization": f"bearer   {ada.token}"}), "This account")
    assert bob.get("/v1/me").status_code == 200


def test_invented_tokens_count_against_the_address_and_players_there_play_on(process):
    world = process(rates=0.001)
    ada = world.staff("player")
    ada.get("/v1/me")
    guesses = [world.spectator.get("/healthz", headers={"Authorization": f"Bearer eon_{n}"}) for n in range(6)]
    assert [guess.status_code for guess in guesses] == [401] * 4 + [429] * 2
    assert_refused(world.spectator.get("/v1/games"), "without a working token")
    assert ada.get("/v1/me").status_code == 200
    assert statuses(world.spectator, "/healthz", 10) == [200] * 10
    assert world.spectator.get("/static/none.css").status_code == 404


def test_a_revoked_token_counts_against_the_address_again(process):
    world = process(rates=0.001)
    ada = world.staff("player")
    ada.request("DELETE", "/v1/me")
    assert statuses(ada, "/v1/me", 5) == [401] * 5
    assert_refused(ada.get("/v1/me"), "without a working token")


@pytest.mark.parametrize(("trusted", "last"), [({"trusted_proxies": "none"}, 429), ({}, 200)])
def test_forwarded_for_is_believed_only_from_a_trusted_proxy(process, trusted, last):
    spectator = process(rates=5 / 250, **trusted).spectator
    assert statuses(spectator, "/v1/keys", 6, headers={"X-Forwarded-For": "192.0.2.1"})[-2:] == [200, 429]
    assert spectator.get("/v1/keys", headers={"X-Forwarded-For": "192.0.2.2"}).status_code == last


def test_sign_ups_are_counted_across_processes_and_come_back(process, any_redis):
    first, second = process(any_redis), process()
    first.player(), second.player()
    refused = first.spectator.post("/v1/players", {"name": "Eve"})
    assert_refused(refused, "signed up")
    assert refused.headers["Retry-After"] == "3600"
    respelled = {"PATH_INFO": "//v1/players"}
    assert_refused(second.spectator.post("/v1/players", {"name": "Eve"}, environ_overrides=respelled), "signed up")
    assert first.spectator.post("/v1/players", {"name": "Eve"}, environ_base={"REMOTE_ADDR": "192.0.2.1"}).json["token"]
    first.clock.advance(3600)
    assert second.player().token


def test_unfinished_matches_are_counted_across_processes(process, any_redis):
    first, second = process(any_redis), process()
    ada, once = first.player(), {"Idempotency-Key": "once"}
    assert ada.post("/v1/matches", {"game": "chess", "seats": ["open"]}).status_code == 422
    kept = ada.ok("POST", "/v1/matches", NEW_MATCH, headers=once)["id"]
    other = ada.through(second).ok("POST", "/v1/matches", NEW_MATCH)["id"]
    assert_refused(ada.post("/v1/matches", NEW_MATCH), "2 matches that are unfinished")
    assert first.service.store.count() == 2
    assert ada.ok("POST", "/v1/matches", NEW_MATCH, headers=once)["id"] == kept

    ada.ok("POST", f"/v1/matches/{other}/cancel")
    assert ada.post("/v1/matches", NEW_MATCH).status_code == 201
    first.run_tasks("lobby")
    assert_refused(ada.post("/v1/matches", NEW_MATCH), "unfinished")
    first.staff("operator").ok("POST", f"/v1/matches/{kept}/cancel")
    first.run_tasks("lobby")
    assert ada.through(second).post("/v1/matches", NEW_MATCH).status_code == 201


def test_a_place_that_a_dead_process_held_comes_back(process):
    world = process()
    ada = world.player()
    for never_made in ("m_000000000001", "place_of_release_1"):
        on_loop(world.service.quota.reserve(ada.id, never_made))
    assert_refused(ada.post("/v1/matches", NEW_MATCH), "unfinished")
    world.clock.advance(601)
    assert ada.post("/v1/matches", NEW_MATCH).status_code == 201


def test_an_operator_may_create_any_number(process):
    operator = process().staff("operator")
    assert [operator.post("/v1/matches", NEW_MATCH).status_code for _ in range(3)] == [201] * 3


def test_webhook_calls_have_a_low_limit_of_their_own(process):
    ada = process().player()
    assert ada.post("/v1/me/webhook/test").status_code != 429
    assert_refused(ada.request("PUT", "/v1/me/webhook", json={"url": "http://127.0.0.1/"}), "webhook")


def test_a_stream_holds_its_slot_until_it_is_closed(process):
    world = process()
    ada = world.player()
    match = f"/v1/matches/{ada.ok('POST', '/v1/matches', NEW_MATCH)['id']}"
    assert statuses(ada, "/v1/matches/m_none/stream", 3) == [404] * 3
    assert statuses(ada, f"{match}?after=0&wait=1", 3) == [200] * 3
    with ada.get(f"{match}/stream") as stream:
        assert stream.status_code == 200
        for path in ("/v1/me/stream", f"{match}?after=0&wait=1", f"{match}?after=0&%77ait=1"):
            assert_refused(ada.get(path), "This account has 1 streams")
        assert ada.get(match).status_code == 200
    watching = [user.get(f"{match}/stream") for user in [ada] + [world.spectator] * 4]
    assert [stream.status_code for stream in watching] == [200] * 5
    assert_refused(world.spectator.get(f"{match}/stream"), "Your address has 5 streams")
    for stream in watching:
        stream.close()


def test_a_quiet_stream_whose_client_has_gone_makes_room_at_once(process):
    ada = process().player()
    with ada.get("/v1/me/stream"):
        assert_refused(ada.get("/v1/me/stream"), "streams")
    with ada.get("/v1/me/stream") as stream:
        assert stream.status_code == 200


def test_three_hundred_sign_ups_from_one_address_meet_no_default(real_redis, tmp_path):
    world = World(real_redis, tmp_path, settings={"rate_limits": "1"})
    assert all(world.player().get("/v1/me").status_code == 200 for _ in range(300))
