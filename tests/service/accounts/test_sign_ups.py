from concurrent.futures import ThreadPoolExecutor

from eonlog.service.accounts.records import Role
from tests.support.world import User, World

KEY = {"Idempotency-Key": "once"}


def test_sign_ups_with_one_key_make_one_account_and_spend_one_use(real_redis, tmp_path):
    world = World(real_redis, tmp_path, settings={"sign_up": "invite"})
    body = {"name": "Ada", "invitation": world.staff("operator").ok("POST", "/v1/invitations")["code"]}
    strangers = [world.spectator, world.another_process().spectator] * 4
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda each: each.ok("POST", "/v1/players", body, headers=KEY), strangers))
    assert replies == [replies[0]] * 8
    assert len([*world.service.accounts.of_role(Role.PLAYER)]) == 1
    assert User(world, token=replies[0]["token"]).ok("GET", "/v1/me")["name"] == "Ada"
    assert world.spectator.post("/v1/players", body).status_code == 403


def test_a_key_gives_nobody_else_the_account_and_brings_no_erased_one_back(world):
    ada = world.spectator.ok("POST", "/v1/players", {"name": "Ada"}, headers=KEY)
    assert "Idempotency-Key" in world.spectator.post("/v1/players", {"name": "Bo"}, headers=KEY).json["errors"]
    elsewhere = KEY | {"X-Forwarded-For": "203.0.113.9"}
    assert world.spectator.ok("POST", "/v1/players", {"name": "Ada"}, headers=elsewhere)["id"] != ada["id"]
    User(world, token=ada["token"]).request("DELETE", "/v1/me")
    assert world.spectator.post("/v1/players", {"name": "Ada"}, headers=KEY).status_code == 422
