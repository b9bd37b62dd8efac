import fakeredis
import pytest
from structlog.testing import capture_logs

from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")

SITE = "https://games.example"
PREFLIGHT = {"Origin": SITE, "Access-Control-Request-Method": "POST"}


def world_with(tmp_path, **settings):
    return World(fakeredis.FakeRedis(), tmp_path, settings=settings)


def test_every_reply_has_a_request_id_and_safe_headers(world):
    replies = [world.spectator.get(path) for path in ("/healthz", "/nowhere")]
    assert len({reply.headers["X-Request-Id"] for reply in replies}) == 2
    for reply in replies:
        assert reply.headers.getlist("Cache-Control") == ["no-store"]
        assert reply.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(("given", "is_kept"), [("edge-1.a", True), ("<b>", False), ("x" * 65, False)])
def test_a_plain_request_id_is_kept(world, given, is_kept):
    answered = world.spectator.get("/healthz", headers={"X-Request-Id": given}).headers["X-Request-Id"]
    assert (answered == given) is is_kept


def test_no_other_site_may_call_by_default(world):
    headers = world.spectator.request("OPTIONS", "/v1/matches", headers=PREFLIGHT).headers
    assert not [name for name, _ in headers if name.startswith("Access-Control")]


@pytest.mark.parametrize(("setting", "allowed"), [(f"{SITE}/", SITE), ("*", "*"), ("https://other.example", None)])
def test_cors_follows_its_setting_on_preflights_and_errors(tmp_path, setting, allowed):
    spectator = world_with(tmp_path, cors_origins=setting).spectator
    preflight = spectator.request("OPTIONS", "/v1/matches", headers=PREFLIGHT)
    assert preflight.status_code == 204
    assert {"Authorization", "Traceparent"} <= set(preflight.headers["Access-Control-Allow-Headers"].split(", "))
    for reply in (preflight, spectator.get("/v1/me", headers={"Origin": SITE})):
        assert reply.headers.get("Access-Control-Allow-Origin") == allowed
        assert reply.headers.get("Vary") == (None if setting == "*" else "Origin")


def test_by_default_only_failures_are_logged(world, monkeypatch):
    def fail(*_):
        raise KeyError("a hidden card")

    with capture_logs() as logged:
        ada = world.player()
        ada.get("/v1/me")
        assert logged == []
        monkeypatch.setattr(world.service.commands, "answer", fail)
        reply = ada.post("/v1/matches/m_1/actions", {"prompt": "1", "action": "pass"})
    assert (reply.status_code, reply.json["code"]) == (500, "internal_error")
    assert [entry["event"] for entry in logged] == ["request_failed", "request"]
    assert "hidden card" not in str(logged)


def test_an_action_costs_as_many_redis_commands_with_limits_as_without(real_redis, tmp_path):
    def commands_for_an_action(rate_limits):
        world = World(real_redis, tmp_path, settings={"rate_limits": rate_limits})
        match_id, players = world.start("epoch")
        world.work()
        prompt = players[0].match(match_id)["prompt"]
        world.clock.advance(2)
        real_redis.config_resetstat()
        assert players[0].act(match_id, prompt).status_code == 200
        return {name: stats["calls"] for name, stats in real_redis.info("commandstats").items()}

    commands_for_an_action("off")  # Loads the scripts.
    assert commands_for_an_action("1") == commands_for_an_action("off")
