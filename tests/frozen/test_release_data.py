"""What each release stored opens with today's code, says the same, and can be carried on."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from standardwebhooks import Webhook

from tests.frozen.checks import (
    assert_catches_up,
    audit,
    changes,
    differences,
    play_on,
    report,
    restore,
    verify,
    with_new_staff,
)
from tests.frozen.release import RELEASES, StoredReceiver, without_workers
from tests.support.feeds import Reading
from tests.support.processes import Server, eonlog, eventually

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", RELEASES, ids=str)]


def logs(release):
    expected = deepcopy(release.answered("logs"))
    del expected["Bo /v1/me/webhook"]["body"]["last_attempt"]  # Redis forgets it after 7 days.
    return expected


def exported(release, match_id):
    return release.answered("logs")[f"operator /v1/matches/{match_id}/export"]["body"]


@pytest.fixture
def data(release, tmp_path):
    return release.unpack("data", tmp_path)


@pytest.fixture
def audit_state(release, tmp_path):
    return shutil.copy(release.folder / "audit-state.json", tmp_path)


def test_matches_accounts_keys_and_the_operators_log_read_as_they_did(release, data):
    with without_workers(data) as server:
        assert differences(release, server, logs(release)) == []
        assert changes(release, release.answered("staff"), report(server.run("token", "list", "--json"))) == []


def test_the_feed_reaches_back_through_all_that_the_release_stored(release, data):
    with without_workers(data) as server, release.client(server, "auditor") as auditor:
        reading = Reading(may_repeat=True).catch_up(lambda cursor: auditor.feed(cursor=cursor, start=True, limit=200))
        ids = map(release.match_id, release.contents["matches"])
        stored = {each: list(auditor.events(each, as_="public")) for each in ids}
    assert (reading.events, reading.problems, reading.unreadable) == (stored, [], [])
    for each, heads in reading.heads().items():
        _, *records = exported(release, each)
        assert heads == [
            (record["event"]["seq"], record["hash"]) for record in records if record["event"]["match"] == each
        ]


def test_a_folder_that_has_lost_its_archive_does_not_pass(release, data):
    shutil.rmtree(data / "archive")
    with without_workers(data) as server:
        assert any(release.match_id("archived") in line for line in differences(release, server, logs(release)))


def test_requests_made_of_the_release_can_be_repeated(release, data):
    action, repeated = release.contents["action"], release.contents["matches"]["running-epoch"]
    with without_workers(data) as server:
        with release.client(server, "Ada") as ada:
            created = ada.request("POST", "/v1/matches", **release.contents["creation"]).json()
        with release.client(server, action["by"]) as mover:
            reply = mover.request("POST", f"/v1/matches/{repeated['id']}/actions", json=action["json"]).json()
            added = [event["type"] for event in mover.events(repeated["id"], after=repeated["seq"])]
    assert created["id"] == release.match_id("open")
    assert changes(release, action["receipt"], reply["receipt"]) == []
    assert added in ([], ["outage_credited"])  # Any command first credits the time since the release.
    assert reply["seq"] == repeated["seq"] + len(added)


def test_the_custom_pack_and_old_matches_can_start_new_ones(release, data):
    with without_workers(data) as server, release.client(server, "Ada") as ada:
        assert ada.create_match("epoch", ["open", "open"], pack="short")["pack_hash"] == release.contents["pack_hash"]
        for parent in map(release.match_id, ("archived", "imported", "finished-fork")):
            fork = ada.join(ada.fork(parent, 10, ["open", "bot:random"]))
            assert (fork["status"], fork["parent"]["match"]) == ("running", parent)


def test_unread_feed_entries_reach_the_lists_the_ratings_and_the_ledger(release, data):
    # The release's lists catch up when they are read, so only the ratings and the ledger show the lag.
    behind, leaderboard = release.answered("behind"), "nobody /v1/games/age-of-eon/leaderboard"
    assert behind[leaderboard] != release.answered("caught_up")[leaderboard]
    assert behind[f"auditor /v1/ledger/inclusion/{release.match_id('ended-unread')}"]["status"] == 404

    with release.with_workers(data) as server:
        assert_catches_up(release, server)
        rebuilt = server.run("rebuild")
        assert rebuilt.returncode == 0, rebuilt.stderr
        assert_catches_up(release, server)


def test_waiting_and_unread_webhooks_are_sent_under_the_stored_secret(release, data):
    expected = release.answered("webhooks")
    assert {each["data"]["match"] for each in expected.values()} >= {
        release.match_id(label) for label in ("webhook-waiting", "ended-unread", "running-unread")
    }
    with StoredReceiver(release) as receiver, release.with_workers(data, "--webhook-allow", "127.0.0.1"):
        eventually(lambda: expected.keys() <= receiver.messages().keys())
    assert changes(release, expected, receiver.messages()) == []
    for each in receiver.received:
        assert Webhook(release.contents["webhook_secret"]).verify(each.body, each.headers) == each.message
    endings = [each.message["data"]["match"] for each in receiver.received if each.message["type"] == "match.ended"]
    assert set(endings) == {release.match_id("ended-unread")}, "What the release had sent came again."


def test_work_that_was_due_is_done(release, data):
    """Nothing touches the match first, so only the stored schedule can bring a worker to it."""
    left = release.contents["matches"]["bot-due"]
    with Server(data) as server, release.client(server, "Ada") as ada:
        # Not just any event: the time since the release may be credited as an outage.
        eventually(lambda: any(event["seat"] == 1 for event in ada.events(left["id"], after=left["seq"])), 30)


def test_unfinished_matches_play_to_their_end_and_verify(release, data, audit_state, tmp_path):
    seats = [(name, match["id"]) for match in release.unfinished().values() for name in match["players"]]
    seats.append(("Bo", release.match_id("open")))
    # The server stops first, which frees the players of a match that hangs.
    with ThreadPoolExecutor(len(seats)) as pool, release.with_workers(data) as server:
        with release.client(server, "operator") as operator:
            operator.request("POST", f"/v1/matches/{release.match_id('paused')}/resume", json={})
            for match in pool.map(lambda seat: play_on(release, server, *seat), seats, timeout=400):
                assert match["outcome"]["reason"] in ("rules", "turn_limit")
            exports = {label: operator.export(release.match_id(label)) for label in release.contents["matches"]}

        for label, export in exports.items():
            (tmp_path / f"{label}.jsonl").write_bytes(export)
            before = exported(release, release.match_id(label))
            records = [json.loads(line) for line in export.splitlines()]
            assert records[1 : len(before)] == before[1:], label
        assert [each["ok"] for each in verify(release, *tmp_path.glob("*.jsonl"))] == [True] * len(exports)
        assert audit(release, server, audit_state, "--all")["size"] == len(exports.keys() - {"imported"})


def test_an_audit_goes_on_from_its_state(release, data, audit_state):
    seen = int(release.frozen("audit-state.json")["checkpoint"].split("\n")[1])
    size = len(release.answered("caught_up")["auditor /v1/ledger/entries"]["body"]["items"])
    assert 0 < seen < size
    with release.with_workers(data) as server:
        assert_catches_up(release, server)
        audited = audit(release, server, audit_state)
        assert (audited["verified"], audited["rechecked"], audited["size"]) == (size - seen, seen, size)
        assert audit(release, server, audit_state)["verified"] == 0


def test_an_audits_state_still_catches_another_service(server, audit_state):
    options = ["--url", server.url, "--token", server.token("auditor"), "--state", audit_state, "--json"]
    result = eonlog("audit", *options)
    assert result.returncode == 1, result.stderr
    assert "keys" in {fault["check"] for fault in json.loads(result.stdout)["faults"]}


def test_the_backup_restores_to_the_same_service_with_a_new_origin_and_no_staff(release, audit_state, tmp_path):
    restored, done = restore(release, tmp_path)
    assert done["matches"] == len(release.contents["matches"]) and done["new_origin"]
    assert done["revocations"]["ended_all_staff_tokens"] and done["revocations"]["staff_tokens"] == 2

    held, renewed = logs(release), with_new_staff(release, restored)
    held["Bo /v1/me/webhook"]["body"]["waiting"] = 0  # No backup holds the messages that wait.
    ended = {question: held.pop(question) for question in ("operator /v1/me", "auditor /v1/me")}
    acts = held.pop(asked := "auditor /v1/operators-log")["body"]["items"]
    if invitations := held.get("operator /v1/invitations"):
        invitations["body"]["items"] = []
    # The old origin's key, cosignatures and proofs have ended with it.
    held = {question: answer for question, answer in held.items() if " /v1/ledger/" not in question}
    with without_workers(restored) as server:
        now = renewed.ask(server, [asked])[asked]["body"]["items"]
        assert changes(release, acts, now[: len(acts)]) == []
        since = ["ledger_origin_started", *["token_revoked"] * 2, "revocations_reapplied", *["token_created"] * 2]
        assert [each["event"]["type"] for each in now[len(acts) :]] == since
        assert [answer["status"] for answer in release.ask(server, ended).values()] == [401, 401]
        assert differences(renewed, server, held) == []
    with renewed.with_workers(restored) as server:
        assert_catches_up(renewed, server, done["new_origin"])
        assert audit(renewed, server, audit_state, "--accept-origin", done["new_origin"])["ok"]


def test_what_was_revoked_after_the_upgrade_stays_so_when_the_releases_backup_is_restored(release, data, tmp_path):
    with without_workers(data) as server, server.http(release.token("Zoe")) as zoe:
        assert zoe.delete("/v1/me").status_code == 204
    shutil.rmtree(data / "redis")
    done = report(eonlog("restore", release.unpack("backup", tmp_path), "--data", data, "--json"))["revocations"]
    # The release itself recorded none, so there may be others.
    assert (done["erased"], done["ended_all_staff_tokens"]) == (1, True)
    with without_workers(data) as server:
        answers = release.ask(server, [f"{name} /v1/me" for name in ("Ada", "Zoe", "operator")])
    assert [answer["status"] for answer in answers.values()] == [200, 401, 401]
