import gzip
import json
import shutil
from base64 import b64encode

import fakeredis
import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.events.ledger.entries import Ledger
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.service.admin.backups import making
from eonlog.service.admin.backups.folder import TABLES, BackupFolder, BadBackup
from eonlog.service.wiring import Service
from eonlog.settings import Settings, SettingsError
from tests.support.world import World


def finish(world, match_id, players):
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    world.run_tasks()
    return match_id


class Source:
    """A service with one of everything that a backup holds."""

    def __init__(self, folder):
        self.world = world = World(fakeredis.FakeRedis(), folder / "source")
        self.folder = BackupFolder(folder / "backup")
        self.auditor = world.staff("auditor")
        self.archived = finish(world, *world.start())
        world.clock.advance(8 * 24 * 3600)
        self.finished = finish(world, *world.start(visibility="private"))
        self.running, self.players = world.start()
        game = world.service.games["age-of-eon"]
        world.service.packs.store.add(game.standard_pack.document | {"name": "house"})

    def back_up(self, **options):
        return self.world.service.backup_maker.make(self.folder, **options)

    def restore(self, redis, **options):
        keyring = self.world.service.keyring
        settings = {"keyring": str(keyring.path)}
        target = World(redis, self.folder.path.with_name("target"), self.world.clock, settings=settings)

        def rebuild():
            assert target.service.rebuilder.rebuild().unreadable == {}

        manifest = self.folder.check(keyring)
        return target, target.service.backup_restorer.restore(self.folder, manifest, **{"rebuild": rebuild, **options})

    def command(self, *arguments, keyring=None):
        store = [
            "--data",
            self.folder.path.with_name("target"),
            "--keyring",
            keyring or self.world.service.keyring.path,
        ]
        return CliRunner().invoke(main, list(map(str, [*arguments, *store])))


@pytest.fixture
def source(tmp_path):
    return Source(tmp_path)


def test_a_stopped_service_comes_back_as_it_was(source, real_redis):
    manifest = source.back_up()
    target, restored = source.restore(real_redis)

    assert (manifest.stopped, restored.new_origin) == (True, None)
    assert (restored.matches, restored.archived, restored.unfinished) == (3, 1, 1)
    paths = [f"/v1/matches/{each}/export" for each in (source.archived, source.finished)]
    for path in (
        *paths,
        f"/v1/matches/{source.running}",
        "/v1/matches",
        "/v1/games/age-of-eon",
        "/v1/ledger/checkpoint",
    ):
        before, after = source.auditor.get(path), source.auditor.through(target).get(path)
        assert (after.status_code, after.json or after.data) == (200, before.json or before.data), path
    logs = [[record.hash for record in each.service.operators_log.read()] for each in (source.world, target)]
    assert logs[0] == logs[1] != []
    assert target.service.schedule.next_due("clock") == source.world.service.schedule.next_due("clock")
    secret = b64encode(target.service.keyring.signing_key.secret)
    assert secret not in (source.folder.path / "manifest.json").read_bytes()


@pytest.mark.parametrize("sign", ["a worker", "the serve lock", "an append", "the operator's word"])
def test_a_service_that_ran_on_gets_a_new_origin_and_unrated_matches(source, real_redis, sign):
    world = source.world
    if sign == "a worker":
        world.service.heartbeats.beat(["clock"], "elsewhere", world.clock())
    advance = (lambda: world.start()) if sign == "an append" else (lambda: None)
    source.back_up(is_served=sign == "the serve lock", advance=advance)

    target, restored = source.restore(real_redis, new_origin=sign == "the operator's word")
    finish(target, source.running, [player.through(target) for player in source.players])

    ledger = Ledger(real_redis)
    assert ledger.checkpoint().origin == restored.new_origin != Ledger(world.redis).tree().origin
    assert target.service.operators_log.last().event["data"]["origin"] == restored.new_origin
    entries = [(entry.match, entry.unrated) for entry in ledger.entries(range(3))]
    assert entries == [(source.archived, False), (source.finished, False), (source.running, True)]


def test_leaves_that_are_added_while_the_ledger_is_copied_are_left_for_the_rebuild(source, real_redis, monkeypatch):
    fields = making._fields

    def busy_fields(redis, key):
        if redis_keys.LEDGER.holds(key) and "unrated" not in key:
            finish(source.world, *source.world.start())
        return fields(redis, key)

    monkeypatch.setattr(making, "_fields", busy_fields)
    parts = source.back_up(is_served=True).parts
    source.restore(real_redis)

    assert [parts[f"ledger-{name}"].lines for name in ("entries", "indexes", "nodes")] == [2, 2, 3]
    assert Ledger(real_redis).checkpoint().size == 5
    assert Ledger(real_redis).root(2) == Ledger(source.world.redis).root(2)


def test_a_forks_parent_is_copied_even_if_the_list_missed_it(source, real_redis, monkeypatch):
    request = {"at": 4, "seats": ["open", "open"]}
    fork = source.players[0].ok("POST", f"/v1/matches/{source.archived}/forks", request)["id"]
    monkeypatch.setattr(source.world.service.store, "match_ids", lambda: iter([fork]))
    source.back_up()

    target, _ = source.restore(real_redis)

    assert set(target.service.store.match_ids()) == {fork, source.archived}


def test_any_file_that_is_lost_cut_or_changed_is_refused(source):
    source.back_up()
    keyring, files = source.world.service.keyring, [path for path in source.folder.path.rglob("*") if path.is_file()]
    assert len(files) == len(TABLES) + 4
    for file in files:
        whole = file.read_bytes()
        middle = len(whole) // 2
        for harmed in (None, whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
            file.unlink() if harmed is None else file.write_bytes(harmed)
            with pytest.raises(BadBackup, match=file.name):
                source.folder.check(keyring)
        file.write_bytes(whole)
    assert source.folder.check(keyring).stopped


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "matches.jsonl.gz is cut short"),
        ("edited", "not as it was signed"),
        ("newer", "this version reads eonlog-backup/2"),
        ("no keyring", "needs the service's keyring"),
        ("another keyring", "lacks the backup's key"),
    ],
)
def test_restore_refuses_before_it_writes(source, real_redis, real_redis_url, tmp_path, fault, cause):
    source.back_up()
    manifest = source.folder.path / "manifest.json"
    edits = {"edited": {"stopped": False}, "newer": {"format": "eonlog-backup/3"}}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | edits.get(fault, {})))
    if fault == "cut":
        (source.folder.path / "matches.jsonl.gz").write_bytes(b"")
    if fault == "another keyring":
        World(fakeredis.FakeRedis(), tmp_path)
    keyring = tmp_path / "keyring.json" if "keyring" in fault else None

    ran = source.command("restore", source.folder.path, "--redis", real_redis_url, keyring=keyring)

    assert ran.exit_code == 2 and cause in ran.stderr
    assert (real_redis.dbsize(), (tmp_path / "target").exists()) == (0, False)


def test_restore_refuses_a_store_and_backup_a_folder_that_is_not_empty(source, real_redis, real_redis_url):
    source.back_up()
    assert source.command("restore", source.folder.path, "--redis", real_redis_url).exit_code == 0

    for command, cause in (("restore", "The store is not empty"), ("backup", "a folder of its own")):
        ran = source.command(command, source.folder.path, "--redis", real_redis_url)
        assert ran.exit_code == 2 and cause in ran.stderr


def test_an_interrupted_restore_serves_nothing_and_can_be_run_again(source, real_redis, real_redis_url):
    source.back_up()
    settings = Settings(redis=real_redis_url, keyring=str(source.world.service.keyring.path))
    with pytest.raises(ZeroDivisionError):
        source.restore(connect(real_redis_url), rebuild=lambda: 1 / 0)
    with pytest.raises(SettingsError, match="has not finished"):
        Service.open(settings)

    source.restore(real_redis)

    assert Service.open(settings).matches.load(source.running).match.seq == len(source.world.events(source.running))


def test_a_match_that_cannot_be_read_is_named_and_the_rest_is_kept(source):
    shutil.rmtree(source.world.folder / "archive")

    manifest = source.back_up()

    assert "missing from the archive" in manifest.left_out[source.archived]
    assert manifest.parts["matches"].lines == 2


@pytest.mark.parametrize("harm", ["cut", "edited", "short of an event", "another pack"])
def test_a_damaged_file_of_the_archive_is_named_and_left_out(source, harm):
    (file,) = source.world.folder.glob("archive/*/*")
    whole = file.read_bytes()
    text = gzip.decompress(whole)
    harmed = {
        "edited": text.replace(b'"at":1', b'"at":2', 1),
        "short of an event": b"".join(text.splitlines(keepends=True)[:-1]),
        "another pack": text.replace(b'"standard"', b'"other"', 1),
    }
    file.write_bytes(gzip.compress(harmed[harm]) if harm in harmed else whole[: len(whole) // 2])

    manifest = source.back_up()

    assert (list(manifest.left_out), manifest.archived, manifest.damaged) == ([source.archived], 0, {})


def test_whatever_else_is_damaged_is_named_and_copied(source, tmp_path):
    world = source.world
    assert source.back_up().damaged == {}
    world.redis.xdel(redis_keys.log(source.running), "2-0")
    world.redis.xdel(redis_keys.log("operators"), "1-0")
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(source.finished)), source.finished)
    world.redis.hset(TABLES["ledger-nodes"], "1:0", "AAAA")
    world.redis.hset(TABLES["packs"], "abc", "{}")
    world.redis.hset(TABLES["accounts"], "p_cut", "{")

    manifest = world.service.backup_maker.make(BackupFolder(tmp_path / "second"))

    assert set(manifest.damaged) == {source.running, "operators", source.finished, "ledger", "pack abc", "p_cut"}
    assert (manifest.left_out, manifest.parts["matches"].lines) == ({}, 2)


def test_backup_exits_with_1_and_names_what_is_damaged(source, real_redis, real_redis_url, tmp_path):
    source.back_up()
    source.restore(real_redis)
    assert source.command("backup", tmp_path / "sound", "--redis", real_redis_url).exit_code == 0
    real_redis.xdel(redis_keys.log(source.running), "2-0")

    ran = source.command("backup", tmp_path / "damaged", "--redis", real_redis_url)

    assert ran.exit_code == 1 and f"{source.running} is copied, but is damaged" in ran.stdout
