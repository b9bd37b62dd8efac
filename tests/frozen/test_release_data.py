"""What release 1 stored opens with today's code, says the same, and can be carried on."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from random import Random

import pytest
from standardwebhooks import Webhook

from eonlog.client import random_answer
from tests.frozen import breaks, release
from tests.frozen.release import client, contents, match_id
from tests.support.feeds import Reading
from tests.support.processes import Server, eonlog, eventually

pytestmark = pytest.mark.slow


def answered(part):
    return release.frozen("answers.json.xz")[part]


def logs():
    expected = deepcopy(answered("logs"))
    del expected["Bo /v1/me/webhook"]["body"]["last_attempt"]  # Redis forgets it after 7 days.
    # A corrected result: the release's sentences called an erased player by the name of an empty seat.
    for reader in ("nobody", "Bo"):
        for event in expected[f"{reader} /v1/matches/{match_id('erased-player')}/events?limit=1000"]["body"]["items"]:
            for effect in event["effects"]:
                effect["text"] = effect["text"].replace("Seat 0", "Erased player 0")
    return expected


def differences(server, expected):
    return list(breaks.in_answer(expected, release.ask(server, expected)))


def assert_catches_up(server):
    with suppress(AssertionError):  # The next line says what differs.
        eventually(lambda: not differences(server, answered("caught_up")), 30)
    assert differences(server, answered("caught_up")) == []


def report(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def audit(server, state, *arguments):
    return eonlog("audit", "--url", server.url, "--token", release.token("auditor"), "--state", state, *arguments)


@pytest.fixture
def data(tmp_path):
    return release.unpack_data(tmp_path)


@pytest.fixture
def audit_state(tmp_path):
    return shutil.copy(release.FOLDER / "audit-state.json", tmp_path)


def test_matches_accounts_keys_and_the_operators_log_read_as_they_did(data):
    with release.without_workers(data) as server:
        assert differences(server, logs()) == []
        assert list(breaks.in_answer(answered("staff"), report(server.run("token", "list", "--json")))) == []


def test_the_feed_reaches_back_through_all_that_the_release_stored(data):
    with release.without_workers(data) as server, client(server, "auditor") as auditor:
        reading = Reading(may_repeat=True).catch_up(lambda cursor: auditor.feed(cursor=cursor, start=True, limit=200))
        stored = {
            match_id(label): list(auditor.events(match_id(label), as_="public")) for label in contents()["matches"]
        }
    assert (reading.events, reading.problems, reading.unreadable) == (stored, [], [])
    for each, heads in reading.heads().items():
        _, *records = answered("logs")[f"operator /v1/matches/{each}/export"]["body"]
        assert heads == [
            (record["event"]["seq"], record["hash"]) for record in records if record["event"]["match"] == each
        ]


def test_a_folder_that_has_lost_its_archive_does_not_pass(data):
    shutil.rmtree(data / "archive")
    with release.without_workers(data) as server:
        assert any(match_id("archived") in line for line in differences(server, logs()))


def test_requests_made_of_the_release_can_be_repeated(data):
    action, repeated = contents()["action"], match_id("running-epoch")
    with release.without_workers(data) as server, client(server, "Ada") as ada, client(server, action["by"]) as mover:
        assert ada.request("POST", "/v1/matches", **contents()["creation"]).json()["id"] == match_id("open")
        reply = mover.request("POST", f"/v1/matches/{repeated}/actions", json=action["json"]).json()
        assert list(breaks.in_answer(action["receipt"], reply["receipt"])) == []
        assert reply["seq"] == contents()["matches"]["running-epoch"]["seq"]


def test_the_custom_pack_and_old_matches_can_start_new_ones(data):
    with release.without_workers(data) as server, client(server, "Ada") as ada:
        assert ada.create_match("epoch", ["open", "open"], pack="short")["pack_hash"] == contents()["pack_hash"]
        for label in ("archived", "imported", "finished-fork"):
            fork = ada.join(ada.fork(match_id(label), 10, ["open", "bot:random"]))
            assert (fork["status"], fork["parent"]["match"]) == ("running", match_id(label))


def test_unread_feed_entries_reach_the_lists_the_ratings_and_the_ledger(data):
    # The release's lists catch up when they are read, so only the ratings and the ledger show the lag.
    leaderboard = "nobody /v1/games/age-of-eon/leaderboard"
    assert answered("behind")[leaderboard] != answered("caught_up")[leaderboard]
    assert answered("behind")[f"auditor /v1/ledger/inclusion/{match_id('ended-unread')}"]["status"] == 404

    with release.with_workers(data) as server:
        assert_catches_up(server)
        rebuilt = server.run("rebuild")
        assert rebuilt.returncode == 0, rebuilt.stderr
        assert_catches_up(server)


def test_waiting_and_unread_webhooks_are_sent_under_the_stored_secret(data):
    expected = answered("webhooks")
    assert {each["data"]["match"] for each in expected.values()} >= {
        match_id(label) for label in ("webhook-waiting", "ended-unread", "running-unread")
    }
    with release.StoredReceiver() as receiver, release.with_workers(data, "--webhook-allow", "127.0.0.1"):
        eventually(lambda: expected.keys() <= receiver.messages().keys())
    assert list(breaks.in_answer(expected, receiver.messages())) == []
    for each in receiver.received:
        assert Webhook(contents()["webhook_secret"]).verify(each.body, each.headers) == each.message
    endings = [each.message["data"]["match"] for each in receiver.received if each.message["type"] == "match.ended"]
    assert set(endings) == {match_id("ended-unread")}, "What the release had sent came again."


def test_work_that_was_due_is_done(data):
    """Nothing touches the match first, so only the stored schedule can bring a worker to it."""
    left = contents()["matches"]["bot-due"]
    with Server(data) as server, client(server, "Ada") as ada:
        assert ada.wait(left, 30)["seq"] > left["seq"]


def test_unfinished_matches_play_to_their_end_and_verify(data, audit_state, tmp_path):
    def play(seat):
        label, name = seat
        random = Random(f"{label} {name}")

        def bot(_, prompt):
            return random_answer(prompt, random)

        with client(server, name) as player:
            return player.play(match_id(label), bot)

    seats = [(label, name) for label, match in release.unfinished().items() for name in match["players"]]
    seats.append(("open", "Bo"))
    # The server stops first, which frees the players of a match that hangs.
    with ThreadPoolExecutor(len(seats)) as pool, release.with_workers(data) as server:
        with client(server, "operator") as operator:
            operator.request("POST", f"/v1/matches/{match_id('paused')}/resume", json={})
            for match in pool.map(play, seats, timeout=400):
                assert match["outcome"]["reason"] in ("rules", "turn_limit")
            exports = {label: operator.export(match_id(label)) for label in contents()["matches"]}

        keys = [each["public_key"] for each in answered("logs")["nobody /v1/keys"]["body"]["items"]]
        for label, export in exports.items():
            (tmp_path / f"{label}.jsonl").write_bytes(export)
            before = answered("logs")[f"operator /v1/matches/{match_id(label)}/export"]["body"]
            records = [json.loads(line) for line in export.splitlines()]
            assert records[1 : len(before)] == before[1:], label
        trusted = [word for key in (*keys, contents()["import_key"]) for word in ("--key", key)]
        verified = eonlog("verify", *tmp_path.glob("*.jsonl"), *trusted)
        assert verified.returncode == 0, verified.stdout + verified.stderr
        audited = report(audit(server, audit_state, "--all", "--json"))
        assert audited["size"] == len(exports.keys() - {"imported"})


def test_an_audit_goes_on_from_its_state(data, audit_state):
    seen = int(release.frozen("audit-state.json")["checkpoint"].split("\n")[1])
    size = len(answered("caught_up")["auditor /v1/ledger/entries"]["body"]["items"])
    assert 0 < seen < size
    with release.with_workers(data) as server:
        assert_catches_up(server)
        audited = report(audit(server, audit_state, "--json"))
        assert (audited["verified"], audited["rechecked"], audited["size"]) == (size - seen, seen, size)
        assert report(audit(server, audit_state, "--json"))["verified"] == 0


def test_an_audits_state_still_catches_another_service(server, audit_state):
    options = ["--url", server.url, "--token", server.token("auditor"), "--state", audit_state, "--json"]
    result = eonlog("audit", *options)
    assert result.returncode == 1, result.stderr
    assert "keys" in {fault["check"] for fault in json.loads(result.stdout)["faults"]}


def test_the_backup_restores_to_the_same_service(data, audit_state, tmp_path):
    restored = tmp_path / "restored"
    restored.mkdir()
    shutil.copy(data / "keyring.json", restored)
    done = report(eonlog("restore", release.unpack_backup(tmp_path), "--data", restored, "--json"))
    assert (done["matches"], done["new_origin"]) == (len(contents()["matches"]), None)

    held = logs()
    held["Bo /v1/me/webhook"]["body"]["waiting"] = 0  # No backup holds the messages that wait.
    with release.without_workers(restored) as server:
        assert differences(server, held) == []
    with release.with_workers(restored) as server:
        assert_catches_up(server)
        assert report(audit(server, audit_state, "--json"))["ok"]
