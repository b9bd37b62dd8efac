import re

import pytest

from eonlog.games.registry import Games
from tests.support.tally import TALLY
from tests.support.world import User, World

OPEN_MATCH = {"game": "tally", "seats": ["open", "open"]}
WHY = {"reason": "Spam"}
UNREAD = dict.fromkeys(["talk", "closed_at", "closed_by", "closed_reason"])


@pytest.fixture
def make_club(real_redis, tmp_path):
    return lambda **settings: World(real_redis, tmp_path, games=Games([TALLY]), settings=settings)


@pytest.fixture
def club(make_club):
    return make_club()


def noted(world):
    events = (record.event for record in world.service.operators_log.read())
    return [(event["type"], event["data"]["reason"]) for event in events if "reason" in event["data"]]


def signed_in(world, account):
    return User(world, account["id"], account["token"])


def test_players_are_found_by_part_of_a_name_in_any_case_or_by_id(club):
    ids = []
    for name in ("Straße 100%", "STRASSE*", "Bo"):
        club.clock.advance(1)
        ids.append(club.player(name).id)
    auditor = club.staff("auditor")

    def found(**query):
        return [each["id"] for each in auditor.ok("GET", "/v1/players", query_string=query)["items"]]

    assert (found(name="strasse"), found(name="*"), found(name=ids[2])) == ([ids[1], ids[0]], [ids[1]], [ids[2]])
    assert found(limit=2, cursor=1) == [ids[1], ids[0]]
    assert "hash" not in auditor.get("/v1/players").text


def test_each_change_is_logged_once_with_its_reason_and_without_a_name(club):
    match_id, (ada, bo) = club.start("tally")
    operator, path = club.staff("operator"), f"/v1/players/{ada.id}"
    for _ in range(2):
        changed = operator.ok("PATCH", path, {"name": "Augusta", "suspended": True} | WHY)
        assert (changed["name"], changed["suspended"]) == ("Augusta", True)
    assert bo.match(match_id)["seats"][0]["player"]["name"] == "Augusta"
    operator.ok("PATCH", path, {"suspended": False, "reason": "Appeal"})
    assert noted(club) == [("player_renamed", "Spam"), ("player_suspended", "Spam"), ("player_reinstated", "Appeal")]
    assert not re.search("Augusta|Player 0", operator.get("/v1/operators-log").text)
    assert ada.act(match_id, ada.match(match_id)["prompt"]).status_code == 200

    for wrong in ({"name": "X"}, WHY, {"name": "X", "reason": " "}, {"name": "\n"} | WHY, {"suspended": "no"} | WHY):
        assert operator.request("PATCH", path, json=wrong).status_code == 422, wrong
    staff = f"/v1/players/{club.staff('operator').id}"
    assert operator.request("PATCH", staff, json={"suspended": True} | WHY).status_code == 404
    assert operator.post(f"{staff}/token", WHY).status_code == 404


@pytest.mark.usefixtures("both_servers")
def test_a_suspended_account_can_only_read_leave_resign_and_erase_itself(make_club):
    club = make_club()
    match_id, (ada, _) = club.start("tally")
    waiting = ada.ok("POST", "/v1/matches", OPEN_MATCH)["id"]
    ada.ok("POST", f"/v1/matches/{waiting}/join")
    elsewhere = ada.through(club.another_process())
    assert not elsewhere.ok("GET", "/v1/me")["suspended"]
    club.staff("operator").ok("PATCH", f"/v1/players/{ada.id}", {"suspended": True} | WHY)
    club.clock.advance(1)

    writes = [route for route in club.app.routes.values() if route.method != "GET"]
    allowed = {f"{route.method} {route.path.rpartition('/')[2]}" for route in writes if route.while_suspended}
    ways_out = {"POST leave", "POST resign", "POST withdraw", "DELETE seek", "DELETE me", "DELETE <token_id>"}
    ways_out |= {"DELETE <key>"}  # Marking a notice as read is part of reading.
    assert allowed == ways_out | {"POST sign-in", "POST code"}  # It takes a token to read the reason, or to leave.
    for route in (route for route in writes if not route.while_suspended):
        refused = elsewhere.request(route.method, re.sub(r"<.*?>", match_id, route.path), json={})
        assert refused.status_code == 403, route.path
    assert elsewhere.ok("GET", "/v1/me")["suspended"] and elsewhere.match(match_id)["prompt"]
    elsewhere.ok("POST", f"/v1/matches/{waiting}/leave")
    elsewhere.ok("POST", f"/v1/matches/{match_id}/resign")
    assert elsewhere.request("DELETE", "/v1/me").status_code == 204


def test_an_operators_new_token_shuts_out_whoever_has_the_old_one_or_the_code(club):
    ada = club.player()
    code, pending = ada.ok("POST", "/v1/me/recovery-code")["code"], signed_in(club, ada.ok("POST", "/v1/me/token"))
    new = signed_in(club, club.staff("operator").ok("POST", f"/v1/players/{ada.id}/token", {"reason": "Lost"}))
    assert [each.get("/v1/me").status_code for each in (ada, pending, new)] == [401, 401, 200]
    assert club.spectator.post("/v1/recover", {"code": code}).status_code == 401
    assert noted(club) == [("token_given", "Lost")]


def test_giving_a_token_counts_as_a_look_at_the_players_running_matches(club):
    (theirs, (ada, _)), (other, _) = club.start("tally"), club.start("tally")
    club.staff("operator").ok("POST", f"/v1/players/{ada.id}/token", WHY)
    assert [club.spectator.match(each)["looks"] for each in (theirs, other)] == [1, 0]


def test_a_recovery_code_is_spent_by_the_first_use_of_its_token(club):
    ada = club.player()
    replaced, code = (ada.ok("POST", "/v1/me/recovery-code")["code"] for _ in range(2))
    assert ada.ok("GET", "/v1/me")["has_recovery_code"]
    for wrong in (replaced, code[:-1], code[:14], "", "é" * 32):
        assert club.spectator.post("/v1/recover", {"code": wrong}).status_code == 401
    as_copied = f" {code.upper().replace('-', ' ').replace('0', 'O')}\n"
    lost, new = (
        signed_in(club, club.spectator.ok("POST", "/v1/recover", {"code": each})) for each in (code, as_copied)
    )
    assert new.id == ada.id
    assert [each.get("/v1/me").status_code for each in (ada, lost, new, ada)] == [200, 401, 200, 401]
    assert club.spectator.post("/v1/recover", {"code": code}).status_code == 401


def test_a_new_code_takes_back_the_token_that_the_old_one_gave(club):
    ada = club.player()
    thief = signed_in(club, club.spectator.ok("POST", "/v1/recover", ada.ok("POST", "/v1/me/recovery-code")))
    ada.ok("POST", "/v1/me/recovery-code")
    assert (thief.get("/v1/me").status_code, ada.ok("GET", "/v1/me")["has_recovery_code"]) == (401, True)


def test_an_accounts_open_matches_are_listed_and_cancelled_and_no_others(club):
    running, (ada, bo) = club.start("tally")
    spam = {ada.ok("POST", "/v1/matches", OPEN_MATCH | {"visibility": each})["id"] for each in ("public", "private")}
    ada.ok("POST", f"/v1/matches/{bo.ok('POST', '/v1/matches', OPEN_MATCH)['id']}/join")
    operator = club.staff("operator")
    listed = [
        {each["id"] for each in who.ok("GET", f"/v1/matches?creator={ada.id}")["items"]} for who in (operator, bo)
    ]
    assert listed[0] == spam | {running} and len(listed[1]) == 2
    assert set(operator.ok("POST", f"/v1/players/{ada.id}/cancel-open-matches", WHY)["cancelled"]) == spam
    assert {each["id"] for each in operator.ok("GET", "/v1/matches?status=finished")["items"]} == spam
    assert noted(club) == [("match_cancelled", "Spam")] * 2


def test_an_erased_accounts_open_matches_are_cancelled_if_nobody_else_sits_there(club):
    ada, bo = club.player(), club.player("Bo")
    made = [ada.ok("POST", "/v1/matches", OPEN_MATCH)["id"] for _ in range(3)]
    ada.ok("POST", f"/v1/matches/{made[1]}/join")
    bo.ok("POST", f"/v1/matches/{made[2]}/join")
    ada.request("DELETE", "/v1/me")
    assert [bo.match(each)["status"] for each in made] == ["finished", "finished", "open"]
    assert bo.ok("GET", f"/v1/matches/{made[1]}/audit")["ok"]


def test_a_report_is_read_closed_and_erased_with_its_author(club):
    match_id, (ada, bo) = club.start("tally", visibility="private")
    operator, eve, body = (
        club.staff("operator"),
        club.player("Eve"),
        {"player": bo.id, "match": match_id, "text": "Rude"},
    )
    sent, again = (ada.ok("POST", "/v1/reports", body, headers={"Idempotency-Key": "a"}) for _ in range(2))
    assert operator.ok("GET", "/v1/reports")["items"] == [sent | UNREAD | {"talk": []}] and sent == again
    assert (sent["reporter"]["id"], sent["player"]["id"], sent["match"], sent["text"]) == (ada.id, *body.values())
    for who, wrong in ((eve, "match"), (bo, "player")):
        assert list(who.post("/v1/reports", body).json["errors"]) == [wrong]
    assert ada.post("/v1/reports", body | {"text": "x" * 2001}).status_code == 422

    for who, reason in ((operator, "Warned"), (club.staff("operator"), "Too late")):
        closed = who.ok("POST", f"/v1/reports/{sent['id']}/close", {"reason": reason})
        assert (closed["status"], closed["closed_by"]["id"], closed["closed_reason"]) == (
            "closed",
            operator.id,
            "Warned",
        )
    assert ada.ok("POST", "/v1/reports", body, headers={"Idempotency-Key": "a"}) == sent | {"status": "closed"}
    kept = eve.ok("POST", "/v1/reports", {"player": bo.id, "text": "Slow"}) | UNREAD
    assert operator.ok("GET", "/v1/reports?status=open")["items"] == [kept]
    ada.request("DELETE", "/v1/me")
    assert operator.ok("GET", "/v1/reports")["items"] == [kept]
    club.clock.advance(180 * 24 * 3600)
    club.run_tasks("old-reports")
    assert club.redis.keys("*reports*") == []


def test_reports_are_limited(make_club):
    club = make_club(rate_limits="0.1")
    ada, body = club.player(), {"player": club.player().id, "text": "Rude"}
    assert [ada.post("/v1/reports", body).status_code for _ in range(3)] == [201, 201, 429]


def test_a_closed_club_admits_only_those_who_are_invited(make_club):
    club = make_club(sign_up="invite")
    operator = club.staff("operator")
    twice, revoked, expired = (operator.ok("POST", "/v1/invitations", {"uses": 2, "days": days}) for days in (2, 2, 1))

    def status(code, by=club.spectator):
        return by.post("/v1/players", {"name": "Ada", "invitation": code}).status_code

    assert operator.request("DELETE", f"/v1/invitations/{revoked['id']}").status_code == 204
    club.clock.advance(24 * 3600)
    assert [status(code) for code in (None, "", "guess", revoked["code"], expired["code"])] == [403] * 5
    assert club.spectator.post("/v1/players", {"name": "", "invitation": twice["code"]}).status_code == 422
    assert [(each["id"], each["uses_left"]) for each in operator.ok("GET", "/v1/invitations")["items"]] == [
        (twice["id"], 2)
    ]
    assert [status(twice["code"]) for _ in range(3)] == [201, 201, 403]
    assert (status(None, operator), status(None, club.staff("auditor"))) == (201, 403)
