import shutil
import stat
from dataclasses import replace

import orjson
import pytest

from eonlog.events.redis import redis_keys
from eonlog.events.store.archive import Archive, ArchiveUnavailable
from eonlog.events.store.archive_sharing import TOKEN_FILE, ArchiveSharing, Reader
from tests.support.processes import Server, eonlog, eventually
from tests.support.world import FakeClock


class Process:
    def __init__(self, redis, clock, role, host, folder):
        self.sharing = ArchiveSharing(redis, Archive(str(folder)), clock)
        self._name, self._me = f"{host} {clock()}", Reader(role, host, "/data", clock(), clock())
        self.report()

    def report(self):
        self._me = self.sharing.report(self._name, self._me)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def start(real_redis, clock, tmp_path):
    return lambda role, host, folder: Process(real_redis, clock, role, host, tmp_path / folder)


def shows(archivist, *running):
    """After everyone has had the time to answer."""
    for _ in range(15):
        for process in running:
            process.report()
        if archivist.sharing.is_shown():
            return True
        archivist.sharing.now.advance(2)
    return False


def test_it_is_shown_only_once_every_process_has_read_a_new_token(start):
    api, worker = start("API", "a", "shared"), start("worker", "b", "shared")
    assert not worker.sharing.is_shown()
    worker.report()
    assert not worker.sharing.is_shown()
    api.report()
    assert worker.sharing.is_shown()


def test_two_that_both_find_a_new_archive_empty_agree_on_its_token(start, monkeypatch):
    start("API", "a", "shared")
    read, stale = Archive.get, [None]
    monkeypatch.setattr(Archive, "get", lambda archive, name: stale.pop() if stale else read(archive, name))
    assert start("worker", "b", "shared").sharing.strangers() == []


def test_a_process_with_its_own_folder_is_named_even_after_it_has_stopped(start, clock):
    api, worker = start("API", "a", "own"), start("worker", "b", "shared")
    for running in ([api, worker], [worker]):
        with pytest.raises(ArchiveUnavailable, match="the API on a with --data /data"):
            shows(worker, *running)
        clock.advance(3600)
    assert shows(worker, worker, start("API", "a", "shared"))


def test_a_copy_does_not_pass_for_the_archive(start, tmp_path):
    worker = start("worker", "b", "shared")
    shutil.copytree(tmp_path / "shared", tmp_path / "copy")
    with pytest.raises(ArchiveUnavailable, match="the API on a"):
        shows(worker, worker, start("API", "a", "copy"))


def test_a_worker_that_starts_first_waits_for_an_api(start):
    worker = start("worker", "b", "shared")
    with pytest.raises(ArchiveUnavailable, match="an API process"):
        shows(worker, worker)
    assert shows(worker, worker, start("API", "a", "shared"))


def test_a_command_is_judged_by_the_processes_that_have_stopped(start, real_redis, clock, tmp_path):
    start("API", "a", "shared")
    clock.advance(3600)
    elsewhere, beside = (ArchiveSharing(real_redis, Archive(str(tmp_path / name)), clock) for name in ("own", "shared"))
    with pytest.raises(ArchiveUnavailable, match="the API on a"):
        elsewhere.is_shown()
    assert [beside.is_shown(), beside.is_shown()] == [False, True]


def test_a_worker_that_dies_before_it_writes_its_token_raises_no_alarm(start, monkeypatch):
    api, worker = start("API", "a", "shared"), start("worker", "b", "shared")
    with monkeypatch.context() as patch:
        patch.setattr(Archive, "put", lambda *_: None)
        assert not worker.sharing.is_shown()
    assert shows(worker, api, worker)


@pytest.mark.parametrize("looks", [True, False])
def test_a_process_that_starts_late_has_its_own_time_to_answer(start, clock, looks):
    api, worker = start("API", "a", "shared"), start("worker", "b", "shared")
    assert shows(worker, api, worker)
    clock.advance(25)
    late = Reader("worker", "c", "/data", clock(), clock())
    worker.sharing._store("late", late)
    assert not worker.sharing.is_shown()
    if looks:
        worker.sharing.report("late", late)
        assert worker.sharing.is_shown()
    else:
        clock.advance(21)
        worker.sharing._store("late", replace(late, seen_at=clock()))
        with pytest.raises(ArchiveUnavailable, match="the worker on c"):
            worker.sharing.is_shown()


def test_a_host_of_the_same_name_does_not_hide_one_that_runs(start, clock):
    start("API", "a", "own")
    clock.advance(1)
    with pytest.raises(ArchiveUnavailable, match="the API on a"):
        start("API", "a", "shared").sharing.is_shown()


def test_it_can_be_shown_on_a_full_redis(start, real_redis):
    real_redis.config_set("maxmemory", 1)
    try:
        api = start("API", "a", "shared")
        assert shows(api, api)
    finally:
        real_redis.config_set("maxmemory", 0)


def test_files_are_their_owners_alone_even_in_a_folder_that_is_open(tmp_path):
    (tmp_path / "open").mkdir(mode=0o755)
    for place in (f"{tmp_path}/open", f"file://{tmp_path}/file", f"local://{tmp_path}/local"):
        Archive(place).put("ab/file", b"secret")
    made = [*tmp_path.glob("*/ab"), *tmp_path.glob("*/ab/file")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o700] * 3 + [0o600] * 3


@pytest.mark.slow
def test_two_hosts_archive_nothing_until_they_share_a_folder(real_redis, real_redis_url, tmp_path):
    store = ["--redis", real_redis_url, "--keyring", tmp_path / "keyring.json"]
    first = Server(tmp_path / "first", *store, "--archive-after", 0)
    shared = ["--archive", first.data / "archive"]
    with first:
        with Server(tmp_path / "second", *store, "--no-workers") as second, second.player() as ada:
            match_id = ada.post("/v1/matches", json={"game": "epoch", "seats": ["open", "open"]}).json()["id"]
            ada.post(f"/v1/matches/{match_id}/cancel", json={}).raise_for_status()
            eventually(lambda: "is not shown to be shared" in first.log.read_text())
            checks = orjson.loads(first.run("doctor", "--json", *store).stdout)["checks"]
            (check,) = [each for each in checks if each["name"] == "archive_shared"]
            assert not check["ok"] and str(second.data) in check["detail"]
            for host in (first, second):
                assert host.run("archive", "--archive-after", 0, *store).returncode == 2
            assert real_redis.exists(redis_keys.log(match_id))
            assert {path.name for path in tmp_path.glob("*/archive/*")} == {TOKEN_FILE}

        with Server(tmp_path / "second", *store, *shared, "--no-workers") as second:
            eventually(lambda: not real_redis.exists(redis_keys.log(match_id)))
            assert second.http().get(f"/v1/matches/{match_id}").json()["status"] == "finished"

        with Server(tmp_path / "late", *store, "--no-workers") as late:
            assert late.http().get(f"/v1/matches/{match_id}").json()["code"] == "unavailable"
            assert eonlog("backup", tmp_path / "backup", "--data", late.data, *store).returncode == 1
