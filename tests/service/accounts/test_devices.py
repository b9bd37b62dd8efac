import pytest

from eonlog.events.redis.redis_keys import changes
from eonlog.service.accounts.records import ACCOUNT_RECORDS, ACCOUNTS_VERSION
from eonlog.service.accounts.token_uses import TOKEN_USES
from tests.support.world import User


def another_device(user):
    return User(user.world, user.id, user.ok("POST", "/v1/me/tokens")["token"])


def devices(user):
    return user.ok("GET", "/v1/me/tokens")["items"]


def id_of(device):
    return next(each["id"] for each in devices(device) if each["current"])


def sign_out(device, by=None):
    assert (by or device).request("DELETE", f"/v1/me/tokens/{id_of(device)}").status_code == 204


def statuses(*users):
    return [user.get("/v1/me").status_code for user in users]


def test_each_device_has_its_own_token_and_any_can_end_any(real_world):
    laptop = real_world.player()
    phone, tablet = another_device(laptop), another_device(laptop)
    assert {each.ok("GET", "/v1/me")["id"] for each in (laptop, phone, tablet)} == {laptop.id}
    assert len({id_of(each) for each in (laptop, phone, tablet)}) == 3
    sign_out(laptop, by=phone)
    assert statuses(laptop, phone, tablet) == [401, 200, 200]
    assert tablet.ok("PATCH", "/v1/me", {"name": "Bo"})["name"] == "Bo"
    sign_out(phone)
    assert statuses(laptop, phone, tablet) == [401, 401, 200]


def test_nobody_ends_anothers_token(real_world):
    ada, bo = real_world.player(), real_world.player()
    assert bo.request("DELETE", f"/v1/me/tokens/{id_of(ada)}").status_code == 404
    assert statuses(ada) == [200]


@pytest.mark.parametrize(
    ("user_agent", "device"),
    [
        ("Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0", "Firefox on Android"),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Safari/604.1", "Safari on iPhone"),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/126.0.0.0 Safari/537.36 Edg/126.0.0.0", "Edge on Windows"),
        ("Ada Lovelace's own bot", None),
    ],
)
def test_the_list_says_what_used_each_token_and_when(real_world, user_agent, device):
    laptop = real_world.player()
    phone = another_device(laptop)
    real_world.clock.advance(60)
    phone.get("/v1/me", headers={"User-Agent": user_agent})
    real_world.clock.advance(60)
    mine, other = devices(laptop)
    assert (mine["current"], other["current"], other["device"]) == (True, False, device)
    assert [each["last_used_at"][11:16] for each in (mine, other)] == ["00:02", "00:01"]


def test_a_token_keeps_its_device_when_another_signs_in_with_it(real_world):
    laptop = User(real_world, token=real_world.player().token, headers={"User-Agent": "Firefox"})
    devices(laptop)
    phone = another_device(User(real_world, token=laptop.token, headers={"User-Agent": "Safari"}))
    assert [each["device"] for each in devices(phone) if not each["current"]] == ["Firefox"]


def test_an_account_keeps_the_20_that_were_used_last_in_any_process(real_world):
    first, other = real_world.player(), real_world.another_process()
    tokens = [first]
    for _ in range(19):
        real_world.clock.advance(1)
        tokens.append(another_device(first))
    tokens[1].through(other).get("/v1/me")
    other.service.accounts.uses.save()
    tokens.append(another_device(first))
    assert statuses(*tokens) == [200, 200, 401, *[200] * 18]
    assert real_world.redis.hlen(TOKEN_USES) == 20


def test_a_use_or_a_new_device_leaves_every_cache_alone_and_a_use_is_not_for_backups(real_world):
    redis, ada = real_world.redis, real_world.player()
    version, phone = redis.get(ACCOUNTS_VERSION), another_device(ada)
    notes, uses = redis.xlen(changes(ACCOUNT_RECORDS)), redis.hgetall(TOKEN_USES)
    real_world.clock.advance(3600)
    assert statuses(ada, phone) == [200, 200] and redis.hgetall(TOKEN_USES) == uses
    real_world.service.accounts.uses.save()
    assert redis.hgetall(TOKEN_USES) != uses
    assert (redis.get(ACCOUNTS_VERSION), redis.xlen(changes(ACCOUNT_RECORDS))) == (version, notes)


def test_a_replacement_ends_the_others_at_once_and_goes_with_the_device_that_asked(real_world):
    laptop = real_world.player()
    phone = another_device(laptop)
    unused = User(real_world, token=phone.ok("POST", "/v1/me/token")["token"])
    assert statuses(laptop, phone) == [401, 200]
    sign_out(phone, by=another_device(phone))
    assert statuses(unused) == [401]


def test_erasure_ends_every_device_and_leaves_no_note_of_them(real_world):
    laptop = real_world.player()
    phone = another_device(laptop)
    phone.request("DELETE", "/v1/me")
    real_world.service.accounts.uses.save()
    assert statuses(laptop, phone) == [401, 401] and not real_world.redis.exists(TOKEN_USES)
