"""tests/frozen opens whole data folders of the releases. These are the cases that they do not hold."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import orjson
import pytest

from eonlog.events.records import chained
from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.store.feed import Feed
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.uptime import Uptime
from eonlog.projections.match_index import ROWS
from eonlog.service.admin import migrations
from eonlog.service.admin.migrations import STORE_VERSION, WrongStoreVersion, migrate, stored_version
from tests.support.processes import Server, eonlog

PARTITION = redis_keys.partition_of("m_old")
CHANGES = redis_keys.in_partition(PARTITION, "feed:changes")
ENDED = {"entry": orjson.dumps({"id": "m_old", "end": {"seq": 9, "hash": "ab" * 32, "at": 1}})}


@pytest.fixture
def pieces(monkeypatch):
    """The last migration has three pieces of work. Each adds itself to this list, and then calls its `then`."""

    class Done(list):
        def then(self):
            pass

    def migration(_):
        for piece in range(3):
            done.append(piece)
            done.then()
            yield

    done = Done()
    monkeypatch.setitem(migrations.MIGRATIONS, STORE_VERSION, migration)
    return done


def test_only_what_a_follower_had_not_passed_is_moved_and_only_once(any_redis):
    read, told, unread = (any_redis.xadd(CHANGES, ENDED) for _ in range(3))
    any_redis.xadd(CHANGES, {"junk": "1"})
    for space, position in {"lobby": unread, "ledger": unread, "archiving": read, "webhook-endings": told}.items():
        any_redis.hset(f"eonlog:{{{space}}}:positions", PARTITION, position)
    for _ in range(2):
        migrate(any_redis)
        any_redis.delete(redis_keys.VERSION)
    notes, _, _ = Feed(any_redis).read(None)
    assert [(note.seq, note.types) for note in notes] == [
        (9, ["match_ended", "migrated", "told"]),
        (9, ["match_ended", "migrated"]),
    ]
    assert any_redis.xlen(CHANGES) == 0


def test_an_operators_log_that_had_no_head_goes_on(world):
    log = world.service.operators_log
    log.note("token_created", {})
    world.redis.delete(redis_keys.heads(redis_keys.OTHER_LOGS))
    migrate(world.redis)
    log.note("token_revoked", {})
    assert len(list(chained("operators", log.read()))) == world.redis.xlen("eonlog:{operators}:log") == 2


def test_of_processes_that_start_together_one_migrates_and_it_is_recorded(any_redis, pieces):
    pieces.then = lambda: time.sleep(0.02)
    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(lambda _: (migrate(any_redis), stored_version(any_redis))[1], range(4)))
    migrate(any_redis)
    assert (seen, pieces) == ([3] * 4, [0, 1, 2])
    records = [orjson.loads(any_redis.hget(redis_keys.VERSION, f"migration:{number}")) for number in (2, 3)]
    assert all(each["by"].startswith("2.") and abs(each["at"] / 1000 - time.time()) < 60 for each in records)


@pytest.mark.parametrize(("has_matches", "total"), [(True, None), (False, 0)])
def test_a_migration_shows_its_progress_unless_the_store_is_new(any_redis, pieces, has_matches, total):
    shown = []

    def progress(label, steps):
        shown.append((label, steps))
        return nullcontext(lambda: shown.append(len(pieces)))

    any_redis.hset(redis_keys.VERSION, "version", STORE_VERSION - 1)
    if has_matches:
        any_redis.hset(ROWS, "m_old", "{}")
    migrate(any_redis, progress)
    assert shown == [("Migrating the store", total), 1, 2, 3]


def test_a_process_that_falls_silent_loses_the_lock_and_another_finishes_its_work(any_redis, pieces, monkeypatch):
    monkeypatch.setattr(migrations, "_LOCK_MS", 1000)
    has_begun, thaw = threading.Event(), threading.Event()
    pieces.then = lambda: len(pieces) == 1 and (has_begun.set(), thaw.wait(30))
    with ThreadPoolExecutor() as threads:
        frozen = threads.submit(migrate, any_redis)
        assert has_begun.wait(30)
        assert stored_version(any_redis) == 2
        migrate(any_redis)
        thaw.set()
        frozen.result()
    assert (stored_version(any_redis), pieces) == (3, [0, 0, 1, 2])


@pytest.mark.parametrize("older", ["worker", "api"])
def test_nothing_is_migrated_under_an_older_process(any_redis, pieces, older):
    now, stop = RedisClock(any_redis), threading.Event()
    beats = {
        "worker": lambda: Heartbeats(any_redis).beat(["clock"], "host:1", now()),
        "api": Uptime(any_redis, now, now.measure).beat,
    }

    def run_older():
        while not stop.wait(0.05):
            beats[older]()

    beats[older]()
    with ThreadPoolExecutor() as threads, pytest.raises(WrongStoreVersion, match="Stop every host"):
        threads.submit(run_older)
        try:
            migrate(any_redis)
        finally:
            stop.set()
    assert (stored_version(any_redis), pieces) == (1, [])


def test_a_process_that_has_just_stopped_is_no_obstacle(any_redis, monkeypatch):
    monkeypatch.setattr(migrations, "SILENT_AFTER_MS", 300)
    Heartbeats(any_redis).beat(["clock"], "host:1", RedisClock(any_redis)())
    migrate(any_redis)
    assert stored_version(any_redis) == 3


@pytest.mark.slow
def test_every_command_refuses_a_newer_store(real_redis, real_redis_url, tmp_path):
    store = ["--data", tmp_path / "data", "--redis", real_redis_url]
    with Server(tmp_path / "data", "--redis", real_redis_url) as server:
        assert server.run("backup", tmp_path / "backup", "--redis", real_redis_url).returncode == 0
    real_redis.hset(redis_keys.VERSION, "version", STORE_VERSION + 1)
    for command in (["serve", "--port", 0], ["worker"], ["rebuild"], ["restore", tmp_path / "backup"]):
        refused = eonlog(*command, *store)
        assert (refused.returncode, "Upgrade Eonlog on this host" in refused.stderr) == (2, True), refused.stderr
    assert "Upgrade Eonlog on this host" in eonlog("doctor", *store).stdout
