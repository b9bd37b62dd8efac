"""From an identity to its account."""

from concurrent.futures import ThreadPoolExecutor

import fakeredis
import pytest

from eonlog.client import Client
from eonlog.service.accounts.records import ACCOUNT_RECORDS
from eonlog.service.admin.backups.pruning import prune
from tests.client.wiring import Line
from tests.service.admin.test_erasure import stored_text
from tests.support.backups import all_text, back_up, backup_of, restored_copy
from tests.support.world import User, World

REASON = {"reason": "For a test."}
MINE = "/v1/me/identities"
OUTSIDE_ID = "chat:80351110224678912"


@pytest.fixture
def ask(provider):
    return lambda world, subject="ada", **body: world.spectator.post(
        "/v1/sign-in", {"id_token": provider.id_token(subject), **body}
    )


def user(world, response):
    assert response.status_code == 200, response.text
    return User(world, response.json["id"], response.json["token"])


def vouch(backend, external_id=OUTSIDE_ID, **body):
    return backend.post("/v1/sign-in", {"external_id": external_id, **body})


@pytest.mark.usefixtures("both_servers")
def test_each_sign_in_gives_the_same_account_one_more_token(world, ask):
    laptop, phone = user(world, ask(world, name="Ada")), user(world, ask(world, name="Ignored"))
    assert (laptop.id, laptop.token == phone.token) == (phone.id, False)
    assert [each.ok("GET", "/v1/me")["name"] for each in (laptop, phone)] == ["Ada", "Ada"]
    assert ask(world, "bo").json["id"] != laptop.id
    assert vouch(world.staff("sign-in"), "ada").json["id"] != laptop.id


def test_a_new_account_takes_the_first_usable_name_and_never_an_address(world, provider):
    claims = {"preferred_username": "ada@example.org", "nickname": "A\nB", "name": "Ada L."}
    for subject, given, name in (("a", claims, "Ada L."), ("b", {"name": 7}, "Player")):
        assert (
            world.spectator.ok("POST", "/v1/sign-in", {"id_token": provider.id_token(subject, **given)})["name"] == name
        )


def test_first_sign_ins_at_once_make_one_account(world_with, real_redis, ask):
    first = world_with(real_redis)
    with ThreadPoolExecutor(8) as pool:
        users = [user(first, each) for each in pool.map(ask, [first, first.another_process()] * 4)]
    assert real_redis.hlen(ACCOUNT_RECORDS) == len({each.ok("GET", "/v1/me")["id"] for each in users}) == 1


def test_an_id_token_is_taken_again_only_from_its_first_address_and_for_ten_minutes(world, provider):
    body = {"id_token": provider.id_token()}

    def status(address):
        return world.spectator.post("/v1/sign-in", body, environ_base={"REMOTE_ADDR": address}).status_code

    assert [*map(status, ("192.0.2.1", "192.0.2.1", "192.0.2.2"))] == [200, 200, 401]
    world.clock.advance(601)
    assert status("192.0.2.1") == 401


def test_an_account_links_and_unlinks_an_identity_that_no_other_has(world, provider, ask):
    ada, bo = world.player(), world.player("Bo")
    linked = ada.ok("POST", MINE, {"id_token": provider.id_token()})
    assert (linked["issuer"], linked["subject"], linked["confirmed"]) == (provider.url, "ada", True)
    assert ada.ok("POST", MINE, {"id_token": provider.id_token()}) == linked
    assert (ada.ok("GET", MINE)["items"], ask(world).json["id"]) == ([linked], ada.id)
    assert "another account" in bo.post(MINE, {"id_token": provider.id_token()}).json["detail"]
    assert [each.request("DELETE", f"{MINE}/{linked['id']}").status_code for each in (bo, ada)] == [404, 204]
    assert ask(world).json["id"] not in (ada.id, bo.id)
    statuses = [bo.post(MINE, {"id_token": provider.id_token(str(n))}).status_code for n in range(11)]
    assert statuses == [200] * 10 + [403]


def replaced(world, owner):
    return owner.ok("POST", "/v1/me/token")


def recovered(world, owner):
    return world.spectator.ok("POST", "/v1/recover", owner.ok("POST", "/v1/me/recovery-code"))


def given(world, owner):
    return world.staff("operator").ok("POST", f"/v1/players/{owner.id}/token", REASON)


@pytest.mark.parametrize("new_token", [replaced, recovered, given])
def test_a_thiefs_link_is_no_way_back_in(world, provider, ask, new_token):
    stolen, backend = user(world, ask(world)), world.staff("sign-in")
    stolen.ok("POST", MINE, {"id_token": provider.id_token("thief")})
    assert vouch(backend, link_to=stolen.token).json["id"] == stolen.id
    thief = user(world, ask(world, "thief"))
    owner = User(world, stolen.id, new_token(world, stolen)["token"])

    assert [each["confirmed"] for each in owner.ok("GET", MINE)["items"]] == [False] * 3
    assert [each.status_code for each in (ask(world), ask(world, "thief"), vouch(backend))] == [403] * 3
    assert thief.post(MINE, {"id_token": provider.id_token("thief")}).status_code == 401
    assert vouch(backend, link_to=thief.token).status_code == 422

    owner.ok("POST", MINE, {"id_token": provider.id_token()})
    assert (ask(world).json["id"], ask(world, "thief").status_code) == (owner.id, 403)
    assert vouch(backend, link_to=owner.token).json["id"] == owner.id


def test_a_closed_club_asks_a_new_identity_for_an_invitation(world_with, provider, ask):
    world = world_with(sign_up="invite")
    code, body = world.staff("operator").ok("POST", "/v1/invitations", {})["code"], {"id_token": provider.id_token()}
    assert "invitation" in world.spectator.post("/v1/sign-in", body).json["errors"]
    ada = world.spectator.ok("POST", "/v1/sign-in", body | {"invitation": code})
    assert (ask(world).json["id"], ask(world, "bo", invitation=code).status_code) == (ada["id"], 403)
    assert vouch(world.staff("sign-in")).status_code == 200


def test_with_sign_up_oidc_a_name_is_not_enough_and_the_last_identity_stays(world_with, ask):
    world = world_with(sign_up="oidc")
    code = world.staff("operator").ok("POST", "/v1/invitations", {})["code"]
    assert world.spectator.post("/v1/players", {"name": "Ada", "invitation": code}).status_code == 403
    ada = user(world, ask(world))
    assert ada.request("DELETE", f"{MINE}/{ada.ok('GET', MINE)['items'][0]['id']}").status_code == 403


def test_a_suspended_player_signs_in_to_the_same_suspension_and_cannot_unlink(world, ask):
    ada = user(world, ask(world))
    world.staff("operator").ok("PATCH", f"/v1/players/{ada.id}", {"suspended": True} | REASON)
    assert ask(world).json["suspension"]["reason"] == REASON["reason"]
    assert ada.request("DELETE", f"{MINE}/{ada.ok('GET', MINE)['items'][0]['id']}").status_code == 403
    assert vouch(world.staff("sign-in"), link_to=ada.token).status_code == 403


def test_only_new_accounts_count_as_sign_ups_and_a_backends_do_not(world_with, ask):
    world = world_with(rate_limits="0.02")  # Two sign-ups, and six id tokens.
    world.spectator.headers["X-Forwarded-For"] = "192.0.2.1"
    world.app.gate.rates = None
    assert [ask(world, each).status_code for each in "abcaaaa"] == [200, 200, 429, 200, 200, 200, 429]
    backend = world.staff("sign-in")
    backend.headers = world.spectator.headers
    assert {vouch(backend, str(number)).status_code for number in range(8)} == {200}


def test_only_a_backends_token_vouches_and_it_does_nothing_else(world):
    backend = world.staff("sign-in")
    others = world.spectator, world.player(), world.staff("operator"), world.staff("auditor")
    assert [vouch(each).status_code for each in others] == [401, 403, 403, 403]
    assert vouch(backend, name="Ada").json["id"] == vouch(backend).json["id"]
    for route in world.app.routes.values():
        if route.path.startswith("/v1/") and (route.method, route.path) != ("POST", "/v1/sign-in"):
            path = route.path.replace("<", "").replace(">", "").replace("int:", "")
            assert backend.request(route.method, path).status_code == 403, route.path
    world.service.accounts.revoke(backend.id)
    assert vouch(backend).status_code == 401


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"id_token": "a", "external_id": "b"},
        {"id_token": "a", "link_to": "b"},
        {"external_id": ""},
        {"external_id": 7},
    ],
)
def test_a_body_must_have_one_form(world, body):
    assert world.staff("sign-in").post("/v1/sign-in", body).status_code == 422


def test_with_no_provider_a_name_is_enough_and_a_backend_still_works(tmp_path, ask):
    world = World(fakeredis.FakeRedis(), tmp_path)
    assert world.player().ok("GET", "/v1/sign-in") == {"sign_up": "open", "provider": None}
    assert "--oidc-issuer" in ask(world).json["detail"]
    assert vouch(world.staff("sign-in")).status_code == 200


def test_erasure_takes_the_outside_id_from_the_store_and_then_from_the_backup(world, tmp_path):
    backend, folder = world.staff("sign-in"), tmp_path / "backup"
    ada = user(world, vouch(backend))
    key = world.service.accounts.get(ada.id).identities[0].key
    back_up(world, folder)
    assert OUTSIDE_ID in all_text(folder)
    ada.request("DELETE", "/v1/me")
    for _ in range(2):
        back_up(world, folder)
        world.clock.advance(15 * 86400)
    prune(backup_of(world, folder), world.clock())
    for text in (stored_text(world.redis), all_text(folder), world.service.revocations.file.path.read_text()):
        assert OUTSIDE_ID not in text and key not in text
    assert vouch(backend).json["id"] != ada.id


def test_an_identity_is_free_again_after_its_damaged_account_is_erased(world, ask):
    ada = user(world, ask(world))
    world.redis.hset(ACCOUNT_RECORDS, ada.id, "damaged")
    world.service.accounts.erase(ada.id)
    assert user(world, ask(world)).id != ada.id


def test_a_restore_brings_back_no_link_that_has_ended_and_confirms_none(world, provider, ask, tmp_path):
    kept, unlinked, robbed, erased = (user(world, ask(world, subject)) for subject in "kure")
    back_up(world, tmp_path / "backup")
    until = world.clock()
    world.clock.advance(60)
    unlinked.request("DELETE", f"{MINE}/{unlinked.ok('GET', MINE)['items'][0]['id']}")
    replaced(world, robbed)
    erased.request("DELETE", "/v1/me")
    back_up(world, tmp_path / "backup")

    restored = restored_copy(world, tmp_path / "backup", until=until, **provider.settings)
    assert (ask(restored, "k").json["id"], ask(restored, "r").status_code) == (kept.id, 403)
    assert not {ask(restored, subject).json["id"] for subject in "ue"} & {unlinked.id, erased.id}


def test_the_python_client_signs_in_again_and_a_backends_keeps_its_own_token(world, provider):
    with Client("http://localhost", "eon_ended", transport=Line(world)) as client:
        assert client.sign_in(provider.id_token(), name="Ada")["id"] == client.me()["id"]
    with Client("http://localhost", world.staff("sign-in").token, transport=Line(world)) as backend:
        assert [backend.sign_in(external_id=each, name=each)["name"] for each in ("Bo", "Cy")] == ["Bo", "Cy"]
