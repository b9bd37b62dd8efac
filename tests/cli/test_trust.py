"""Whose signature `eonlog verify` believes when it is given no key."""

import json
from dataclasses import replace

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.signing.keyring import Keyring
from eonlog.events.signing.signatures import SigningKey
from tests.support.command_line import run, saved
from tests.support.cups import Cup
from tests.support.forgery import edited, events_of, resigned
from tests.support.logs import KEY, Play, short_log

STRANGER = SigningKey(b"s" * 32)


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)


@pytest.fixture
def own_key(tmp_path):
    return Keyring.create(tmp_path / "eonlog" / "keyring.json").signing_key


def under(key, log):
    return replace(resigned(log, events_of(log), key), keys={key.id: key.public_key})


def reports(*arguments, status):
    return [json.loads(line) for line in run("verify", *arguments, "--json", status=status).stdout.splitlines()]


def test_the_data_folders_keyring_is_trusted(own_key, tmp_path):
    path = saved(under(own_key, short_log("epoch")), tmp_path)
    assert [(each["ok"], each["keys_from"]) for each in reports(path, status=0)] == [(True, "keyring")]
    moved = (tmp_path / "eonlog").rename(tmp_path / "moved")
    assert "There is no keyring at" in run("verify", path, status=2).stderr
    run("verify", path, "--data", moved)
    run("verify", path, env={"EONLOG_KEYRING": str(moved / "keyring.json")})
    assert not (tmp_path / "eonlog").exists()


def test_a_sound_log_under_another_key_does_not_pass_and_a_forged_one_fails(own_key, tmp_path):
    log = short_log("epoch")
    result = run("verify", saved(log, tmp_path), status=2)
    assert (f"{KEY.id} ({KEY.public_key})" in result.stderr, "--any-key" in result.stderr) == (True, True)
    assert "OK" not in result.output
    [report] = reports(saved(log, tmp_path), status=2)
    assert (report["ok"], report["untrusted_keys"]) == (False, [KEY.public_key])
    run("verify", saved(edited(log, log.records[8].event | {"seat": 7}), tmp_path, "forged"), status=1)


def test_a_key_of_the_keyring_does_not_vouch_for_the_rest_of_a_file(own_key, tmp_path):
    log = short_log("epoch")
    ours, keys = under(own_key, log), {own_key.id: own_key.public_key, KEY.id: KEY.public_key}
    tail = replace(ours, records=[*ours.records[:-1], log.records[-1]], keys=keys)
    fork = replace(under(own_key, Play.fork(log, 12, event_limit=10).fill_seats().play().export()), keys=keys)
    for export in (tail, fork):
        assert reports(saved(export, tmp_path), status=2)[0]["untrusted_keys"] == [KEY.public_key]
    (tmp_path / "receipt").write_text(json.dumps(log.records[3].receipt(log.match)))
    [report] = reports(saved(replace(ours, keys=keys), tmp_path), "--receipt", tmp_path / "receipt", status=1)
    assert report["fault"]["name"] == "receipts"


def test_a_folder_counts_each_kind(own_key, tmp_path):
    saved(under(own_key, short_log("epoch")), tmp_path, "a.jsonl"), saved(short_log("epoch"), tmp_path, "b.jsonl")
    told = run("verify", tmp_path, status=2).stdout
    assert "1 of 2 logs pass, 0 failed, 0 unreadable, 1 under an untrusted key" in told


def test_a_tournament_is_no_more_trusted_than_its_own_key_or_its_matches(real_world, tmp_path):
    cup = Cup(real_world, 2, game="age-of-eon")
    cup.finish()
    folder, keyring = cup.save(tmp_path / "logs"), ("--keyring", real_world.service.keyring.path)
    assert [each["ok"] for each in reports(folder, *keyring, status=0)] == [True, True]
    for number, file in enumerate(sorted(folder.iterdir())):
        honest = file.read_bytes()
        file.write_bytes(under(STRANGER, read_export(honest)).to_bytes())
        match, tournament = reports(folder, *keyring, status=2)
        assert (match["ok"], tournament["ok"]) == (number == 1, False)
        assert tournament["untrusted_keys"] == [STRANGER.public_key]
        file.write_bytes(honest)


def test_a_keyring_that_cannot_be_read_is_named(own_key, tmp_path):
    path = saved(short_log("epoch"), tmp_path)
    assert "none cannot be read" in run("verify", path, "--keyring", tmp_path / "none", status=2).stderr
    (tmp_path / "eonlog" / "keyring.json").write_text("{")
    assert "keyring.json cannot be read" in run("verify", path, status=2).stderr
    run("verify", path, "--key", KEY.public_key)
