"""Damage in the store is named and copied. Damage in a backup is found before anything is restored."""

import gzip
import re
import shutil
from datetime import datetime

import pytest

from eonlog.events.redis import redis_keys
from eonlog.events.redis.redis_keys import TABLES
from eonlog.service.admin.backups import files
from eonlog.service.admin.backups.pruning import prune
from eonlog.service.admin.backups.rows import BadBackup
from eonlog.workers.backups import BackupKeeper
from tests.support.backups import back_up, backup_of, stored


def test_any_file_that_is_lost_cut_or_changed_is_refused(source, monkeypatch):
    monkeypatch.setattr(files, "_MOST_BYTES_WITH_HEADER", 2000)
    for text in ("One", "Two", "Three"):
        source.say(text)
        source.back_up()
    found = sorted(path for path in source.folder.rglob("*.gz"))
    assert {each.relative_to(source.folder).parts[0] for each in found} == {"archive", "cuts", "parts"}
    for file in found:
        whole = file.read_bytes()
        middle, text = len(whole) // 2, gzip.decompress(whole)
        harms = [b"", whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]]
        harms += gzip.compress(text.replace(b"1", b"2", 1)), gzip.compress(text[:-3] + b"9]\n")
        for harmed in harms:
            file.write_bytes(harmed)
            with pytest.raises(BadBackup, match=file.name):
                source.choose()
        file.unlink()
        if "-000000000003" not in file.name:  # Nothing can tell that the newest cut was ever made.
            with pytest.raises(BadBackup, match="is missing"):
                source.choose()
        file.write_bytes(whole)
    assert source.choose().cut.number == 3


def test_what_came_before_a_damaged_cut_can_be_restored_as_the_refusal_says(source):
    source.back_up()
    expected = stored(source.world)["talk"]
    for text in ("Two", "Three"):
        source.say(text)
        source.back_up()
    sorted(source.folder.glob("cuts/*"))[1].write_bytes(b"")

    with pytest.raises(BadBackup) as refusal:
        source.choose()

    until = datetime.fromisoformat(re.search(r"--until (\S+)\.$", str(refusal.value))[1])
    assert stored(source.restore(until=round(until.timestamp() * 1000))[0])["talk"] == expected


def test_a_match_that_cannot_be_read_is_named_until_it_can(source):
    archive = source.world.folder / "archive"
    archive.rename(away := archive.with_name("away"))

    for made in (source.back_up(), source.back_up()):
        assert "missing from the archive" in made.left_out[source.archived]
        assert made.matches == 2

    away.rename(archive)
    assert source.back_up().left_out == {}
    assert source.restore()[1].archived == 1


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

    made = source.back_up()

    assert (list(made.left_out), made.archived, made.damaged) == ([source.archived], 0, {})


def test_whatever_else_is_damaged_is_named_and_copied(source, tmp_path):
    world = source.world
    assert source.back_up().damaged == {}
    world.redis.xdel(redis_keys.log(source.running), "2-0")
    world.redis.xdel(redis_keys.log("operators"), "1-0")
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(source.finished)), source.finished)
    world.redis.hset("eonlog:{ledger}:nodes", "1:0", "AAAA")
    world.redis.hset(TABLES["packs"], "abc", "{}")
    world.redis.hset(TABLES["accounts"], "p_cut", "{")

    for _ in ("at first", "and again"):
        made = back_up(world, tmp_path / "second")
        assert set(made.damaged) == {source.running, "operators", source.finished, "ledger", "pack abc", "p_cut"}
        assert (made.left_out, made.matches) == ({}, 2)


@pytest.mark.parametrize("lost", [1, 2, 3])
def test_new_events_are_checked_and_the_sound_ones_before_them_are_kept(source, lost):
    first, world = source.back_up(), source.world
    before = world.events(source.running)
    while len(world.events(source.running)) < len(before) + 3:
        world.play(source.running, source.players, moves=1)
    seqs = [each["seq"] for each in world.events(source.running)[len(before) :]]
    world.redis.xdel(redis_keys.log(source.running), f"{[seqs[0], seqs[1], seqs[-1]][lost - 1]}-0")

    assert list(source.back_up().damaged) == list(source.back_up().damaged) == [source.running]
    assert source.restore(until=first.at)[0].events(source.running) == before


def test_damage_to_what_is_already_copied_does_not_reach_the_backup(source):
    source.back_up()
    expected = stored(source.world)["matches"]
    source.world.redis.xdel(redis_keys.log(source.running), "2-0")
    shutil.rmtree(source.world.folder / "archive")
    source.say("Later")
    source.back_up()
    assert stored(source.restore()[0])["matches"] == expected


@pytest.mark.parametrize("harm", ["the first cut", "a middle cut", "the newest cut", "an archived file"])
def test_a_damaged_backup_is_mended_by_a_whole_cut(source, harm):
    for text in ("One", "Two", "Three"):
        source.say(text)
        source.back_up(days=1)
    first, middle, newest = sorted(source.folder.glob("cuts/*"))
    {"the first cut": first, "a middle cut": middle}.get(harm, source.folder / "none").unlink(missing_ok=True)
    if spoilt := {"the newest cut": newest, "an archived file": next(source.folder.glob("archive/*/*"))}.get(harm):
        spoilt.write_bytes(b"x")
    with pytest.raises(BadBackup, match="`eonlog backup --whole` mends it"):
        source.choose()

    assert source.back_up(whole=harm == "an archived file").whole

    source.say("Four")
    assert not source.back_up().whole
    heir, _ = source.restore()
    assert stored(heir)["talk"] == stored(source.world)["talk"]
    assert back_up(heir, source.folder).number == 6
    source.world.clock.advance(2 * 24 * 3600)
    prune(backup_of(source.world, source.folder), source.world.clock())
    assert source.choose().cut.number == 6


def test_a_worker_makes_a_whole_cut_when_pruning_meets_damage(source):
    keeper = BackupKeeper(source.world.service, str(source.folder))
    for text in ("One", "Two", "Three"):
        source.say(text)
        keeper.cut()
    sorted(source.folder.glob("cuts/*"))[1].write_bytes(b"x")
    source.world.clock.advance(15 * 24 * 3600)

    keeper.prune()
    keeper.cut()

    assert source.choose().cut.start == 4
