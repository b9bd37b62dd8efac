import json

import fakeredis
import pytest
from redis.exceptions import ReadOnlyError

from eonlog.events.ledger.entries import Ledger
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.events.store.places import Place
from eonlog.service.admin.backups.files import BackupUnavailable
from eonlog.service.admin.backups.making import BackupMaker
from eonlog.service.admin.backups.turns import CUT, Turn
from eonlog.service.wiring import Service
from eonlog.settings import Settings, SettingsError
from eonlog.workers.backups import BackupKeeper
from tests.service.accounts.test_devices import another_device, sign_out, statuses
from tests.support.backups import back_up, backup_of, restored_copy, stored
from tests.support.processes import eventually
from tests.support.world import World


@pytest.mark.parametrize("why", ["not final", "--until", "--new-origin", "restored before", "read-only"])
def test_a_restore_starts_a_new_origin_and_unrates_what_was_unfinished(source, why, monkeypatch):
    made = source.back_up(final=why != "not final")
    if why == "restored before":
        assert source.restore(name="first")[1].new_origin is None
    if why == "read-only":

        def refuse(*_):
            raise BackupUnavailable

        monkeypatch.setattr(Place, "create", refuse)
    options = {"--until": {"until": made.at}, "--new-origin": {"may_keep_origin": False}}

    target, restored = source.restore(**options.get(why, {}))
    source.finish(source.running, [player.through(target) for player in source.players])

    ledger = Ledger(target.redis)
    assert ledger.checkpoint().origin == restored.new_origin != Ledger(source.world.redis).tree().origin
    assert restored.new_origin in [each.event["data"].get("origin") for each in target.service.operators_log.read()]
    entries = [(entry.match, entry.unrated) for entry in ledger.entries(range(3))]
    assert entries == [(source.archived, False), (source.finished, False), (source.running, True)]


def test_a_worker_that_outlives_a_final_backup_signs_nothing(source):
    source.back_up(final=True)
    with pytest.raises(ReadOnlyError, match="retired"):
        source.finish(source.running, source.players)
    assert Ledger(source.world.redis).checkpoint().size == 2


def test_final_needs_a_stopped_service_and_retires_its_store(source, real_redis, real_redis_url, tmp_path):
    source.back_up()
    target, _ = source.restore(real_redis)

    def command(*arguments):
        return source.command(*arguments, "--redis", real_redis_url)

    real_redis.zadd(redis_keys.WORKERS, {"clock elsewhere": real_redis.time()[0] * 1000})
    assert "The service is running" in command("backup", tmp_path / "last", "--final").stderr
    real_redis.delete(redis_keys.WORKERS)
    assert "is not empty" in command("backup", tmp_path, "--final").stderr
    assert command("rebuild").exit_code == 0

    for _ in ("at first", "and again"):
        assert json.loads(command("backup", tmp_path / "last", "--final", "--json").stdout)["final"]

    for refused in (["rebuild"], ["worker"], ["token", "create", "--role", "operator"]):
        ran = command(*refused)
        assert (ran.exit_code, "has retired this store" in ran.stderr) == (2, True), refused
    assert "only one can be final" in command("backup", tmp_path / "other", "--final").stderr
    assert not json.loads(command("backup", tmp_path / "other", "--json").stdout)["final"]
    assert Ledger(restored_copy(target, tmp_path / "last").redis).tree() == Ledger(real_redis).tree()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "000000000001.jsonl.gz is cut short"),
        ("no cut", "has no cut yet"),
        ("elsewhere", "is no backup"),
        ("newer", "this version reads up to eonlog-backup/3"),
        ("no keyring", "needs the service's keyring"),
        ("another keyring", "lacks the backup's key"),
        ("too early", "does not reach so far back"),
        ("no time", "or a time such as"),
    ],
)
def test_restore_refuses_before_it_writes(source, real_redis, real_redis_url, tmp_path, fault, cause):
    source.back_up()
    (cut,) = source.folder.glob("cuts/*")
    harms = {
        "cut": lambda: cut.write_bytes(b""),
        "no cut": cut.unlink,
        "elsewhere": lambda: source.folder.rename(tmp_path / "elsewhere"),
        "newer": lambda: (source.folder / "manifest.json").write_text('{"format": "eonlog-backup/4"}'),
        "another keyring": lambda: World(fakeredis.FakeRedis(), tmp_path),
    }
    harms.get(fault, lambda: None)()
    keyring = tmp_path / "keyring.json" if "keyring" in fault else None
    until = {"too early": ["--until", "2001-01-01t00:00:00z"], "no time": ["--until", "noon"]}.get(fault, [])

    ran = source.command("restore", source.folder, *until, "--redis", real_redis_url, keyring=keyring)

    assert ran.exit_code == 2 and cause in ran.stderr
    assert (real_redis.dbsize(), (tmp_path / "target").exists()) == (0, False)


def test_a_file_url_is_a_folder_and_a_used_store_is_refused(source, real_redis, real_redis_url, tmp_path):
    source.back_up()
    assert source.command("restore", f"file://{source.folder}", "--redis", real_redis_url).exit_code == 0
    assert source.command("backup", f"file://{tmp_path}/second", "--redis", real_redis_url).exit_code == 0

    ran = source.command("restore", tmp_path / "second", "--redis", real_redis_url)

    assert ran.exit_code == 2 and "The store is not empty" in ran.stderr


def test_check_restores_and_writes_nothing(source, tmp_path):
    def files():
        return {each: each.stat().st_mtime_ns for each in tmp_path.rglob("*")}

    source.back_up(final=True)
    before = files()

    ran = source.command("restore", source.folder, "--check", "--json")

    assert (ran.exit_code, json.loads(ran.stdout)["matches"], files()) == (0, 3, before)
    assert source.restore()[1].new_origin is None


def test_check_fails_for_a_backup_whose_match_would_not_load(source):
    match_id, _ = source.world.start(pack="house")
    source.world.redis.delete(redis_keys.TABLES["packs"])
    assert source.back_up().damaged == {}
    ran = source.command("restore", source.folder, "--check")
    assert ran.exit_code == 1 and match_id in ran.stdout


def test_an_interrupted_restore_serves_nothing_and_can_be_run_again_to_another_time(source, real_redis, real_redis_url):
    first, expected = source.back_up(), stored(source.world)
    source.world.start()
    source.say("Later")
    source.back_up()
    settings = Settings(redis=real_redis_url, keyring=str(source.world.service.keyring.path))
    with pytest.raises(ZeroDivisionError):
        source.restore(connect(real_redis_url), rebuild=lambda: 1 / 0)
    with pytest.raises(SettingsError, match="has not finished"):
        Service.open(settings)

    target, _ = source.restore(real_redis, until=first.at)

    assert [stored(target)[kind] for kind in ("matches", "talk")] == [expected[kind] for kind in ("matches", "talk")]


def test_backup_exits_with_1_and_names_what_is_damaged(source, real_redis, real_redis_url, tmp_path):
    source.back_up()
    source.restore(real_redis)
    real_redis.xdel(redis_keys.log(source.running), "2-0")

    ran = source.command("backup", tmp_path / "damaged", "--redis", real_redis_url)

    assert ran.exit_code == 1 and f"{source.running} is copied, but is damaged" in ran.stdout


def test_a_worker_does_not_begin_afresh_where_its_backup_has_vanished(source, tmp_path):
    keeper = BackupKeeper(source.world.service, str(source.folder))
    keeper.cut()
    source.folder.rename(tmp_path / "unmounted")
    source.say("Meanwhile")

    keeper.cut()

    assert not source.folder.exists()
    (tmp_path / "unmounted").rename(source.folder)
    keeper.cut()
    assert stored(source.restore()[0])["talk"] == stored(source.world)["talk"]


def test_each_devices_token_comes_back(tally_world, tmp_path):
    laptop = tally_world.player()
    phone, tablet = another_device(laptop), another_device(laptop)
    sign_out(laptop)
    back_up(tally_world, tmp_path / "backup", final=True)
    target = restored_copy(tally_world, tmp_path / "backup")
    assert statuses(*(each.through(target) for each in (laptop, phone, tablet))) == [401, 200, 200]


def test_what_moderation_keeps_comes_back(tally_world, tmp_path):
    ada, bo, operator = tally_world.player(), tally_world.player("Bo"), tally_world.staff("operator")
    ada.ok("POST", "/v1/reports", {"player": bo.id, "text": "Rude"})
    (report,) = operator.ok("GET", "/v1/reports")["items"]
    operator.ok("PATCH", f"/v1/players/{bo.id}", {"suspended": True, "reason": "Rude"})
    code, invitation = ada.ok("POST", "/v1/me/recovery-code"), operator.ok("POST", "/v1/invitations")["code"]
    back_up(tally_world, tmp_path / "backup", final=True)

    target = restored_copy(tally_world, tmp_path / "backup", sign_up="invite")
    assert operator.through(target).ok("GET", "/v1/reports")["items"] == [report]
    assert bo.through(target).ok("GET", "/v1/me")["suspended"]
    assert target.spectator.ok("POST", "/v1/recover", code)["id"] == ada.id
    assert target.spectator.post("/v1/players", {"name": "Cy", "invitation": invitation}).status_code == 201


@pytest.mark.parametrize("location", ["s3:/bucket/x", "file:/srv/x", "file:x", "memory://x", " "])
def test_a_mistyped_url_is_not_taken_for_a_folder(source, location):
    with pytest.raises(BackupUnavailable, match="is no place for a backup"):
        back_up(source.world, location)


def test_until_finds_the_cuts_after_a_clock_that_was_ahead(source):
    source.back_up()
    for seconds in (30 * 86400, -30 * 86400):
        source.world.clock.advance(seconds)
        source.say("Tick")
        made = source.back_up()
    assert source.choose(made.at + 1).cut.number == 3


def test_the_workers_leave_the_turn_to_a_backup_by_hand(source, real_redis, real_redis_url, monkeypatch):
    """Or a full copy would lose the race for each next cut, and begin again for ever."""
    source.back_up()
    target, _ = source.restore(real_redis)
    turn, update, was_free = Turn(real_redis, backup_of(target, source.folder), CUT), BackupMaker.update, []

    def update_while_a_worker_looks(*arguments, **options):
        real_redis.delete(*real_redis.keys("eonlog:{workers}:backup:cut:*"))
        eventually(lambda: real_redis.keys("eonlog:{workers}:backup:cut:*"))
        was_free.append(turn.take_if_free(3))
        return update(*arguments, **options)

    monkeypatch.setattr(BackupMaker, "update", update_while_a_worker_looks)

    assert source.command("backup", source.folder, "--whole", "--redis", real_redis_url).exit_code == 0
    assert was_free == [False]
