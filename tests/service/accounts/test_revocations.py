"""The store is put back by hand here. `admin/test_revoked_stays_revoked.py` goes through real backups."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from eonlog.events.redis.redis_keys import RETIRED
from eonlog.service.accounts.invitations import INVITATIONS
from eonlog.service.accounts.records import ACCOUNT_RECORDS
from eonlog.service.accounts.revocation_file import RevocationFile
from eonlog.service.accounts.revocations import REVOCATIONS, Revocations
from eonlog.service.accounts.token_uses import ACCOUNT_TOKENS
from eonlog.service.admin.erasure import Erasure
from tests.service.accounts.test_devices import another_device, sign_out
from tests.service.admin.test_erasure import SECRET, assert_all_is_gone, leave_words
from tests.support.world import World

ELSEWHERE = {"redis": "redis://127.0.0.1:1"}
"""Only its name is used: a world is handed its client."""


@pytest.fixture
def world(real_world, tmp_path):
    folder = tmp_path / "data"
    settings = {"keyring": str(real_world.service.settings.keyring_path), "webhook_allow": "127.0.0.0/8"}
    world = World(real_world.redis, folder, real_world.clock, settings=settings)
    world.service.revocations.open()
    return world


def in_folder(world, folder, **settings):
    return World(world.redis, folder, world.clock, settings=world._arguments["settings"] | settings)


def cut(world):
    return {key: world.redis.hgetall(key) for key in (ACCOUNT_RECORDS, ACCOUNT_TOKENS, INVITATIONS, REVOCATIONS)}


def restore(world, tables, *later_cuts, is_final=False):
    for key, rows in tables.items():
        world.redis.delete(key)
        if rows:
            world.redis.hset(key, mapping=rows)
    rows = [row for each in (tables, *later_cuts) for row in each[REVOCATIONS].items()]
    done = world.service.reapplier.apply(rows, backup_at=world.clock(), is_final=is_final)
    world.clock.advance(2)
    return done


def works(user):
    return user.get("/v1/me").status_code == 200


def suspend(world, player, suspended=True):
    world.service.accounts.change(player.id, lambda old: replace(old, suspended=suspended))


def test_a_record_holds_nothing_that_a_person_wrote_and_only_access_needs_one(world):
    ada = world.player(SECRET)
    ada.ok("PATCH", "/v1/me", {"name": SECRET * 2})
    assert not world.redis.hexists(REVOCATIONS, ada.id)
    secret = ada.ok("PUT", "/v1/me/webhook", {"url": f"http://127.0.0.1/{SECRET}"})["secret"]
    kept = world.service.revocations.file.path.read_text()
    assert ada.id in kept and SECRET not in kept and secret not in kept


def test_a_webhook_or_pack_that_was_taken_away_is_gone_and_others_stay(world):
    accounts, ada, bo = world.service.accounts, world.player(), world.player()
    for player in (ada, bo):
        player.ok("PUT", "/v1/me/webhook", {"url": "http://127.0.0.1/hook"})
        accounts.change(player.id, lambda old: replace(old, packs=["epoch/a", "epoch/b"]))
    before = cut(world)
    ada.request("DELETE", "/v1/me/webhook")
    accounts.change(ada.id, lambda old: replace(old, packs=["epoch/b", "epoch/later"]))
    suspend(world, bo)
    done = restore(world, before)
    assert (accounts.get(ada.id).webhook, accounts.get(ada.id).packs) == (None, ["epoch/b"])
    assert accounts.get(bo.id).webhook and accounts.get(bo.id).packs == ["epoch/a", "epoch/b"]
    assert (done.accounts_changed, done.suspended) == (2, 1)


def test_an_ended_device_stays_ended_and_the_others_go_on(world):
    laptop = world.player()
    phone, tablet = another_device(laptop), another_device(laptop)
    before = cut(world)
    later = another_device(tablet)
    for device in (laptop, phone):
        sign_out(device)
    restore(world, before)
    assert [works(each) for each in (laptop, phone, tablet, later)] == [False, False, True, True]


def test_an_invitation_keeps_only_the_uses_that_it_had_left(world):
    operator, club = world.staff("operator"), in_folder(world, world.folder, sign_up="invite")
    code, before = operator.ok("POST", "/v1/invitations", {"uses": 3})["code"], cut(world)
    club.spectator.ok("POST", "/v1/players", {"name": "Ada", "invitation": code})
    restore(world, before)
    assert [each.uses_left for each in world.service.invitations.usable()] == [2]


def test_the_last_change_wins_when_the_clock_steps_back(world):
    ada, before = world.player(), cut(world)
    suspend(world, ada, True)
    suspend(world, ada, False)
    world.clock.advance(-60)
    suspend(world, ada, True)
    restore(world, before)
    assert world.service.accounts.get(ada.id).suspended


def test_a_restore_does_not_make_an_old_record_look_new(world, tmp_path):
    ada, before = world.player(), cut(world)
    ada.ok("POST", "/v1/me/token")
    middle = cut(world)
    world.clock.advance(5)
    suspend(world, ada)
    world.clock.advance(5)
    other = in_folder(world, tmp_path / "other")
    restore(other, before, middle)
    assert not other.service.accounts.get(ada.id).suspended
    shutil.copy(world.service.revocations.file.path, world.service.settings.keyring_path.parent)
    restore(other, cut(other))
    assert other.service.accounts.get(ada.id).suspended


def test_an_erasure_that_was_pending_at_the_cut_is_finished(world, monkeypatch):
    match_id, (ada, bo) = world.start()
    leave_words(ada, bo, match_id)
    with monkeypatch.context() as patch:
        patch.setattr(Erasure, "_sweep", lambda *_: None)
        ada.request("DELETE", "/v1/me")
    restore(world, cut(world))
    assert_all_is_gone(world, match_id)


def test_a_damaged_account_or_invitation_can_be_ended(world, tmp_path):
    operator, ada = world.staff("operator"), world.player()
    before = cut(world)
    ada.request("DELETE", "/v1/me")
    before[ACCOUNT_RECORDS] = dict.fromkeys(before[ACCOUNT_RECORDS], b"{")
    before[INVITATIONS] = {b"hash": b"{"}
    restore(in_folder(world, tmp_path / "new"), before, cut(world))
    assert world.redis.hmget(ACCOUNT_RECORDS, [operator.id, ada.id]) == [None, None]
    assert not world.redis.exists(INVITATIONS)


@pytest.mark.parametrize("mend", [lambda w: w.run_tasks("revocations"), lambda w: w.service.revocations.open()])
def test_what_a_killed_process_did_not_file_is_filed_by_another(world, monkeypatch, mend):
    ada, before = world.player(), cut(world)
    with monkeypatch.context() as patch:
        patch.setattr(Revocations, "file_new", lambda _: None)
        suspend(world, ada)
    mend(world.another_process())
    assert not restore(world, before).ended_all_staff_tokens
    assert world.service.accounts.get(ada.id).suspended


def test_a_torn_line_harms_no_other(world):
    ada, before = world.player(), cut(world)
    with world.service.revocations.file.path.open("ab") as file:
        file.write(b'{"id":"p_')
    suspend(world, ada)
    assert not restore(world, before).ended_all_staff_tokens
    assert world.service.accounts.get(ada.id).suspended


def test_writers_take_turns(tmp_path):
    lines = [b"%d" % number * 5000 for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: RevocationFile(tmp_path / "data").append([line]), lines))
    assert sorted(map(bytes.strip, RevocationFile(tmp_path / "data").lines())) == sorted(lines)


def test_a_host_whose_folder_cannot_be_written_still_revokes(world, tmp_path):
    (tmp_path / "file").touch()
    host, ada = in_folder(world, tmp_path / "file" / "data", **ELSEWHERE), world.player()
    host.service.revocations.open()
    assert ada.through(host).request("DELETE", "/v1/me").status_code == 204
    assert world.redis.hexists(REVOCATIONS, ada.id)


def test_staff_tokens_outlast_any_number_of_restores_into_their_own_folder(world):
    operator, before = world.staff("operator"), cut(world)
    for _ in range(2):
        assert not restore(world, before).ended_all_staff_tokens
        assert works(operator)
    world.service.accounts.erase(operator.id)
    assert restore(world, before).staff_tokens == 1
    assert not works(operator)


def copy_put_back(world, spare):
    shutil.copytree(world.folder, spare)
    shutil.rmtree(world.folder)
    shutil.copytree(spare, world.folder)


def old_file_put_back(world, spare):
    path = world.service.revocations.file.path
    shutil.copy2(path, spare)
    suspend(world, world.player())
    shutil.copy2(spare, path)
    suspend(world, world.player())


def file_deleted(world, _):
    world.service.revocations.file.path.unlink()
    suspend(world, world.player())


def line_damaged(world, _):
    world.service.revocations.file.append([b"\0\xff"])


def used_with_another_redis(world, _):
    in_folder(world, world.folder, **ELSEWHERE).service.revocations.open()


def moved_to_another_folder(world, spare):
    in_folder(world, spare).service.revocations.open()


def retired(world, _):
    world.redis.set(RETIRED, 1)
    world.service.revocations.open()


def revoked_on_another_host(world, spare):
    suspend(in_folder(world, spare, **ELSEWHERE), world.player())


@pytest.mark.parametrize(
    "doubt",
    [
        copy_put_back,
        old_file_put_back,
        file_deleted,
        line_damaged,
        used_with_another_redis,
        moved_to_another_folder,
        retired,
        revoked_on_another_host,
    ],
)
def test_a_folder_that_may_have_missed_one_ends_all_staff_tokens(world, tmp_path, doubt):
    operator, ada, before = world.staff("operator"), world.player(), cut(world)
    doubt(world, tmp_path / "spare")
    done = restore(world, before, cut(world))
    assert done.ended_all_staff_tokens and "eonlog token create --role operator" in done.sentences()[-1]
    assert not works(operator) and works(ada)
    assert world.service.operators_log.last().event["data"]["ended_all_staff_tokens"]


def test_a_backup_from_before_the_folder_kept_records_ends_them_but_a_final_one_does_not(world, tmp_path):
    operator = world.staff("operator")
    before = cut(world) | {REVOCATIONS: {}}
    assert not restore(in_folder(world, tmp_path / "new"), before, is_final=True).ended_all_staff_tokens
    assert works(operator)
    assert restore(world, before).ended_all_staff_tokens
