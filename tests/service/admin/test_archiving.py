import gzip
import os
import signal
from itertools import count

import orjson
import pytest

from eonlog.events.records import NO_EVENTS, Sealed
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.events.store import places
from eonlog.events.store.archive import Archive, ArchiveUnavailable
from eonlog.events.store.streams import Append
from eonlog.loop import on_loop
from eonlog.projections import match_index
from eonlog.service.admin.archive_queue import FINISHED
from eonlog.service.admin.archiving import NEWEST_FILE, Tally
from tests.support.processes import eonlog
from tests.support.world import World

WEEK = 7 * 24 * 3600


def finished_match(world):
    match_id, players = world.start()
    world.play(match_id, players, moves=4)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    return match_id, players


def grow_old(world):
    world.run_tasks()
    world.clock.advance(WEEK)


def is_archived(world, match_id):
    return world.service.store.read(match_id).archived


def files(world):
    return list(world.folder.glob("archive/*/*.jsonl.gz"))


def move(world):
    tally = Tally()
    while world.service.archivist.move_some(tally):
        pass
    return tally


def test_only_a_finished_match_of_the_set_age_leaves_redis(real_world):
    world = real_world
    (finished, _), (running, _) = finished_match(world), world.start(clock=None)
    world.run_tasks()
    world.clock.advance(WEEK - 1)
    assert not world.service.archivist.count_old_enough()

    world.clock.advance(1)
    world.run_tasks("archive", "archiving")

    assert (is_archived(world, finished), is_archived(world, running)) == (True, False)
    assert not world.redis.exists(redis_keys.log(finished), FINISHED)
    assert not world.service.archivist.count_old_enough()


def test_a_rebuild_reads_each_archived_match_once_and_names_a_damaged_one_that_is_cached(real_world, monkeypatch):
    world = real_world
    (sound, _), (harmed, _) = finished_match(world), finished_match(world)
    grow_old(world)
    move(world)
    world.spectator.match(harmed)
    next(each for each in files(world) if harmed in each.name).write_bytes(b"junk")
    read, file_of = [], Archive.file_of
    monkeypatch.setattr(Archive, "file_of", lambda self, match, head: read.append(match) or file_of(self, match, head))

    unreadable = world.service.rebuilder.rebuild().unreadable

    assert read.count(sound) == 1
    assert list(unreadable) == [harmed]
    assert "its file in the archive" in unreadable[harmed]


def test_an_archived_match_reads_retries_forks_and_rebuilds_as_before(real_world):
    world = real_world
    match_id, players = world.start()
    player, prompt = next((each, prompt) for each in players if (prompt := each.match(match_id)["prompt"]))
    receipt = player.act(match_id, prompt).json["receipt"]
    player.ok("POST", f"/v1/matches/{match_id}/resign")
    path = f"/v1/matches/{match_id}"
    paths = [path, f"{path}?at=4&as=all", f"{path}/events", f"{path}/audit", "/v1/matches"]
    before, export = [player.ok("GET", each) for each in paths], player.get(f"{path}/export").data
    grow_old(world)
    world.run_tasks("archive", "archiving")
    assert gzip.decompress(files(world)[0].read_bytes()) == export

    other = world.another_process()
    world.redis.delete(*match_index.MatchIndex.keys)
    assert other.service.rebuilder.rebuild().unreadable == {}

    player = player.through(other)
    assert [player.ok("GET", each) for each in paths] == before
    assert player.get(f"{path}/export").data == export
    assert player.get(f"{path}/stream").text.count("event: event") == before[0]["seq"]
    assert player.act(match_id, prompt).json["receipt"] == receipt
    assert player.post(f"/v1/matches/{match_id}/forks", {"at": 4, "seats": ["open", "open"]}).status_code == 201
    first = other.service.matches.load(match_id).records[0]
    assert not on_loop(other.service.store.append(Append(match_id, NO_EVENTS, [first])))


def test_a_match_stays_until_every_follower_has_passed_its_end(real_world):
    world = real_world
    match_id, _ = finished_match(world)
    world.clock.advance(WEEK)
    others = [each.name for each in world.service.feed_followers if each.name != "archive"]
    assert {"lobby", "ledger"} <= set(others)

    for name in others:
        world.run_tasks("archive", "archiving")
        assert not is_archived(world, match_id)
        world.run_tasks(name)
    world.run_tasks("archive", "archiving")

    assert is_archived(world, match_id)


def test_rebuild_finds_what_is_still_to_archive(real_world):
    match_id, _ = finished_match(real_world)
    grow_old(real_world)
    real_world.redis.delete(FINISHED)

    real_world.service.followers["archive"].rebuild()

    assert move(real_world).archived == 1
    assert is_archived(real_world, match_id)


def test_nothing_is_deleted_when_the_archive_gives_back_other_bytes(real_world, monkeypatch):
    match_id, _ = finished_match(real_world)
    grow_old(real_world)
    put = places._Folder.put
    monkeypatch.setattr(places._Folder, "put", lambda self, name, data, is_new: put(self, name, data[:-9], is_new))

    with pytest.raises(ArchiveUnavailable, match="as it was written"):
        move(real_world)

    assert not is_archived(real_world, match_id)


def test_a_log_that_does_not_verify_stays_and_holds_up_no_other(real_world):
    world = real_world
    (bad, _), (good, _) = finished_match(world), finished_match(world)
    grow_old(world)
    *sound, end = world.service.store.read(bad).records
    event = end.event
    event["data"]["seed"] = "00" * 32
    world.redis.delete(redis_keys.log(bad))
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(bad)), bad)
    assert on_loop(
        world.service.store.append(Append(bad, NO_EVENTS, [*sound, world.service.keyring.sign(Sealed.of(event))]))
    )

    world.run_tasks(*world.service.followers)

    tally = move(world)

    assert "fails the check `seed`" in tally.failed[bad]
    assert (is_archived(world, bad), is_archived(world, good)) == (False, True)
    assert not world.service.archivist.count_old_enough()


def test_a_worker_with_another_archive_moves_nothing(real_world, tmp_path):
    finished_match(real_world)
    grow_old(real_world)
    move(real_world)
    match_id, _ = finished_match(real_world)
    grow_old(real_world)
    stray = World(real_world.redis, tmp_path, real_world.clock, settings={"archive": str(tmp_path / "elsewhere")})

    with pytest.raises(ArchiveUnavailable, match="the same --archive"):
        move(stray)

    assert not is_archived(real_world, match_id)


def test_a_restored_store_is_not_split_over_two_archives(real_world, tmp_path):
    finished_match(real_world)
    grow_old(real_world)
    move(real_world)
    real_world.redis.delete(NEWEST_FILE)
    finished_match(real_world)
    grow_old(real_world)
    stray = World(real_world.redis, tmp_path, real_world.clock, settings={"archive": str(tmp_path / "elsewhere")})

    with pytest.raises(ArchiveUnavailable, match="archived before"):
        move(stray)
    assert move(real_world).archived == 1


@pytest.mark.parametrize("harm", ["lost", "cut", "swapped"])
def test_a_harmed_file_is_never_shown(real_world, harm):
    match_id, _ = finished_match(real_world)
    finished_match(real_world)
    grow_old(real_world)
    move(real_world)
    other, file = sorted(files(real_world), key=lambda path: match_id in path.name)
    file.write_bytes(other.read_bytes() if harm == "swapped" else file.read_bytes()[:-40])
    if harm == "lost":
        file.unlink()

    assert real_world.another_process().spectator.get(f"/v1/matches/{match_id}").json["code"] == "corrupt_log"


def test_archiving_makes_room_in_a_full_redis(real_world):
    match_id, _ = finished_match(real_world)
    grow_old(real_world)
    real_world.redis.config_set("maxmemory", 1)
    try:
        assert move(real_world).archived == 1
    finally:
        real_world.redis.config_set("maxmemory", 0)
    assert is_archived(real_world, match_id)


def test_any_fsspec_url_serves_and_an_unknown_one_is_named():
    kept = Archive("memory://eonlog-test/archive")
    kept.put("ab/file", b"data")

    assert (kept.get("ab/file"), kept.get("ab/none")) == (b"data", None)
    with pytest.raises(ArchiveUnavailable, match="nonsense"):
        Archive("nonsense://bucket").check()


def archive_until_killed(world, url, step):
    """In a child that gets SIGKILL before its n-th call to Redis or to the disk. True if it got that far."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    try:
        child, steps = World(connect(url), world.folder, world.clock), count()

        def mortal(act):
            def act_or_die(*args, **kwargs):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return act(*args, **kwargs)

            return act_or_die

        child.redis.execute_command = mortal(child.redis.execute_command)
        os.fsync, os.replace, os.fdopen = map(mortal, (os.fsync, os.replace, os.fdopen))
        move(child)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.slow
def test_a_kill_at_each_step_loses_nothing(real_world, real_redis_url):
    world, states = real_world, set()
    for step in count():
        match_id, players = finished_match(world)
        export = players[0].get(f"/v1/matches/{match_id}/export").data
        grow_old(world)

        was_killed = archive_until_killed(world, real_redis_url, step)

        states.add((any(match_id in file.name for file in files(world)), is_archived(world, match_id)))
        for _ in ("as it was left", "after the next worker"):
            world.service.matches.forget(match_id)
            assert players[0].get(f"/v1/matches/{match_id}/export").data == export
            move(world)
        assert is_archived(world, match_id) and not world.redis.exists(FINISHED)
        if not was_killed and step:
            break
    assert states == {(False, False), (True, False), (True, True)}


def test_the_command_archives_with_no_worker(real_world, real_redis_url):
    real_world.clock.now = 1_700_000_000_000
    match_id, _ = finished_match(real_world)

    ran = eonlog("archive", "--json", "--data", real_world.folder, "--redis", real_redis_url)

    assert orjson.loads(ran.stdout) == {"archived": 1, "waiting": 0, "failed": {}}, ran.stderr
    assert is_archived(real_world, match_id)
