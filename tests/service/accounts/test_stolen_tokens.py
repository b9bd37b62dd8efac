import pytest

from tests.service.accounts.test_devices import another_device, statuses
from tests.support.world import User, World

HOOK = {"url": "https://thief.example/hook"}


@pytest.fixture
def world(real_redis, tmp_path):
    return World(real_redis, tmp_path, resolve=lambda _: ["93.184.216.34"])


def new_token(world, ada, how, code):
    if how == "replaced":
        return ada.ok("POST", "/v1/me/token")["token"]
    if how == "recovered":
        return world.spectator.ok("POST", "/v1/recover", {"code": code})["token"]
    return world.staff("operator").ok("POST", f"/v1/players/{ada.id}/token", {"reason": "Stolen"})["token"]


@pytest.mark.parametrize("how", ["replaced", "recovered", "given"])
def test_a_new_token_ends_the_recovery_code_and_the_webhook(world, how):
    ada = world.player()
    code = ada.ok("POST", "/v1/me/recovery-code")["code"]
    ada.ok("PUT", "/v1/me/webhook", HOOK)
    me = User(world, token=new_token(world, ada, how, code)).ok("GET", "/v1/me")
    assert (me["has_recovery_code"], me["has_webhook"]) == (False, False)
    assert world.spectator.post("/v1/recover", {"code": code}).status_code == 401


@pytest.mark.parametrize("how", ["replaced", "recovered", "given"])
def test_a_new_token_ends_every_device(world, how):
    laptop = world.player()
    phone, tablet = another_device(laptop), another_device(laptop)
    owner = User(world, token=new_token(world, phone, how, phone.ok("POST", "/v1/me/recovery-code")["code"]))
    assert statuses(owner, laptop, phone, tablet) == [200, 401, 401, 401]
    assert len(owner.ok("GET", "/v1/me/tokens")["items"]) == 1


def test_what_a_thief_makes_before_the_new_tokens_first_use_ends_then(world):
    thief = world.player()
    owner = User(world, token=thief.ok("POST", "/v1/me/token")["token"])
    thief.ok("POST", "/v1/me/recovery-code")
    thief.ok("PUT", "/v1/me/webhook", HOOK)
    added = another_device(thief)
    me = owner.ok("GET", "/v1/me")
    assert statuses(added) == [401]
    assert (me["has_recovery_code"], me["has_webhook"]) == (False, False)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/v1/me/recovery-code", {}),
        ("POST", "/v1/me/token", {}),
        ("POST", "/v1/me/tokens", {}),
        ("PATCH", "/v1/me", {"name": "Thief"}),
        ("PUT", "/v1/me/webhook", HOOK),
    ],
)
def test_a_process_that_still_believes_the_old_token_lets_it_change_nothing(world, method, path, body):
    thief = world.player().through(world.another_process())
    owner = User(world, token=thief.through(world).ok("POST", "/v1/me/token")["token"])
    thief.ok("GET", "/v1/me")
    before = owner.ok("GET", "/v1/me")
    assert thief.request(method, path, json=body).status_code == 401
    assert owner.ok("GET", "/v1/me") == before
