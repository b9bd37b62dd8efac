"""`eonlog audit` against a service in this process. The cheats have both Redis and the key."""

from dataclasses import replace

import fakeredis
import pytest

from eonlog.auditor import matches
from eonlog.auditor.audit import Audit
from eonlog.auditor.state import State
from eonlog.client import Client
from eonlog.events.exports.reading import read_export
from eonlog.events.exports.writing import Ancestor
from eonlog.events.ledger import entries as stored
from eonlog.events.ledger.entries import Entry
from eonlog.events.records import Head, Sealed
from eonlog.events.redis import redis_keys
from eonlog.events.signing.keyring import write_draft
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.signing.signatures import SigningKey
from eonlog.events.store.streams import Append, head_text, seal_of
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.referee import commands, signed_moves
from eonlog.runtime.locks import locked
from tests.support import ledgers
from tests.support.ledgers import GAMES, entered, entries_of, resigned_match, rewrite_ledger
from tests.support.signing import start_signed
from tests.support.world import World


def sign_again(world, match_id, edit, keyring=None):
    """Store the log anew with its last event edited. Gives the new end."""
    *kept, last = world.service.store.read(match_id).records
    event = last.event
    edit(event)
    end = (keyring or world.service.keyring).sign(Sealed.of(event))
    ledgers.delete_log(world, match_id)
    assert on_loop(world.service.store.append(Append(match_id, Head(0, ""), [*kept, end])))
    return end


def test_each_run_verifies_what_is_new(world, auditor):
    assert auditor.run()["size"] == 0
    for game in GAMES:
        entered(world, 1, game)
    resigned_match(world, visibility="private")
    world.staff("operator").ok("POST", f"/v1/matches/{world.start()[0]}/cancel", {"reason": "test"})
    world.start()
    world.run_tasks("ledger")
    assert auditor.run()["verified"] == 6
    rotate_key(world.redis, world.service.keyring, world.service.operators_log)
    entered(world, 1)
    report = auditor.run("--recheck", "2")
    assert (report["ok"], report["verified"], report["rechecked"], report["size"]) == (True, 1, 2, 7)
    assert "No fault. Matches verified: 0 new, 7 again." in auditor.invoke("--all").stdout


@pytest.mark.parametrize("game", GAMES)
def test_a_match_deleted_with_its_leaf_is_caught_by_the_saved_checkpoint(world, auditor, game):
    victim = entered(world, 3, game)[1]
    auditor.run()
    entered(world, 1, game)
    first, gone, *rest = entries_of(world)
    ledgers.delete_log(world, victim)
    ledgers.unlist(world, victim)
    rewrite_ledger(world, [first, *rest])
    assert auditor.faults() == [("consistency", None, None), ("deleted", victim, gone.seq)]
    auditor.state.unlink()
    assert auditor.run()["verified"] == 3, "without the saved checkpoint, the forgery is perfect"


@pytest.mark.parametrize("game", GAMES)
def test_a_match_replaced_with_its_leaf_is_caught_by_the_saved_checkpoint(world, auditor, game):
    victim = entered(world, 2, game)[0]
    auditor.run()
    end = sign_again(world, victim, lambda event: event.update(salt="0" * 32))
    first, second = entries_of(world)
    rewrite_ledger(world, [replace(first, hash=end.hash), second])
    assert auditor.faults() == [("consistency", None, None), ("replaced", victim, end.seq)]
    auditor.state.unlink()
    assert auditor.run()["verified"] == 2, "without the saved checkpoint, the forgery is perfect"


@pytest.mark.parametrize("game", GAMES)
def test_a_match_deleted_under_its_leaf_is_caught(world, auditor, game):
    victim = entered(world, 2, game)[1]
    auditor.run()
    ledgers.delete_log(world, victim)
    ledgers.unlist(world, victim)
    assert auditor.faults("--recheck", "0") == [("deleted", victim, None)]


@pytest.mark.parametrize("game", GAMES)
def test_a_match_replaced_under_its_leaf_is_caught_in_its_turn(world, auditor, game):
    victim = entered(world, 2, game)[1]
    auditor.run()
    end = sign_again(world, victim, lambda event: event.update(salt="0" * 32))
    auditor.run("--recheck", "1")
    assert auditor.faults("--recheck", "1") == [("replaced", victim, end.seq)]


@pytest.mark.parametrize("game", GAMES)
def test_a_doubled_leaf_is_caught(world, auditor, game):
    victim = entered(world, 2, game)[0]
    auditor.run()
    rewrite_ledger(world, [*entries_of(world), entries_of(world)[0]])
    assert auditor.faults() == [("doubled", victim, None)]


@pytest.mark.parametrize("game", GAMES)
def test_a_missing_leaf_is_caught(world, auditor, game):
    entered(world, 1, game)
    victim, _ = resigned_match(world, game)
    assert auditor.faults() == [("missing", victim, None)]


@pytest.mark.parametrize("game", GAMES)
def test_a_changed_score_is_caught_although_the_ledger_vouches_for_it(world, auditor, game):
    victim, _ = resigned_match(world, game)
    end = sign_again(world, victim, lambda event: event["data"]["outcome"]["scores"].__setitem__(0, 999))
    world.run_tasks("ledger")
    [fault] = auditor.run(status=1)["faults"]
    assert (fault["check"], fault["match"], fault["seq"]) == ("match", victim, end.seq)
    assert "`rules`" in fault["detail"]


def test_an_imported_match_has_no_leaf_and_needs_none(world, auditor, tmp_path, monkeypatch):
    elsewhere = World(fakeredis.FakeRedis(), tmp_path / "elsewhere")
    match_id, players = resigned_match(elsewhere)
    export = read_export(players[0].get(f"/v1/matches/{match_id}/export").data)
    assert world.service.importer.import_match(export, export.keys.values())
    world.run_tasks("ledger")
    world.service.followers["ledger"].rebuild()
    assert world.spectator.ok("GET", "/v1/matches")["items"][0]["id"] == match_id
    assert auditor.run()["size"] == 0
    player = world.player()
    fork = player.ok("POST", f"/v1/matches/{match_id}/forks", {"at": 4, "seats": ["open", "bot:random"]})["id"]
    player.ok("POST", f"/v1/matches/{fork}/join")
    player.ok("POST", f"/v1/matches/{fork}/resign")
    world.run_tasks("ledger")
    assert auditor.run()["verified"] == 1, "its ancestor is signed by the other installation"
    end = sign_again(world, fork, lambda _: None, elsewhere.service.keyring)
    genuine = read_export(player.get(f"/v1/matches/{match_id}/export").data)
    forged = replace(
        genuine,
        match=fork,
        records=world.service.store.read(fork).records,
        parents=[Ancestor(match_id, genuine.records[:4])],
    )
    monkeypatch.setattr(Client, "export", lambda *_: forged.to_bytes())
    assert auditor.faults() == [("match", fork, end.seq)], "that installation's key signs nothing here"


def test_an_archived_match_is_entered_by_a_rebuild_and_audited(world, auditor):
    match_id, _ = resigned_match(world)
    world.clock.advance(world.service.settings.archive_after + 1)
    world.redis.delete(*map(redis_keys.feed, redis_keys.ALL_PARTITIONS))
    world.service.followers["archive"].rebuild()
    world.run_tasks("archiving")
    assert world.service.store.read(match_id).archived
    world.service.followers["ledger"].rebuild()
    assert auditor.run()["verified"] == 1


def test_a_leaf_for_a_match_that_never_was_is_caught(world, auditor):
    rewrite_ledger(world, [Entry("m_none", 9, "0" * 64, {})])
    assert auditor.faults() == [("deleted", "m_none", None)]


def test_a_ledger_that_lags_is_no_fault(world, auditor):
    resigned_match(world)
    state, pauses = State("eonlog-audit/1"), []

    def sleep(seconds):
        pauses.append(seconds)
        resigned_match(world)
        if len(pauses) == 3:
            world.run_tasks("ledger")
            resigned_match(world)

    assert Audit(auditor.client(token=auditor.token), world.service.games, state, 30, sleep=sleep).check_ledger()
    assert (state.faults, len(pauses), len(state.leaves)) == ([], 3, 4)


def test_a_fault_outlives_its_cause_until_it_is_acknowledged(world, auditor):
    victim, _ = resigned_match(world)
    assert auditor.faults("--acknowledge") == [("missing", victim, None)], "only reported faults can be acknowledged"
    world.run_tasks("ledger")
    assert "FAULT missing" in auditor.invoke().stdout
    auditor.cut_at = "/"
    assert auditor.faults() == [("missing", victim, None)]
    auditor.cut_at = None
    auditor.run("--acknowledge")
    auditor.run()
    other, _ = resigned_match(world)
    assert auditor.faults() == [("missing", other, None)]


@pytest.mark.parametrize("edit", [lambda row: row.replace(b'"seq":', b'"seq":1'), lambda _: b"junk"])
def test_entries_that_do_not_give_the_root_fail_every_run(world, auditor, edit):
    entered(world, 2)
    world.redis.hset(stored.ENTRIES, 1, edit(stored.ENTRY_FORM.json_in(world.redis.hget(stored.ENTRIES, 1))))
    assert auditor.faults() == auditor.faults("--acknowledge") == [("checkpoint", None, None)]


def test_a_key_without_endorsement_is_never_trusted(world, auditor):
    entered(world, 1)
    auditor.run()
    keyring, rogue = world.service.keyring, SigningKey(bytes(32))
    endorsement = {"key": keyring.signing_key.id, "sig": rogue.sign(b"itself")}
    entry = {"id": rogue.id, "public_key": rogue.public_key, "endorsement": endorsement}
    with write_draft(keyring.path, rogue, [*keyring.entries, entry]) as draft:
        draft.replace(keyring.path)
    assert auditor.faults() == [("keys", None, None)]
    entered(world, 1)
    assert auditor.faults("--acknowledge") == [("checkpoint", None, None)]


def test_a_pinned_key_is_held_from_the_first_run(world, auditor):
    assert {check for check, _, _ in auditor.faults("--key", SigningKey(bytes(32)).public_key)} == {
        "keys",
        "checkpoint",
    }
    auditor.state.unlink()
    assert auditor.run("--key", world.service.keyring.signing_key.public_key)["notices"] == []
    assert auditor.invoke("--key", SigningKey(bytes(32)).public_key).exit_code == 2
    assert auditor.invoke("--key", "junk").exit_code == 2


@pytest.mark.parametrize("events_after", [0, 1, 2])
def test_an_operators_log_that_was_cut_and_signed_again_is_caught(world, auditor, events_after):
    log = world.service.operators_log
    log.note("secrets_read", {"match": "m_a"})
    auditor.run()
    first_id, first = world.redis.xrange(redis_keys.log(redis_keys.OPERATORS_LOG))[0]
    world.redis.delete(redis_keys.log(redis_keys.OPERATORS_LOG))
    world.redis.xadd(redis_keys.log(redis_keys.OPERATORS_LOG), first, id=first_id)
    world.redis.hset(redis_keys.heads(redis_keys.OTHER_LOGS), redis_keys.OPERATORS_LOG, head_text(log.last().head))
    for _ in range(events_after):
        log.note("secrets_read", {"match": "m_b"})
    assert auditor.faults() == auditor.faults() == [("operators_log", None, 2)]


def test_an_old_event_edited_in_the_operators_log_is_caught(world, auditor):
    world.staff("operator")
    auditor.run()
    entries = world.redis.xrange(redis_keys.log(redis_keys.OPERATORS_LOG))
    world.redis.delete(redis_keys.log(redis_keys.OPERATORS_LOG))
    for at, entry in entries:
        edited = entry | {b"event": entry[b"event"].replace(b"auditor", b"nobody")}
        world.redis.xadd(redis_keys.log(redis_keys.OPERATORS_LOG), edited, id=at)
    assert auditor.faults() == [("operators_log", None, 1)]
    auditor.run("--acknowledge")
    unsigned = replace(world.service.operators_log.last(), seq=3)
    world.redis.xadd(
        redis_keys.log(redis_keys.OPERATORS_LOG), {"event": unsigned.body, "seal": seal_of(unsigned)}, id="3-0"
    )
    assert auditor.faults() == [("operators_log", None, 3)]


def test_a_restore_fails_the_audit_until_its_origin_is_accepted(world, auditor):
    entered(world, 1)
    backup = ledgers.snapshot(world.redis)
    [lost] = entered(world, 1)
    world.staff("operator")
    auditor.run()
    ledgers.roll_back(world.redis, backup)
    origin = world.service.notary.start_new_origin()
    for arguments in ([], ["--acknowledge"], ["--accept-origin", "another"]):
        assert auditor.faults(*arguments) == [("origin", None, None)]
    assert f"--accept-origin {origin}" in auditor.invoke().stdout
    report = auditor.run("--accept-origin", origin)
    assert (report["origin"], report["size"]) == (origin, 1)
    assert any(lost in notice for notice in report["notices"])
    auditor.run()


def test_a_run_that_loses_the_service_exits_2_and_skips_no_match(world, auditor):
    auditor.cut_at = "/"
    assert auditor.run(status=2)["incomplete"]
    assert not auditor.state.exists()
    auditor.cut_at = entered(world, 3)[1]
    assert auditor.run(status=2)["verified"] == 1
    auditor.cut_at = None
    assert auditor.run()["verified"] == 2


def test_a_game_that_the_auditor_lacks_is_no_fault_and_stays_due(world, auditor, monkeypatch):
    entered(world, 1)
    with monkeypatch.context() as patch:
        patch.setattr(matches, "installed_games", lambda: Games([]))
        assert "install the game" in auditor.run(status=2)["incomplete"][0]
    assert auditor.run()["verified"] == 1


@pytest.mark.parametrize("term", ["rules", "referee"])
def test_a_match_that_is_newer_than_the_auditor_is_no_fault_and_stays_due(world, auditor, monkeypatch, term):
    entered(world, 1, "epoch")
    with monkeypatch.context() as patch:
        if term == "rules":
            patch.setattr(matches, "installed_games", lambda: Games([replace(world.service.games["epoch"], rules=1)]))
        else:
            patch.setattr(matches, "REFEREE", 1)
        report = auditor.run(status=2)
    assert report["faults"] == []
    assert "cannot check" in report["incomplete"][0]
    assert f"version {2 if term == 'rules' else 3} of the {term}" in report["incomplete"][0]
    assert auditor.run()["verified"] == 1


def test_a_move_invented_in_a_signed_only_seat_is_a_fault(world, auditor):
    match_id, (signer, _) = start_signed(world)
    resigned_at = signer.send(match_id, "resign").json["receipt"]["seq"]
    world.run_tasks("ledger")
    assert auditor.run()["verified"] == 1
    match_id, _ = start_signed(world)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(signed_moves, "admit", lambda *_: None)
        on_loop(world.service.writer.run(match_id, lambda draft, _: commands.resign(draft, 0)))
    world.run_tasks("ledger")
    assert auditor.faults() == [("match", match_id, resigned_at)]


def test_a_players_token_is_refused(world, auditor):
    auditor.token = world.player().token
    assert "auditor" in auditor.run(status=2)["incomplete"][0]


@pytest.mark.parametrize("content", [b"", b"{}", b"\xff", b'{"format": "eonlog-audit/1", "checkpoint": "junk"}'])
def test_a_file_that_is_no_state_is_left_as_it_is(auditor, content):
    auditor.state.write_bytes(content)
    result = auditor.invoke()
    assert (result.exit_code, "is not an audit's state" in result.stderr) == (2, True)
    assert auditor.state.read_bytes() == content


def test_two_runs_do_not_share_a_state(auditor):
    with locked(auditor.state.with_name(".audit.json.lock")):
        assert "Another audit" in auditor.invoke().stderr
