"""A club carries on with what it stored. That it all reads as it did is test_release_data.py's to show."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from eonlog import Client
from eonlog.client import Forbidden, InvalidRequest, Unauthenticated
from tests.frozen.checks import assert_catches_up, audit, changes, differences, play_on, restore, verify, with_new_staff
from tests.frozen.release import RELEASES, without_workers
from tests.frozen.witness import witnessing
from tests.support.processes import eonlog, eventually

WITH_A_CLUB = [release for release in RELEASES if "tournaments" in release.contents]

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", WITH_A_CLUB, ids=str)]


@pytest.fixture
def data(release, tmp_path):
    return release.unpack("data", tmp_path)


@pytest.fixture(params=["upgraded", "restored"])
def upgraded_or_restored(request, release, tmp_path):
    """The release with its staff's present tokens, its data folder, and a restore's new origin."""
    if request.param == "upgraded":
        return release, release.unpack("data", tmp_path), None
    data, done = restore(release, tmp_path)
    return with_new_staff(release, data), data, done["new_origin"]


def id_of(release, name):
    return release.contents["accounts"][name]["id"]


def verified_standings(release, server, tournament_id, folder):
    """Each player's points, as `verify` works them out from the logs."""
    exported = eonlog("tournament", "export", tournament_id, folder, "--url", server.url)
    assert exported.returncode == 0, exported.stderr
    assert {path.stat().st_mode & 0o077 for path in folder.iterdir()} == {0}
    return {row["player"]["id"]: row["points"] for row in verify(release, folder)[-1]["standings"]}


def test_the_running_tournament_plays_on_to_its_end_and_verifies(upgraded_or_restored, tmp_path):
    release, data, _ = upgraded_or_restored
    cup = release.contents["tournaments"]["running"]
    left = release.answered("logs")[f"nobody /v1/tournaments/{cup['id']}"]["body"]
    assert (left["status"], left["round"], left["planned_rounds"]) == ("running", 2, 3)

    def attend(name):
        with release.client(server, name) as player:
            return [play_on(release, server, name, table) for table in player.my_tables(cup["id"])]

    # The server stops first, which frees the players of a tournament that hangs.
    with ThreadPoolExecutor(len(cup["players"])) as pool, release.with_workers(data) as server:
        for played in pool.map(attend, cup["players"], timeout=200):
            assert played[-1]["outcome"]["reason"] == "rules"
        with release.client(server, "Ada") as ada:
            ended = ada.tournament(cup["id"])
        assert (ended["status"], ended["cancelled"], ended["round"]) == ("finished", False, 3)
        assert changes(release, left["rounds"][0], ended["rounds"][0]) == []
        assert [table["absent"] for each in ended["rounds"] for table in each["tables"]] == [[]] * 9
        points = {row["player"]["id"]: row["points"] for row in ended["standings"]}
        assert sum(points.values()) == 9
        assert verified_standings(release, server, cup["id"], tmp_path / "cup") == points


def test_the_finished_tournament_verifies_and_the_open_one_starts(release, data, tmp_path):
    finished, waiting = (release.contents["tournaments"][label]["id"] for label in ("finished", "open"))
    standings = release.answered("logs")[f"nobody /v1/tournaments/{finished}"]["body"]["standings"]
    points = {row["player"]["id"]: row["points"] for row in standings}
    with release.with_workers(data) as server, release.client(server, "Ada") as ada:
        assert verified_standings(release, server, finished, tmp_path / "cup") == points
        ada.start_tournament(waiting)
        (table,) = eventually(lambda: ada.tournament(waiting)["rounds"])[0]["tables"]
    assert set(table["players"]) == {id_of(release, "Ada"), id_of(release, "Eve")}


def test_rulings_on_the_finished_tournament_verify_and_outlast_a_restore(release, data, tmp_path):
    cup = release.contents["tournaments"]["finished"]["id"]
    path, why = f"/v1/tournaments/{cup}", {"reason": "Seen by the arbiter"}
    with release.with_workers(data) as server, server.http(release.token("operator")) as operator:
        before = operator.get(path).json()
        table, first = before["rounds"][0]["tables"][0], before["standings"][0]["player"]["id"]
        losers = [player for player in table["players"] if player not in table["winners"]]
        operator.post(f"{path}/tables/{table['match']}/result", json=why | {"winners": losers}).raise_for_status()
        ruled = operator.post(f"{path}/players/{first}/remove", json=why | {"disqualify": True}).json()
        assert ruled["rounds"][0]["tables"][0]["winners"] == losers
        assert (ruled["standings"][-1]["player"]["id"], ruled["standings"][-1]["rank"]) == (first, None)
        assert server.run("backup", tmp_path / "backup").returncode == 0

    (restored := tmp_path / "restored").mkdir()
    shutil.copy(data / "keyring.json", restored)
    assert eonlog("restore", tmp_path / "backup", "--data", restored).returncode == 0
    with release.with_workers(restored) as server, server.http() as http:
        assert http.get(path).json() == ruled
        points = {row["player"]["id"]: row["points"] for row in ruled["standings"]}
        assert verified_standings(release, server, cup, tmp_path / "cup") == points


def test_talk_and_notices_read_as_they_did_and_talk_goes_on(release, data):
    match = release.match_id("running-eons")
    with without_workers(data) as server, release.client(server, "Ada") as ada:
        assert differences(release, server, release.answered("talk")) == []
        assert ada.say(match, "Still here")["seq"] == 3
        assert [each["text"] for each in ada.messages(match)] == ["Good luck", "頑張って 🎲", "Still here"]


def test_an_offer_that_no_worker_had_seen_is_told_to_its_recipient_alone(release, data):
    match = release.match_id("offer-unread")

    def told(server, name):
        with release.client(server, name) as player:
            return [each["type"] for each in player.notices()["items"] if each.get("match") == match]

    with without_workers(data) as server:
        assert told(server, "Bo") == []
    with release.with_workers(data) as server:
        eventually(lambda: told(server, "Bo"), 30)
        assert [told(server, name) for name in ("Ada", "Bo", "Zoe")] == [[], ["offer"], []]
        with release.client(server, "Bo") as bo:
            assert [offer["status"] for offer in bo.match(match)["view"]["offers"]] == ["open"]


def test_the_suspension_reports_invitations_and_recovery_code_still_work(upgraded_or_restored):
    release, data, is_restored = upgraded_or_restored
    codes = release.contents["invitations"]
    with without_workers(data, "--sign-up", "invite") as server:
        with release.client(server, "suspended") as offender, release.client(server, "operator") as operator:
            with pytest.raises(Forbidden):
                offender.create_match("epoch", ["open", "open"])
            assert offender.me()["suspension"] == {"reason": "", "at": None}  # Its reason was written for staff.
            (report,) = operator.reports(status="open")
            assert report["talk"] is None
            assert operator.close_report(report["id"], "Renamed")["status"] == "closed"
            operator.reinstate(report["player"]["id"], "Served")
            assert not operator.request("GET", "/v1/players?name=suspended").json()["items"][0]["suspended"]

            with Client(server.url) as newcomer:
                with pytest.raises(Forbidden):
                    newcomer.sign_up("Flo", invitation=codes["revoked"])
                with pytest.raises(Forbidden) if is_restored else nullcontext():  # A restore ends them all.
                    newcomer.sign_up("Flo", invitation=codes["usable"])
            assert [each["uses_left"] for each in operator.invitations()] == ([] if is_restored else [4])

        with Client(server.url) as eve:
            eve.recover(release.contents["recovery_code"])
            assert eve.me()["id"] == id_of(release, "Eve")
        with release.client(server, "Eve") as with_the_old_token, pytest.raises(Unauthenticated):
            with_the_old_token.me()


def test_a_signed_match_still_holds_its_players_to_their_keys(release, data, tmp_path):
    match, log = release.match_id("running-signed"), tmp_path / "signed.jsonl"
    with without_workers(data) as server:
        with Client(server.url, release.token("Di")) as without_her_key, pytest.raises(InvalidRequest):
            without_her_key.request("POST", f"/v1/matches/{match}/resign", json={})
        with release.client(server, "Di") as di:
            assert di.resign(match)["status"] == "finished"
            log.write_bytes(di.export(match))
    signers = (release.contents["accounts"][name] for name in ("Cy", "Di"))
    keys = [word for each in signers for word in ("--player-key", f"{each['id']}={each['public_key']}")]
    assert [each["ok"] for each in verify(release, log, *keys)] == [True]


def test_a_take_back_that_was_proposed_can_be_accepted(release, data):
    with without_workers(data) as server, release.client(server, "Cy") as cy:
        match = cy.match(release.match_id("running-taken-back"))
        earlier = cy.match(match, at=match["proposal"]["to"])
        assert cy.reply(match, True)["view"] == earlier["view"] != match["view"]


def test_the_witness_cosigns_the_ledger_as_it_grows_and_old_proofs_hold(upgraded_or_restored, tmp_path):
    release, data, new_origin = upgraded_or_restored
    witnesses, log, proof = (tmp_path / name for name in ("witnesses.txt", "signed.jsonl", "signed.tlog-proof"))
    with without_workers(data) as server, server.http() as http:
        ledger_key = http.get("/v1/ledger/key").text.strip()
    assert ledger_key.startswith(f"{new_origin}+") if new_origin else ledger_key == release.contents["ledger_key"]
    with (
        witnessing(release.unpack("witness", tmp_path), [ledger_key], witnesses),
        release.with_workers(data, "--witnesses", witnesses) as server,
        release.client(server, "Cy") as cy,
    ):
        assert witnesses.read_text().split()[0] == release.contents["witness_key"]
        assert_catches_up(release, server, new_origin)
        assert audit(release, server, tmp_path / "audit-state.json", "--witnesses", witnesses, "--wait", 30)["ok"]
        log.write_bytes(cy.export(release.match_id("signed")))
    proof.write_text(release.answered("logs")[f"nobody /v1/ledger/proof/{release.match_id('signed')}"]["body"])
    assert [each["ok"] for each in verify(release, log, "--proof", proof, "--witnesses", witnesses)] == [True]


def test_a_feed_cursor_is_refused_as_expired(release, data):
    question = f"auditor /v1/feed?cursor={release.contents['feed_cursor']}"
    # Under the default of 7 days, it would expire by its age alone.
    with without_workers(data, "--feed-days", 3650) as server:
        answers = release.ask(server, [question])
    assert changes(release, {question: {"status": 200}}, answers) == []
    assert (answers[question]["status"], answers[question]["body"].get("code")) == (410, "cursor_expired")


def test_its_void_is_a_ruling_with_its_reason(upgraded_or_restored):
    release, data, _ = upgraded_or_restored
    with without_workers(data) as server, release.client(server, "Eve") as eve:
        match = eve.match(release.match_id("voided"))
    assert (match["voided"], match["rated"], match["winners"]) == (True, False, [])
    assert [(each["kind"], each["reason"]) for each in match["rulings"]] == [("void", "A disputed result")]
