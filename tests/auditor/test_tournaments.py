"""A tournament's evidence: its leaves, its folder, and what `audit` and `verify` catch of someone with the key."""

import gzip
import json
from dataclasses import replace

import pytest

from eonlog.cli import saving_evidence
from eonlog.events.exports.reading import read_export
from eonlog.events.ledger.checkpoints import leaf_of
from eonlog.events.ledger.entries import Entry
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.events.records import NO_EVENTS, Sealed, new_event
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.store.streams import Append
from eonlog.loop import on_loop
from eonlog.projections.tournaments import standings
from eonlog.service.admin.backups.ledger import LedgerCopier
from tests.support import ledgers
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.forgery import events_of, resigned
from tests.support.ledgers import entries_of, rewrite_ledger
from tests.support.signing import Signer
from tests.support.witnesses import Panel


@pytest.fixture
def auditor(auditor, monkeypatch):
    monkeypatch.setattr(saving_evidence, "_LEDGER_SECONDS", 0)
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)
    return auditor


@pytest.fixture
def cup(world):
    cup = Cup(world, 2, game="age-of-eon")
    cup.finish()
    world.run_tasks("ledger")
    return cup


def records_of(cup):
    return cup.world.service.store.read(cup.id).records


def store_again(cup, records):
    ledgers.delete_log(cup.world, cup.id)
    assert on_loop(cup.world.service.store.append(Append(cup.id, NO_EVENTS, records, labels=["tournament_ended"])))


def disqualify(cup):
    """An operator does, to the winner. Gives the ruling's record."""
    body = {"reason": "An engine <b>helped</b>", "disqualify": True}
    cup.world.staff("operator").ok("POST", f"{cup.path}/players/{cup.creator.id}/remove", body)
    return records_of(cup)[-1]


def forge_ruling(cup, player):
    service, head = cup.world.service, records_of(cup)[-1].head
    data = {"player": player, "by": "o_1", "reason": "Forged", "disqualified": True}
    record = service.keyring.sign(Sealed.of(new_event(cup.id, head, service.now(), "00", "player_removed", data)))
    assert on_loop(service.store.append(Append(cup.id, head, [record], labels=["player_removed"])))
    return record


def export(cup, folder):
    return run("tournament", "export", cup.id, folder)


def verified(world, folder, *arguments, status=0):
    key = world.service.keyring.entries[0]["public_key"]
    lines = run("verify", folder, "--key", key, "--json", *arguments, status=status).stdout.splitlines()
    return json.loads(lines[-1])


def test_the_end_and_each_later_ruling_have_one_leaf_with_a_public_proof(world, cup):
    end, ruling = records_of(cup)[-1], disqualify(cup)
    world.run_tasks("ledger", "ratings")
    store_again(cup, records_of(cup))  # Its notes come again.
    world.run_tasks("ledger")
    assert [(each.match, each.seq) for each in entries_of(world)[1:]] == [(cup.id, end.seq), (cup.id, ruling.seq)]
    for query, record in (("", end), (f"?seq={end.seq}", end), (f"?seq={ruling.seq}", ruling)):
        proof = InclusionProof.read(world.spectator.get(f"/v1/ledger/proof/{cup.id}{query}").data)
        assert proof.holds(leaf_of(cup.id, record.seq, record.hash))
        assert world.spectator.ok("GET", f"/v1/ledger/inclusion/{cup.id}{query}")["hash"] == record.hash
    for lacking in (f"{cup.id}?seq=2", f"{cup.id}?seq=99", "t_none", Cup(world, 2, game="age-of-eon").id):
        assert world.spectator.get(f"/v1/ledger/proof/{lacking}").status_code == 404


def test_a_backup_takes_a_ruled_tournament_as_sound_and_a_cut_one_as_damaged(world, cup):
    def damaged():
        list(LedgerCopier(world.redis, world.service.keyring, found := {}).rows(range(3)))
        return list(found)

    disqualify(cup)
    world.run_tasks("ledger")
    assert damaged() == []
    store_again(cup, records_of(cup)[:-1])
    assert damaged() == [cup.id]


def test_an_audit_passes_it_and_keeps_it_with_each_new_ruling(world, cup, auditor, tmp_path):
    assert auditor.run("--keep", tmp_path / "kept")["verified"] == 2
    disqualify(cup)
    world.run_tasks("ledger")
    report = auditor.run("--keep", tmp_path / "kept")
    assert (report["verified"], report["rechecked"], report["size"]) == (1, 1, 3)
    assert b"player_removed" in gzip.decompress((tmp_path / "kept" / f"{cup.id}.jsonl.gz").read_bytes())
    assert auditor.run("--recheck", "0")["rechecked"] == 0


def test_a_finished_tournament_with_no_leaf_is_caught(world, cup, auditor):
    rewrite_ledger(world, entries_of(world)[:-1])
    assert auditor.faults() == [("missing", cup.id, records_of(cup)[-1].seq)]


def test_a_ruling_with_no_leaf_is_caught(cup, auditor):
    ruling = disqualify(cup)
    assert auditor.faults() == [("missing", cup.id, ruling.seq)]


def test_a_changed_tournament_is_caught_with_its_leaf_left_or_changed(world, cup, auditor):
    auditor.run()
    *kept, last = records_of(cup)
    end = world.service.keyring.sign(Sealed.of(last.event | {"at": last.event["at"] + 1}))
    store_again(cup, [*kept, end])
    assert auditor.faults() == [("replaced", cup.id, end.seq)]
    table, leaf = entries_of(world)
    rewrite_ledger(world, [table, replace(leaf, hash=end.hash)])
    assert auditor.faults("--acknowledge") == [("consistency", None, None), ("replaced", cup.id, end.seq)]


def test_a_hidden_ruling_is_caught_with_its_leaf_left_or_taken(world, cup, auditor):
    ruling = disqualify(cup)
    world.run_tasks("ledger")
    auditor.run()
    store_again(cup, records_of(cup)[:-1])
    assert auditor.faults() == [("rulings", cup.id, ruling.seq)]
    rewrite_ledger(world, entries_of(world)[:-1])
    assert auditor.faults("--acknowledge") == [("consistency", None, None), ("deleted", cup.id, ruling.seq)]


def test_an_operators_ruling_that_is_hidden_before_it_has_a_leaf_is_caught(cup, auditor):
    auditor.run()
    ruling = disqualify(cup)
    store_again(cup, records_of(cup)[:-1])
    assert auditor.faults("--recheck", "0") == [("rulings", cup.id, ruling.seq)]


@pytest.mark.parametrize(("route", "body"), [("void", {}), ("result", {"winners": [1]}), ("result", {"winners": []})])
def test_a_ruling_on_a_match_must_reach_its_table(world, cup, auditor, route, body):
    auditor.run()
    before, [table] = records_of(cup), cup.shown()["rounds"][0]["tables"]
    world.staff("operator").ok("POST", f"/v1/matches/{table['match']}/{route}", body | {"reason": "A bug"})
    after = records_of(cup)
    store_again(cup, before)
    assert auditor.faults("--recheck", "0") == [("rulings", cup.id, None)]
    store_again(cup, after)
    world.run_tasks("ledger")
    assert auditor.run("--acknowledge")["verified"] == 1
    assert auditor.run()["faults"] == []


def test_standings_that_the_log_does_not_give_are_caught(world, cup, auditor):
    row = world.service.standings.details(cup.id)
    row["standings"][1]["points"] = 2.0
    world.redis.hset(standings._DETAILS, cup.id, json.dumps(row))
    assert auditor.faults() == [("rulings", cup.id, None)]


def test_a_forged_result_or_leaf_is_caught(world, cup, auditor):
    log = read_export(world.spectator.get(f"{cup.path}/export").data)
    events = events_of(log)
    events[-2]["data"]["winners"] = list(cup.players)[1:]
    store_again(cup, records := resigned(log, events, world.service.keyring.signing_key).records)
    table, leaf = entries_of(world)
    rewrite_ledger(world, [table, replace(leaf, hash=records[-1].hash), Entry("t_invented", 5, leaf.hash, {})])
    assert auditor.faults() == [("tournament", cup.id, records[-2].seq), ("deleted", "t_invented", None)]


def test_verify_fails_a_ruling_that_the_rules_do_not_allow(world, cup, auditor, tmp_path):
    folder = cup.save(tmp_path / "cup")
    ruling = forge_ruling(cup, "p_stranger")
    (folder / f"{cup.id}.jsonl").write_bytes(world.service.tournament_logs.export(cup.id).to_bytes())
    fault = verified(world, folder, status=1)["fault"]
    assert (fault["name"], fault["seq"]) == ("rounds", ruling.seq)


def test_a_signed_event_that_breaks_the_rules_is_named_and_stops_no_other_tournament(world, cup, auditor):
    ruling = forge_ruling(cup, "p_stranger")
    assert Cup(world, 2, game="age-of-eon").finish()["status"] == "finished"
    world.run_tasks("ledger")
    assert world.service.matches.damage.found()[cup.id]["seq"] == ruling.seq
    assert cup.id in [fault[1] for fault in auditor.faults()]


def test_one_that_ended_under_release_1_1_has_no_leaf_until_it_is_ruled_on(world, auditor):
    cup = Cup(world, 1, start=False, game="age-of-eon")
    cup.creator.ok("POST", f"{cup.path}/cancel", {"reason": ""})
    cup.shown()
    records, head = [], NO_EVENTS
    for event in (each.event for each in records_of(cup)):
        event["data"].pop("version", None)
        sealed = Sealed.of(new_event(cup.id, head, event["at"], "00", event["type"], event["data"]))
        records.append(world.service.keyring.sign(sealed))
        head = records[-1].head
    store_again(cup, records)
    world.run_tasks("ledger")
    assert auditor.run()["size"] == 0
    auditor.cut_at = "/export"
    auditor.run()
    auditor.cut_at = None
    disqualify(cup)
    world.run_tasks("ledger")
    assert auditor.run()["size"] == 2


def test_the_folder_has_all_the_evidence_also_after_a_rotation(world, cup, auditor, tmp_path):
    folder, page, ruling = tmp_path / "cup", tmp_path / "page.html", disqualify(cup)
    assert f"no proof of {cup.id} yet" in export(cup, folder).stderr
    assert "ledger" not in verified(world, folder)
    rotate_key(world.redis, world.service.keyring, world.service.operators_log)
    world.run_tasks("ledger")
    assert "1 table and 3 proofs" in export(cup, folder).stderr
    report = verified(world, folder, "--html", page)
    assert report["ledger"]["index"] == 2
    assert [(each["seq"], each["after_end"]) for each in report["rulings"]] == [(ruling.seq, True)]
    text = page.read_text()
    said = ("is disqualified", "An engine &lt;b&gt;", "Later rulings may exist", "Who entered, and with which key")
    assert [each for each in said if each not in text] == []


def test_verify_fails_a_folder_that_lacks_a_ruling_or_its_proof(world, cup, auditor, tmp_path):
    folder, ruling = tmp_path / "cup", disqualify(cup)
    world.run_tasks("ledger")
    export(cup, folder)
    log = folder / f"{cup.id}.jsonl"
    whole = log.read_bytes()
    log.write_bytes(b"".join(whole.splitlines(keepends=True)[:-1]))
    assert "cut off" in verified(world, folder, status=1)["fault"]["detail"]
    log.write_bytes(whole)
    (folder / f"{cup.id}.{ruling.seq}.tlog-proof").unlink()
    fault = verified(world, folder, status=1)["fault"]
    assert (fault["name"], fault["seq"]) == ("ledger", ruling.seq)


def test_witnesses_cover_the_standings_and_each_ruling(world, cup, auditor, tmp_path):
    panel, folder = Panel(world, tmp_path / "panel"), tmp_path / "cup"
    panel.ask()
    ruling = disqualify(cup)
    world.run_tasks("ledger")
    export(cup, folder)
    fault = verified(world, folder, "--witnesses", panel.file, status=1)["fault"]
    assert (fault["name"], fault["seq"]) == ("witnesses", ruling.seq)
    world.clock.advance(60)
    panel.ask()
    export(cup, folder)
    assert verified(world, folder, "--witnesses", panel.file)["ledger"]["cosigned"] == ["a", "b", "c"]


def test_the_page_names_each_unsigned_move_timeout_and_stand_in(world, auditor, tmp_path):
    cup, page = Cup(world, 2, game="age-of-eon", clock={"seconds": 5}), tmp_path / "page.html"
    [table] = cup.tables()
    cup.sit(table)
    while cup.shown()["status"] != "finished":
        world.clock.advance(6)
        world.work()
    export(cup, tmp_path / "cup")
    verified(world, tmp_path / "cup", "--html", page)
    events = events_of(read_export((tmp_path / "cup" / f"{table['match']}.jsonl").read_bytes()))
    own = [each for each in events if each["seat"] == 0]
    joins, timeouts = ([each["seq"] for each in own if each["type"] == kind] for kind in ("player_joined", "timed_out"))
    cells = (table["players"][0], *(f"At event {str(each)[1:-1]}" for each in (joins, timeouts, timeouts[-1:])))
    assert "</td><td>".join(cells) in page.read_text()


def test_every_entrants_key_passes_though_one_had_only_a_bye(world, auditor, tmp_path):
    cup = Cup(world, 3, game="age-of-eon", rounds=1)
    signers, [table] = {name: Signer(user) for name, user in cup.players.items()}, cup.tables()
    for signer in map(signers.get, table["players"]):
        signer.user.ok("POST", f"/v1/matches/{table['match']}/join", signer.joining(signer.user.match(table["match"])))
    signer.send(table["match"], "resign")
    assert cup.shown()["status"] == "finished"
    export(cup, tmp_path / "cup")
    keys = [word for name, each in signers.items() for word in ("--player-key", f"{name}={each.key.public_key}")]
    assert verified(world, tmp_path / "cup", *keys)["entrants_without_a_given_key"] == []
    stranger = ("--player-key", f"p_stranger={signer.key.public_key}")
    assert verified(world, tmp_path / "cup", *keys, *stranger, status=1)["player"] == "p_stranger"
