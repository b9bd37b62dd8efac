"""The archive and backups, on a real S3 server."""

import gzip
import subprocess
import sys

import orjson
import pytest

from eonlog.events.redis import redis_keys
from tests.support.processes import Server, eonlog, eventually
from tests.support.s3 import files_at, needs_s3, s3_server

pytestmark = [pytest.mark.slow, needs_s3]

# Few writers, since SeaweedFS lets one through each second.
RACE = """
from concurrent.futures import ThreadPoolExecutor
from eonlog.events.store.places import Place

place = Place("s3://matches/race", "backup")
for name in "abc":
    won = list(ThreadPoolExecutor(3).map(lambda writer: place.create(name, bytes([writer])), range(3)))
    assert (won.count(True), place.get(name)) == (1, bytes([won.index(True)])), won
    assert not place.create(name, b"later")
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3") / "server") as running:
        yield running


def bots_match(player):
    match_id = player.post("/v1/matches", json={"game": "age-of-eon", "seats": ["bot:random"] * 2}).json()["id"]
    eventually(lambda: player.get(f"/v1/matches/{match_id}").json()["status"] == "finished")
    return match_id


def test_of_those_who_create_one_file_only_one_does(environment):
    ran = subprocess.run([sys.executable, "-c", RACE], env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_the_service_archives_to_s3_and_reads_from_it(tmp_path, environment, real_redis, real_redis_url):
    store = ["--redis", real_redis_url, "--archive", "s3://matches/archive"]
    with Server(tmp_path / "data", *store, "--archive-after", 0, env=environment) as server:
        player = server.player()
        match_id = bots_match(player)
        eventually(lambda: not real_redis.exists(redis_keys.log(match_id)))
        assert player.get(f"/v1/matches/{match_id}/audit").json()["ok"]
        assert server.run("backup", tmp_path / "backup", *store).returncode == 0
        export = player.get(f"/v1/matches/{match_id}/export").content
    (file,) = tmp_path.glob("backup/archive/*/*")
    assert gzip.decompress(file.read_bytes()) == export
    assert not (tmp_path / "data" / "archive").exists()
    refused = environment | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    with Server(tmp_path / "data", *store, "--no-workers", env=refused) as server:
        assert server.http().get(f"/v1/matches/{match_id}").status_code == 503


def test_two_workers_keep_and_prune_a_backup_that_restores_after_the_data_folder_is_lost(tmp_path, environment):
    target, files = "s3://matches/running", files_at(environment["AWS_ENDPOINT_URL"])
    settings = {"EONLOG_BACKUP_TO": target, "EONLOG_BACKUP_DAYS": "0", "EONLOG_ARCHIVE_AFTER": "0"}
    with Server(tmp_path / "data", env=environment | settings) as server, server.worker():
        player, auditor = server.player(), server.http(server.token("auditor"))

        def status():
            return auditor.get("/v1/status").json()

        eventually(lambda: status()["backup"]["at"] and all(lane["workers"] == 2 for lane in status()["lanes"]))
        first_cuts = set(files.find(f"{target}/cuts"))
        match_id = bots_match(player)
        export, played_at = player.get(f"/v1/matches/{match_id}/export").content, status()["at"]
        eventually(lambda: status()["backup"]["at"] > played_at and files.find(f"{target}/archive"))
        eventually(lambda: first_cuts.isdisjoint(files.find(f"{target}/cuts")))
        assert first_cuts and (status()["backup"]["target"], status()["backup"]["problems"]) == (target, [])
    assert "_failed" not in server.log.read_text()

    keyring = (tmp_path / "data" / "keyring.json").rename(tmp_path / "keyring.json")
    restored, before = Server(tmp_path / "new", "--keyring", keyring), files.find(target, detail=True)
    line = ["restore", target, "--json", "--keyring", keyring, "--data", restored.data]
    checked = eonlog(*line, "--check", env=environment)
    assert (checked.returncode, orjson.loads(checked.stdout)["matches"]) == (0, 1), checked.stderr
    assert (files.find(target, detail=True), restored.data.exists()) == (before, False)
    assert eonlog(*line, env=environment).returncode == 0
    with restored:
        assert restored.http().get(f"/v1/matches/{match_id}/export").content == export


def test_a_final_backup_moves_the_service_under_its_origin(tmp_path, environment):
    with Server(tmp_path / "old", env=environment) as old:
        bots_match(old.player())
        origin = old.http().get("/v1/ledger/checkpoint").text.splitlines()[0]
        assert old.run("backup", "s3://matches/move").returncode == 0
    eventually(lambda: old.run("backup", "--final", "s3://matches/move").returncode == 0)
    assert "has retired it" in old.run("doctor").stdout

    keyring = ["--keyring", old.data / "keyring.json"]
    new = Server(tmp_path / "new", *keyring, env=environment)
    assert new.run("restore", "s3://matches/move", *keyring).returncode == 0
    with new:
        assert new.http().get("/v1/ledger/checkpoint").text.splitlines()[0] == origin


@pytest.mark.parametrize(
    ("target", "changed", "cause"),
    [
        ("s3://missing/eonlog", {}, "bucket"),
        ("s3://matches/refused", {"AWS_SECRET_ACCESS_KEY": "hunter2"}, "signature"),
    ],
)
def test_a_missing_bucket_or_a_wrong_secret_is_named_and_stops_no_play(tmp_path, environment, target, changed, cause):
    with Server(tmp_path / "data", "--backup-to", target, env=environment | changed) as server:
        auditor = server.http(server.token("auditor"))
        bots_match(server.player())
        said = [eventually(lambda: auditor.get("/v1/status").json()["backup"]["error"]), server.run("doctor").stdout]
        for ran in (server.run("backup", target), server.run("restore", "--check", target)):
            assert ran.returncode == 2
            said.append(ran.stderr)
    for text in (*said, server.log.read_text()):
        assert cause in text and "hunter2" not in text and "Traceback" not in text, text
