"""`eonlog verify` and `eonlog import`, and the standalone verifier in the docs."""

import gzip
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from eonlog.events.signing.signatures import SigningKey
from eonlog.referee import commands
from tests.support.command_line import run, saved
from tests.support.forgery import edited, events_of, first, rechained, resigned
from tests.support.logs import GAME_IDS, KEY, Play, short_log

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


def test_without_a_key_it_says_whose_word_the_keys_are(log):
    assert "the file's own word" in run("verify", "-", input=gzip.compress(log.to_bytes())).stdout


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
    run("verify", saved(log, tmp_path), "--receipt", receipts)
    assert "event 15 fails the check `ending`" in run("verify", cut, status=1).stdout
    assert "unfinished" in run("verify", cut, "--allow-unfinished").stdout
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


def test_unreadable_input_exits_with_2(log, tmp_path):
    assert "No such file" in run("verify", tmp_path / "none", status=2).stderr
    assert "holds no .jsonl" in run("verify", tmp_path, status=2).stderr
    assert "is cut short" in run("verify", "-", input=log.to_bytes()[:-9], status=2).stderr


def test_entropy_cannot_drive_the_terminal(tmp_path):
    play = Play.new("age-of-eon")
    play.run(commands.join, "p_\x1b[2J", "\x1b]0;owned\x07\x9b2J\nOK")
    path = saved(play.export(), tmp_path)
    for form in ((), ("--json",)):
        output = run("verify", path, "--allow-unfinished", *form, color=True).stdout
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


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    """The program in docs/auditing.md, run where it cannot import us."""
    page = (Path(__file__).parents[2] / "docs" / "auditing.md").read_text()
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    folder = tmp_path_factory.mktemp("standalone")
    (folder / "check.py").write_text("import sys; sys.modules['eonlog'] = None\n" + program)

    def check(export, key=KEY.public_key):
        line = [sys.executable, "-I", folder / "check.py", saved(export, folder), key]
        result = subprocess.run(line, capture_output=True, text=True, timeout=60)
        return result.returncode, result.stderr or result.stdout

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
