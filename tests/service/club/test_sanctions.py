"""Suspending, erasing and removing a title: what each does, and what those whom it touches are told."""

from dataclasses import replace

import pytest

from tests.service.admin.test_erasure import SECRET, assert_all_is_gone, leave_words, stored_text
from tests.support.backups import back_up, restored_copy

WHY = {"reason": "Adverts"}
TABLE = {"game": "epoch", "seats": ["open", "open"], "title": SECRET}
CUP = {"game": "epoch", "system": "swiss", "title": SECRET}
ONCE = {"headers": {"Idempotency-Key": "a"}}
TITLED = pytest.mark.parametrize(("kind", "body"), [("matches", TABLE), ("tournaments", CUP)])


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def operator(world):
    return world.staff("operator")


def set_suspended(operator, player, suspended=True):
    return operator.ok("PATCH", f"/v1/players/{player.id}", WHY | {"suspended": suspended})


def told(player, kind):
    player.world.run_tasks()
    return [each for each in player.ok("GET", "/v1/me/notices")["items"] if each["type"] == kind]


def entries(world, event_type):
    return [each.event for each in world.service.operators_log.read() if each.event["type"] == event_type]


def stage(world, cup):
    shown = world.spectator.ok("GET", f"/v1/tournaments/{cup['id']}")
    return "cancelled" if shown["cancelled"] else shown["status"]


def test_a_suspended_player_is_told_why_and_nobody_else_is(world, operator):
    ada, bo = world.player(), world.player("Bo")
    assert ada.ok("GET", "/v1/me")["suspension"] is None
    first, _, again = set_suspended(operator, ada), world.clock.advance(5), set_suspended(operator, ada)
    assert first["suspension"] == again["suspension"] == ada.ok("GET", "/v1/me")["suspension"]
    assert first["suspension"]["reason"] == "Adverts" and first["suspension"]["at"]
    assert ada.post("/v1/matches", TABLE).json["detail"].endswith("The reason given: Adverts")
    assert [each["reason"] for each in told(ada, "suspended")] == ["Adverts"]
    assert "Adverts" not in bo.get(f"/v1/players/{ada.id}").text
    assert set_suspended(operator, ada, False)["suspension"] is None


def test_a_reason_that_was_written_for_staff_is_not_shown_until_one_is_given_for_the_player(world, operator):
    ada = world.player()
    world.service.operators_log.note(
        "player_suspended", {"account": operator.id, "player": ada.id, "reason": "Bo told"}
    )
    world.service.accounts.change(ada.id, lambda old: replace(old, suspended=True))
    assert told(ada, "suspended") == []
    assert ada.ok("GET", "/v1/me")["suspension"] == {"reason": "", "at": None}
    assert "Bo told" not in ada.post("/v1/matches", TABLE).text
    assert set_suspended(operator, ada)["suspension"]["reason"] == "Adverts"


def test_a_suspension_closes_the_open_tournaments_that_the_player_created_and_no_others(world, operator):
    ada, bo = world.player(), world.player("Bo")
    cups = [who.ok("POST", "/v1/tournaments", CUP) for who in (ada, ada, bo)]
    for cup in cups:
        for player in (ada, bo):
            player.ok("POST", f"/v1/tournaments/{cup['id']}/join")
    ada.ok("POST", f"/v1/tournaments/{cups[1]['id']}/start")
    set_suspended(operator, ada)
    assert [stage(world, cup) for cup in cups] == ["cancelled", "running", "open"]

    set_suspended(operator, ada, False)
    later = ada.ok("POST", "/v1/tournaments", CUP)
    world.service.acts.apply_all()
    assert stage(world, later) == "open"


def test_a_tournament_that_slips_in_behind_a_suspension_is_closed_by_a_worker(world, operator):
    ada = world.player()
    elsewhere = ada.through(world.another_process())
    elsewhere.ok("GET", "/v1/me")
    set_suspended(operator, ada)
    world.run_tasks()
    cup = elsewhere.ok("POST", "/v1/tournaments", CUP)
    world.run_tasks()
    assert stage(world, cup) == "cancelled"


def test_a_restore_from_before_a_suspension_keeps_its_reason_and_closes_the_tournaments(world, operator, tmp_path):
    ada = world.player()
    cup = ada.ok("POST", "/v1/tournaments", CUP)
    back_up(world, tmp_path / "backup")
    until, _ = world.clock(), world.clock.advance(60)
    suspension = set_suspended(operator, ada)["suspension"]
    back_up(world, tmp_path / "backup")
    restored = restored_copy(world, tmp_path / "backup", until=until)
    restored.run_tasks()
    assert ada.through(restored).ok("GET", "/v1/me")["suspension"] == suspension
    assert stage(restored, cup) == "cancelled"


@pytest.mark.usefixtures("both_servers")
def test_an_operator_erases_a_player_whose_token_then_gets_the_reason(world, operator):
    match_id, (ada, bo) = world.start()
    ada.ok("PATCH", "/v1/me", {"name": SECRET})
    leave_words(ada, bo, match_id)

    def erase(account_id, body=WHY):
        return operator.request("DELETE", f"/v1/players/{account_id}", json=body).status_code

    assert [erase(ada.id, {}), erase("p_nobody"), erase(operator.id)] == [422, 404, 404]
    assert [erase(ada.id), erase(ada.id)] == [204, 204]
    assert_all_is_gone(world, match_id)
    assert [each["data"] for each in entries(world, "player_erased")] == [
        {"account": operator.id, "player": ada.id} | WHY
    ]
    refused = ada.get("/v1/me")
    assert (refused.status_code, refused.json["detail"].rpartition(": ")[2]) == (401, "Adverts")
    assert [each["match"] for each in told(bo, "match_ended")] == [match_id]


@TITLED
def test_a_removed_title_gives_way_to_the_reason_everywhere_and_for_good(world, operator, kind, body):
    ada, bo = world.player(), world.player("Bo")
    made = ada.ok("POST", f"/v1/{kind}", body, **ONCE)
    path, other = f"/v1/{kind}/{made['id']}", world.another_process()
    bo.ok("POST", f"{path}/join")
    assert other.spectator.ok("GET", path)["title"] == SECRET
    replies = [operator.ok("DELETE", f"{path}/title", each) for each in (WHY, {"reason": "Again"})]
    world.clock.advance(1)
    world.service.rebuilder.rebuild()
    replies += [other.spectator.ok("GET", path), *bo.ok("GET", f"/v1/{kind}")["items"]]
    replies.append(ada.ok("POST", f"/v1/{kind}", body, **ONCE))
    assert [(each["title"], each["title_removed"]["reason"]) for each in replies] == [(None, "Adverts")] * 5
    assert len(entries(world, "title_removed")) == 1 and SECRET not in stored_text(world.redis)
    assert operator.request("DELETE", f"/v1/{kind}/{made['id']}x/title", json=WHY).status_code == 404


@TITLED
def test_the_creator_and_the_players_are_told_of_a_titles_removal(world, operator, kind, body):
    ada, bo, eve = world.player(), world.player("Bo"), world.player("Eve")
    path = f"/v1/{kind}/{ada.ok('POST', f'/v1/{kind}', body)['id']}"
    bo.ok("POST", f"{path}/join")
    operator.ok("DELETE", f"{path}/title", WHY)
    assert [len(told(each, "ruling")) for each in (ada, bo, eve)] == [1, 1, 0]


def test_a_title_goes_from_every_rematch_and_a_match_without_one_is_left_alone(world, operator):
    first, (ada, _) = world.start(title=SECRET)
    ada.ok("POST", f"/v1/matches/{first}/resign")
    second = ada.ok("POST", f"/v1/matches/{first}/rematch")["id"]
    operator.ok("DELETE", f"/v1/matches/{second}/title", WHY)
    ada.ok("POST", f"/v1/matches/{second}/cancel")
    assert [ada.match(each)["title"] for each in (first, second)] == [None, None]
    assert "title_removed" not in operator.ok("DELETE", f"/v1/matches/{world.start()[0]}/title", WHY)
    assert len(entries(world, "title_removed")) == 1


@TITLED
@pytest.mark.parametrize("existed", [True, False])
def test_no_restore_brings_a_title_back(world, operator, tmp_path, kind, body, existed):
    ada = world.player()
    if existed:
        ada.ok("POST", f"/v1/{kind}", body, **ONCE)
    back_up(world, tmp_path / "backup")
    until, _ = world.clock(), world.clock.advance(60)
    made = ada.ok("POST", f"/v1/{kind}", body, **ONCE)
    removal = operator.ok("DELETE", f"/v1/{kind}/{made['id']}/title", WHY)["title_removed"]
    back_up(world, tmp_path / "backup")
    restored = restored_copy(world, tmp_path / "backup", until=until)
    again = ada.through(restored).ok("POST", f"/v1/{kind}", body, **ONCE)
    assert (again["id"], again["title"], again["title_removed"]) == (made["id"], None, removal)
    assert SECRET not in stored_text(restored.redis)
    assert entries(restored, "revocations_reapplied")[0]["data"]["titles"] == existed
