"""Each cut holds what is new, and restores to a state that the store really had."""

import json
import random
import shutil
from base64 import b64encode

import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.events.ledger.entries import Ledger
from eonlog.events.redis import redis_keys
from eonlog.events.store.bookmarks import Bookmarks
from eonlog.service.admin.backups import files, logs, making
from eonlog.service.admin.backups.rows import BadBackup
from tests.support.backups import all_text, back_up, backup_of, empty_beside, restored_copy, stored
from tests.support.cups import Cup


def rows_of_newest(source):
    backup = backup_of(source.world, source.folder)
    return [*backup.rows([*backup.cuts(backup.listing())][-1])]


def test_a_final_backup_comes_back_as_it_was(source, real_redis):
    source.back_up(final=True)
    target, restored = source.restore(real_redis)

    assert (restored.matches, restored.archived, restored.unfinished, restored.new_origin) == (3, 1, 1, None)
    paths = [f"/v1/matches/{each}/export" for each in (source.archived, source.finished)]
    paths += f"/v1/matches/{source.running}", "/v1/matches", "/v1/games/age-of-eon", "/v1/ledger/checkpoint"
    for user, path in (*((source.auditor, each) for each in paths), (source.players[1], f"{paths[2]}/messages")):
        before, after = user.get(path), user.through(target).get(path)
        assert (after.status_code, after.json or after.data) == (200, before.json or before.data), path
    logs = [[record.hash for record in each.service.operators_log.read()] for each in (source.world, target)]
    assert logs[0] == logs[1][:-1] != []
    assert target.service.schedule.next_due("clock") == source.world.service.schedule.next_due("clock")
    assert b64encode(target.service.keyring.signing_key.secret).decode() not in all_text(source.folder)
    assert 0 < real_redis.ttl(f"eonlog:{{talk}}:messages:{source.running}") <= 30 * 86400


def test_an_update_holds_only_what_is_new_and_an_idle_one_adds_nothing(source):
    first, before = source.back_up(), len(source.world.events(source.running))
    assert source.back_up().id == first.id
    source.world.play(source.running, source.players, moves=3)
    source.say("Well played")

    assert source.back_up().number == 2

    rows = {row.kind: row for row in rows_of_newest(source)}
    assert (rows.keys(), len(rows_of_newest(source))) == ({"log", "talk"}, 2)
    assert [each[0] for each in rows["log"].value["records"]] == [
        each["seq"] for each in source.world.events(source.running)[before:]
    ]
    assert [json.loads(each)["text"] for each in rows["talk"].value["messages"]] == ["Well played"]


@pytest.mark.parametrize("seed", range(3))
def test_every_cut_restores_to_the_store_as_it_then_was(source, seed, monkeypatch):
    """Whatever is stored by a write that leaves no note would be missing here."""
    monkeypatch.setattr(files, "_MOST_BYTES_WITH_HEADER", 2000)
    monkeypatch.setattr(logs, "_EVENTS_A_READ", 3)
    world, operator = source.world, source.world.staff("operator")
    ada, bo = source.players
    pack = world.service.games["age-of-eon"].standard_pack.document
    acts = [
        lambda: world.play(source.running, source.players, moves=4),
        lambda: source.say("Hello", 1),
        lambda: source.finish(*world.start(title="Another title")),
        lambda: (world.clock.advance(8 * 24 * 3600), world.run_tasks("archive", "archiving")),
        lambda: ada.ok("POST", "/v1/reports", {"player": bo.id, "text": "Rude"}),
        lambda: operator.ok("POST", f"/v1/matches/{source.finished}/void", {"reason": "Collusion"}),
        lambda: operator.ok("PATCH", f"/v1/players/{bo.id}", {"name": "Renamed", "reason": "Rude"}),
        lambda: operator.ok("POST", "/v1/invitations"),
        lambda: world.service.packs.store.add(pack | {"name": "another"}),
        lambda: ada.ok("POST", f"/v1/matches/{source.archived}/forks", {"at": 4, "seats": ["open", "open"]}),
        lambda: Cup(world, 2, game="age-of-eon").shown(),
    ]
    random.Random(seed).shuffle(acts)
    moments = [(source.back_up().at, stored(world))]
    for act in acts:
        act()
        moments.append((source.back_up().at, stored(world)))

    for at, expected in moments[seed::3]:
        target = empty_beside(world, source.folder.with_name(f"at-{at}"))
        monkeypatch.setattr(type(target.service.reapplier), "apply", lambda *_, **__: None)
        monkeypatch.setattr(target.service.notary, "start_new_origin", lambda: "")
        monkeypatch.setattr(target.service.ledger, "mark_unrated", lambda _: None)
        target.service.backup_restorer.restore(source.choose(at + 999), rebuild=lambda: None, may_keep_origin=False)
        assert stored(target) == expected
    newest = source.back_up()
    assert (newest.damaged, newest.left_out, newest.matches) == ({}, {}, world.service.store.count())
    assert newest.archived == len([*world.folder.glob("archive/*/*")]) > 1


def test_what_changes_during_the_full_copy_is_in_its_cut(source):
    acts = [lambda: source.finish(*source.world.start()), lambda: source.say("Meanwhile")]
    acts += [lambda: source.world.play(source.running, source.players, moves=2)]
    source.back_up(advance=lambda: acts and acts.pop()())

    target, _ = source.restore()

    for kind in ("matches", "talk", "ledger-entries", "ledger-nodes"):
        assert stored(target)[kind] == stored(source.world)[kind]


@pytest.mark.parametrize("before_read", range(6))
def test_a_withdrawal_at_any_point_of_a_backup_leaves_a_tournament_that_verifies(
    world, tmp_path, monkeypatch, before_read
):
    cup, folder = Cup(world, 4, game="age-of-eon"), tmp_path / "backup"
    (leaver, stayer), table = cup.tables()[0]["players"], cup.tables()[0]
    cup.sit(table, [stayer])
    back_up(world, folder)
    world.staff("auditor")  # So that the next cut takes two rounds.
    read, reads = Bookmarks.entries, []

    def read_while_one_withdraws(self, *arguments):
        reads.append(None)
        if len(reads) == before_read + 1:
            cup.players[leaver].ok("POST", f"{cup.path}/withdraw")
            cup.shown()
        return read(self, *arguments)

    monkeypatch.setattr(Bookmarks, "entries", read_while_one_withdraws)
    back_up(world, folder)

    assert len(reads) > before_read
    cup.world = restored_copy(world, folder)
    cup.players = {name: user.through(cup.world) for name, user in cup.players.items()}
    assert cup.finish()["status"] == "finished"
    keyring = str(world.service.keyring.path)
    ran = CliRunner().invoke(main, ["verify", str(cup.save(tmp_path / "cup")), "--keyring", keyring])
    assert ran.exit_code == 0, ran.output


def test_a_fork_is_never_cut_before_the_end_of_its_parent(source, monkeypatch):
    source.back_up()
    read, forks = Bookmarks.entries, []

    def read_one_partition_before_the_fork(self, spans, most):
        if forks or len(spans) != len(redis_keys.PARTITIONS):
            return read(self, spans, most)
        early = read(self, spans, most)
        source.finish(source.running, source.players)
        request = {"at": len(source.world.events(source.running)) - 2, "seats": ["open", "open"]}
        parent = redis_keys.partition_of(source.running)
        while not forks or redis_keys.partition_of(forks[-1]) == parent:
            forks.append(source.players[0].ok("POST", f"/v1/matches/{source.running}/forks", request)["id"])
        return [early[each] if each == parent else page for each, page in enumerate(read(self, spans, most))]

    source.world.play(source.running, source.players, moves=2)
    monkeypatch.setattr(Bookmarks, "entries", read_one_partition_before_the_fork)
    source.back_up()

    target, _ = source.restore()
    assert target.service.matches.load(source.running).match.finished
    assert target.service.matches.load(forks[-1])


def test_of_twins_one_adds_the_cut_and_the_other_goes_on_from_it(source):
    source.back_up()
    source.world.play(source.running, source.players, moves=1)
    twin = [lambda: (source.say("One"), source.back_up(), source.say("Two"))]

    made = source.back_up(advance=lambda: twin and twin.pop()())

    assert (made.number, made.whole) == (3, False)
    assert stored(source.restore()[0])["talk"] == stored(source.world)["talk"]


@pytest.mark.parametrize("loss", ["the feed's notes", "the records' notes", "the ledger's end"])
def test_a_store_that_cannot_say_what_is_new_is_copied_whole_but_for_the_archive(source, loss):
    first, redis = source.back_up(), source.world.redis
    source.say("Later")
    if loss == "the ledger's end":
        redis.hset("eonlog:{ledger}:head", "tree", f"{Ledger(redis).tree().origin} 1")
    else:
        redis.xtrim(redis_keys.feed(3) if loss == "the feed's notes" else "eonlog:{talk}:changes", 0, False)
    shutil.rmtree(source.world.folder / "archive")

    made = source.back_up()

    assert (made.whole, made.number, made.archived, made.left_out) == (True, 2, 1, {})
    assert stored(source.restore(rebuild=lambda: None)[0])["talk"] == stored(source.world)["talk"]
    assert len(stored(source.restore(name="earlier", until=first.at)[0])["talk"][source.running]) == 1


def test_a_forged_note_costs_the_backup_nothing(source):
    source.back_up()
    for match_id in (source.running, source.archived, "m_none"):
        for span in ("0 1", "2 99999", "5 2"):
            note = {"note": f"{match_id} {span} abcdefgh player_joined"}
            source.world.redis.xadd(redis_keys.feed(redis_keys.partition_of(match_id)), note)
        made = source.back_up()

    assert (made.damaged, made.left_out) == ({}, {})
    assert stored(source.restore()[0])["matches"] == stored(source.world)["matches"]


def test_an_archive_that_is_away_holds_up_no_move(source):
    source.back_up()
    source.world.clock.advance(8 * 24 * 3600)
    source.world.run_tasks("archive", "archiving")
    archive = source.world.folder / "archive"
    archive.rename(away := archive.with_name("away"))
    archive.write_text("no folder")
    source.world.play(source.running, source.players, moves=2)

    assert list(source.back_up().left_out) == [source.finished]
    assert source.restore()[0].events(source.running) == source.world.events(source.running)

    archive.unlink()
    away.rename(archive)
    made = source.back_up()
    assert (made.left_out, made.archived) == ({}, 2)


def test_only_the_same_store_or_one_restored_from_it_can_go_on_with_a_backup(source, tmp_path):
    source.back_up()
    with pytest.raises(BadBackup, match="the backup of another store"):
        back_up(empty_beside(source.world, tmp_path / "empty"), source.folder)
    rehearsal, _ = source.restore(name="rehearsal")
    source.say("The service has run on")
    source.back_up()
    with pytest.raises(BadBackup, match="the backup of another store"):
        back_up(rehearsal, source.folder)

    heir, _ = source.restore()
    assert back_up(heir, source.folder).whole
    assert making.store_id(heir.redis) != making.store_id(source.world.redis)
    with pytest.raises(BadBackup, match="the backup of another store"):
        source.back_up()


def test_a_full_redis_can_be_backed_up(source, real_redis):
    source.back_up()
    target, _ = source.restore(real_redis)
    real_redis.config_set("maxmemory", 1)
    try:
        assert back_up(target, source.folder.with_name("second")).matches == 3
    finally:
        real_redis.config_set("maxmemory", 0)
