"""`eonlog verify` and `eonlog import`, and the standalone verifier in the docs."""

import gzip
import json
import re
import runpy
import subprocess
import sys
from dataclasses import replace

import pytest

from eonlog.events.signing.signatures import SigningKey
from eonlog.referee import commands
from eonlog.referee.event_types import MATCH_EVENTS
from tests.docs.examples import example
from tests.support.command_line import run, saved
from tests.support.forged_moves import FORGERIES, forged
from tests.support.forgery import edited, events_of, first, rechained, resigned
from tests.support.logs import GAME_IDS, KEY, Play, short_log
from tests.support.signing import key_of, signed_log

TRUST = ("--key", KEY.public_key)
OTHER = SigningKey(b"x" * 32).public_key


@pytest.fixture
def log():
    return short_log("age-of-eon")


def tampered(log):
    return edited(log, log.records[8].event | {"seat": 7})


def test_a_sound_log_lists_each_seats_entropy(log, tmp_path):
    output = run("verify", saved(log, tmp_path), *TRUST).output
    assert output.startswith("OK")
    assert 'seat 0 (p_0): entropy "entropy 0 \u00e9\u4e16\U0001f3b2"' in output
    assert "seat 1 (p_1, joined last)" in output
    assert "own word" not in output


def test_with_any_key_it_says_whose_word_the_keys_are(log):
    assert "the file's own word" in run("verify", "-", "--any-key", input=gzip.compress(log.to_bytes())).stdout
    assert "not both" in run("verify", "-", "--any-key", *TRUST, status=2).stderr


def test_the_first_bad_event_is_named(log, tmp_path):
    path = saved(tampered(log), tmp_path)
    assert "event 9 fails the check `chain`. The event does not have" in run("verify", path, status=1).stdout
    report = json.loads(run("verify", path, "--json", status=1).stdout)
    assert (report["ok"], report["checks"]) == (False, [report["fault"], {"name": "pack", "ok": True}])
    assert report["fault"]["seq"] == 9


def test_keys(log, tmp_path):
    path = saved(log, tmp_path)
    assert "event 1 fails the check `signatures`" in run("verify", path, "--key", OTHER, status=1).stdout
    run("verify", path, "--key", OTHER, *TRUST)
    run("verify", path, env={"EONLOG_KEY": OTHER}, status=1)
    assert "not its `id`" in run("verify", path, "--key", KEY.id, status=2).stderr


def test_receipts_and_unfinished_logs(log, tmp_path):
    receipts = tmp_path / "receipts"
    receipts.write_text("".join(json.dumps(log.records[at].receipt(log.match)) + "\n" for at in (5, 20)))
    cut = saved(replace(log, records=log.records[:15]), tmp_path, "cut")
    run("verify", saved(log, tmp_path), "--receipt", receipts, *TRUST)
    assert "event 15 fails the check `ending`" in run("verify", cut, status=1).stdout
    assert "unfinished" in run("verify", cut, "--allow-unfinished", *TRUST).stdout
    assert "event 21 fails" in run("verify", cut, "--allow-unfinished", "--receipt", receipts, status=1).stdout


@pytest.mark.slow
def test_many_files_each_get_their_own_verdict_and_receipts(log, tmp_path):
    other, absent = short_log("eons", 1), Play.new("eons", seed=2).export()
    folder = tmp_path / "logs"
    folder.mkdir()
    saved(log, folder, "a.jsonl"), saved(other, folder, "b.jsonl"), saved(tampered(log), folder, "c.jsonl")
    (folder / "d.jsonl").touch()
    receipts = tmp_path / "receipts"
    receipts.write_text(json.dumps([each.records[0].receipt(each.match) for each in (log, other, absent)]))
    result = run("verify", folder, "--json", "--receipt", receipts, *TRUST, status=1)
    reports = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["ok"], each.get("receipts")) for each in reports[:3]] == [(True, 1), (True, 1), (False, 1)]
    assert reports[3]["error"].endswith("d.jsonl is empty.")
    assert (reports[4]["match"], reports[4]["fault"]["name"]) == (absent.match, "receipts")
    assert "2 of 4 logs pass, 1 failed, 1 unreadable" in result.stderr


def test_receipts_of_other_matches_are_named_and_blame_no_event(log, tmp_path):
    other, receipts = short_log("eons", 1), tmp_path / "receipts"
    held = [log.records[5].receipt(log.match), *(record.receipt(other.match) for record in other.records[:3])]
    receipts.write_text(json.dumps(held))
    output = run("verify", saved(log, tmp_path), "--receipt", receipts, *TRUST, status=1).stdout
    assert output.startswith("OK")
    assert "FAILED" not in output
    assert output.endswith(f"MISSING {other.match}: its log is not among the files, for 3 receipts.\n")
    reports = run("verify", saved(log, tmp_path), "--receipt", receipts, "--json", *TRUST, status=1).stdout.splitlines()
    assert [(each["match"], each["ok"]) for each in map(json.loads, reports[:2])] == [
        (log.match, True),
        (other.match, False),
    ]
    assert "MISSING" not in run("verify", tmp_path / "none", "--receipt", receipts, status=2).output


def test_the_report_says_who_signed_and_what_was_done_without_them(tmp_path):
    log, key = signed_log("age-of-eon"), key_of("p_0")
    path, events = saved(log, tmp_path), events_of(log)
    signed = sum(event["seat"] == 0 and "signed" in event["data"] for event in events)
    timeouts = [event["seq"] for event in events if event["type"] == "timed_out"]
    report = json.loads(run("verify", path, "--json", *TRUST, "--player-key", f"p_0={key.public_key}").stdout)
    assert {"public_key": key.public_key, "signed": signed, "unsigned": 0}.items() <= report["seats"][0].items()
    assert report["timeouts"] == [{"seq": seq, "seat": 0} for seq in timeouts]
    assert (report["stand_ins"], report["service_acts"]) == (report["timeouts"][-1:], [])
    output = run("verify", path, *TRUST).stdout
    assert f"key {key.id}, signed only: {signed} signed, 0 unsigned" in output
    assert f"stand-ins: seat 0 at event {timeouts[-1]}\n" in output


def test_player_keys(tmp_path):
    forgery = forged("a_leave_by_the_service_and_a_keyless_join", "epoch")
    path, given = saved(forgery.export, tmp_path), f"p_0={forgery.player_keys['p_0']}"
    output = run("verify", path, *TRUST).stdout
    assert "acts of the service: seat 0 at event 3 (player_left)" in output
    assert "no key: 2 commands on the server's word" in output
    assert "event 3 fails the check `players`" in run("verify", path, "--player-key", given, status=1).stdout
    for wrong in ("p_0", "p_0=abc", given[3:]):
        assert "is not a player's id" in run("verify", path, "--player-key", wrong, status=2).stderr
    assert "two keys" in run("verify", path, "--player-key", given, "--player-key", f"p_0={OTHER}", status=2).stderr


def test_a_player_key_applies_to_the_files_in_which_that_player_sits(tmp_path, monkeypatch):
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)
    others = Play.new("eons", seed=1)
    others.run(commands.join, "p_other")
    others.run(commands.cancel, "")
    mine, theirs = saved(signed_log("epoch"), tmp_path), saved(others.export(), tmp_path)
    given = (*TRUST, "--player-key", f"p_0={key_of('p_0').public_key}")
    run("verify", mine, theirs, *given)
    assert "no join by 'p_0'" in run("verify", theirs, *given, status=1).stdout
    assert "MISSING p_0" in run("verify", theirs, theirs, *given, "--html", tmp_path / "page.html", status=1).stdout
    assert "no record has them" in (tmp_path / "page.html").read_text()
    last = json.loads(run("verify", theirs, theirs, *given, "--json", status=1).stdout.splitlines()[-1])
    assert (last["player"], last["ok"], last["fault"]["name"]) == ("p_0", False, "players")
    resigned_for = saved(forged("a_resignation_invented_in_an_ordinary_seat", "epoch").export, tmp_path, "forged")
    assert "lacks the signature of p_0" in run("verify", resigned_for, theirs, *given, status=1).stdout


@pytest.mark.parametrize("term", ["rules", "referee"])
def test_a_newer_log_cannot_be_checked_and_does_not_fail(log, tmp_path, term):
    def newer(export, version=99):
        events = events_of(export)
        events[0]["data"] |= {term: version, "unheard_of": 1}
        return resigned(export, events)

    fork = Play.fork(log, 12, event_limit=10).fill_seats().play().export()
    ancestor = replace(fork.parents[0], records=newer(log).records[:12])
    for export in (newer(log), replace(newer(fork), parents=[ancestor])):
        result = run("verify", saved(export, tmp_path), *TRUST, status=2)
        assert ("cannot check" in result.stderr, "version 99" in result.stderr, result.stdout) == (True, True, "")
    assert json.loads(run("verify", saved(newer(log), tmp_path), "--json", status=2).stdout)["needs_upgrade"]
    damaged = run("verify", saved(tampered(newer(log)), tmp_path), status=1).stdout
    assert ("`chain`" in damaged, "fails the check `rules`" in damaged) == (True, False)
    run("verify", saved(newer(log, 0), tmp_path), status=1)


def test_unreadable_input_exits_with_2(log, tmp_path):
    assert "No such file" in run("verify", tmp_path / "none", status=2).stderr
    assert "holds no .jsonl" in run("verify", tmp_path, status=2).stderr
    assert "is cut short" in run("verify", "-", input=log.to_bytes()[:-9], status=2).stderr


def test_entropy_cannot_drive_the_terminal(tmp_path):
    play = Play.new("age-of-eon")
    play.run(commands.join, "p_\x1b[2J", "\x1b]0;owned\x07\x9b2J\nOK")
    path = saved(play.export(), tmp_path)
    for form in ((), ("--json",)):
        output = run("verify", path, "--allow-unfinished", *TRUST, *form, color=True).stdout
        assert "owned" in output
        assert not re.search("[\x1b\x07\x9b]|\nOK", output)


def test_import(log, tmp_path, real_redis, real_redis_url):
    store = ("--redis", real_redis_url, "--data", tmp_path / "data")
    path = saved(log, tmp_path)
    assert "--key" in run("import", path, *store, status=2).stderr
    assert "`signatures` at event 1" in run("import", path, "--key", OTHER, *store, status=1).stderr
    assert f"Imported {log.match}" in run("import", path, *TRUST, *store).stdout
    assert json.loads(run("import", path, *TRUST, *store, "--json").stdout)["imported"] is False
    events = events_of(log)
    events[0]["data"]["creator"] = "p_other"
    assert "another hash" in run("import", saved(resigned(log, events), tmp_path), *TRUST, *store, status=1).stderr


def test_import_takes_a_folder_and_goes_on_past_what_it_cannot_take(tmp_path, real_redis, real_redis_url):
    (folder := tmp_path / "logs").mkdir()
    logs = [short_log("age-of-eon"), short_log("eons", 1)]
    (folder / "0.jsonl").write_text("<html>")
    for number, each in enumerate(logs, 2):
        (folder / f"{number}.jsonl").write_bytes(each.to_bytes())
    line = ("import", folder, *TRUST, "--redis", real_redis_url, "--data", tmp_path / "data", "--json")
    result = run(*line, status=2)
    assert "0.jsonl is not JSON" in result.stderr
    reports = map(json.loads, result.stdout.splitlines())
    assert [(each["match"], each["imported"]) for each in reports] == [(each.match, True) for each in logs]
    (folder / "1.jsonl").write_bytes(Play.new("epoch", seed=2).export().to_bytes())
    assert "unfinished" in run(*line, status=1).stderr


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    """The program in docs/reference/proof.md, run where it cannot import us."""
    program = example("reference/proof.md", "A standalone verifier")
    folder = tmp_path_factory.mktemp("standalone")
    (folder / "check.py").write_text("import sys; sys.modules['eonlog'] = None\n" + program)

    def check(export, key=KEY.public_key):
        line = [sys.executable, "-I", folder / "check.py", saved(export, folder), key]
        result = subprocess.run(line, capture_output=True, text=True, timeout=60)
        return result.returncode, result.stderr or result.stdout

    check.program = program
    return check


@pytest.mark.parametrize("game", GAME_IDS)
def test_the_standalone_verifier_checks_a_shuffle_of_each_game(standalone, game):
    log = Play.new(game, event_limit=20).fill_seats().play().export()
    status, output = standalone(log)
    assert status == 0, output
    seq = int(re.search(r"shuffle in event (\d+)", output)[1])
    events = events_of(log)
    secrets = [effect.get("secret", {}) for effect in events[seq - 1]["effects"]]
    next(pile for secret in secrets for pile in (secret.get("cards"), secret.get("order")) if pile).reverse()
    assert standalone(resigned(log, events)) == (1, f"event {seq}: the shuffle does not follow from the seed\n")


def test_the_standalone_verifier_agrees_on_players_signatures(standalone, tmp_path, monkeypatch):
    def check(export, player_keys):
        """In this process, since there are many."""
        given = [f"{player}={key}" for player, key in player_keys.items()]
        monkeypatch.setattr(sys, "argv", ["check.py", str(saved(export, tmp_path)), KEY.public_key, *given])
        with pytest.raises(SystemExit) as exited:
            runpy.run_path(str(tmp_path / "check.py"))
        return exited.value.code

    (tmp_path / "check.py").write_text(standalone.program)
    assert all(
        f'"{name}": ("{kind.signed_as.command}",' in standalone.program
        for name, kind in MATCH_EVENTS.items()
        if kind.signed_as
    )
    for game in GAME_IDS:
        assert check(signed_log(game), {"p_0": key_of("p_0").public_key}) is None
    for name in FORGERIES:
        forgery = forged(name, "epoch")
        assert check(forgery.export, forgery.player_keys).startswith(f"event {forgery.seq}:"), name


def test_the_standalone_verifier_checks_chain_signatures_seed_and_end(standalone, log):
    events, reseeded = events_of(log), events_of(log)
    action = first(events, "action_taken")
    action["at"] += 1
    reseeded[-1]["data"]["seed"] = "ab" * 32
    assert standalone(tampered(log)) == (1, "event 9: wrong hash\n")
    assert standalone(replace(log, records=log.records[1:])) == (1, "event 1: out of its place in the chain\n")
    assert standalone(rechained(log, events)) == (1, f"event {action['seq']}: bad signature\n")
    assert standalone(log, OTHER) == (1, "event 1: bad signature\n")
    assert "not the seed" in standalone(resigned(log, reseeded))[1]
    assert "does not end" in standalone(replace(log, records=log.records[:-1]))[1]
