"""Signed moves through the API."""

from base64 import b64encode
from dataclasses import replace

import pytest

from eonlog.events.canonical import digest
from eonlog.loop import on_loop
from eonlog.referee import commands
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import InvalidRequest
from tests.support.forged_moves import NEUTRAL_POINT
from tests.support.logs import GAMES
from tests.support.signing import Signer, start_signed


@pytest.fixture
def world(real_world):
    return real_world


def refusal(response):
    assert list(response.json.get("errors", ()))[-1:] == ["signed"], response.text
    return response.status_code, response.json["code"]


WRONG, STALE = (422, "invalid_request"), (409, "stale_prompt")


def asked(world, match_id, signers):
    world.work()
    signer = signers[signers[0].user.match(match_id)["waiting_for"][0]["seat"]]
    return signer, signer.user.match(match_id)


def open_match(world, **request):
    signer = Signer(world.player())
    match = signer.user.ok("POST", "/v1/matches", {"game": "epoch", "seats": ["open", "open"], **request})
    return signer, match, f"/v1/matches/{match['id']}"


def assert_audit_passes(world, match_id):
    audit = world.staff("operator").ok("GET", f"/v1/matches/{match_id}/audit")
    assert audit["ok"], audit
    assert {"name": "players", "ok": True} in audit["checks"]


def test_a_seat_shows_its_key_until_it_is_left(world):
    signer, match, path = open_match(world)
    body = signer.joining(match)
    seat = signer.user.ok("POST", f"{path}/join", body)["seats"][0]
    assert (seat["public_key"], seat["signed_only"]) == (signer.key.public_key, True)
    assert world.events(match["id"])[1]["data"] == body | {"player": signer.user.id}
    assert world.another_process().spectator.match(match["id"])["seats"][0] == seat
    assert "public_key" not in signer.send(match["id"], "leave").json["seats"][0]
    assert "public_key" not in world.player().ok("POST", f"{path}/join", {"signed_only": False})["seats"][0]


def test_what_a_join_leaves_out_is_signed_as_empty_and_false(world):
    signer, match, path = open_match(world)
    body = signer.joining(match, entropy="", signed_only=False)
    signer.user.ok("POST", f"{path}/join", {"public_key": body["public_key"], "signed": body["signed"]})
    assert_audit_passes(world, match["id"])


def test_joins_that_are_refused(world):
    signer, match, path = open_match(world)
    body = signer.joining(match)
    for wrong in (
        {"public_key": body["public_key"]},
        {"signed_only": True},
        {"signed": body["signed"]},
        body | {"entropy": "other"},
        body | {"signed_only": False},
        body | {"public_key": b64encode(NEUTRAL_POINT).decode()},
        body | {"public_key": body["public_key"].rstrip("=")},
        body | {"signed": body["signed"] | {"sig": "\u00e9"}},
        body | {"signed": {"seq": 1}},
        body | {"signed": "yes"},
        Signer(world.player()).joining(match),
    ):
        assert refusal(signer.user.post(f"{path}/join", wrong)) == WRONG, wrong
    for unknown in ({"hash": "0" * 64}, {"seq": 2}, {"seq": 0, "hash": "0" * 64}):
        assert refusal(signer.user.post(f"{path}/join", signer.joining(match | unknown))) == STALE
    assert len(world.events(match["id"])) == 1


def test_no_signature_serves_twice_although_the_player_has_left(world):
    signer, match, path = open_match(world)
    joining = signer.joining(match)
    joined = signer.user.ok("POST", f"{path}/join", joining)
    assert signer.user.ok("POST", f"{path}/join", joining | {"entropy": "x"})["receipt"] == joined["receipt"]
    leaving = {"signed": signer.signed(joined, "leave")}
    left = signer.user.ok("POST", f"{path}/leave", leaving)
    assert signer.user.ok("POST", f"{path}/leave", leaving)["receipt"] == left["receipt"]
    assert world.player().post(f"{path}/leave", leaving).status_code == 403
    assert refusal(signer.user.through(world.another_process()).post(f"{path}/join", joining)) == STALE
    signer.user.ok("POST", f"{path}/join", signer.joining(left))
    late = signer.user.ok("POST", f"{path}/leave", leaving)
    assert (late["receipt"], late["you"]) == (left["receipt"], 0)


def test_a_repeated_leave_shows_no_more_of_a_private_match(world):
    _, match, path = open_match(world, visibility="private")
    signer, invite = Signer(world.player()), {"Eonlog-Invite": match["invite"]}
    joined = signer.user.ok("POST", f"{path}/join", signer.joining(match), headers=invite)
    leaving = {"signed": signer.signed(joined, "leave")}
    left = signer.user.ok("POST", f"{path}/leave", leaving)
    world.player().ok("POST", f"{path}/join", headers=invite)
    assert signer.user.ok("POST", f"{path}/leave", leaving) == left


@pytest.mark.usefixtures("both_servers")
def test_actions_that_are_refused_and_one_that_is_repeated(world):
    match_id, signers = start_signed(world)
    signer, match = asked(world, match_id, signers)
    body, path = signer.answering(match), f"/v1/matches/{match_id}/actions"
    unsigned = {name: value for name, value in body.items() if name != "signed"}
    assert refusal(signer.user.post(path, unsigned)) == WRONG
    assert refusal(signer.user.post(path, unsigned | {"signed": signer.signed(match, "resign")})) == WRONG
    before_the_prompt = signer.user.match(match_id, f"?at={match['seq'] - 1}")
    assert refusal(signer.user.post(path, signer.answering(before_the_prompt | {"prompt": match["prompt"]}))) == STALE
    assert len(world.events(match_id)) == match["seq"]
    receipt = signer.user.ok("POST", path, body)["receipt"]
    assert [signer.user.ok("POST", path, again)["receipt"] for again in (body, unsigned)] == [receipt, receipt]
    assert_audit_passes(world, match_id)


def test_a_second_tab_that_is_behind_must_sign_again(world):
    match_id, signers = start_signed(world)
    signer, match = asked(world, match_id, signers)
    path = f"/v1/matches/{match_id}"
    signer.user.ok("POST", f"{path}/actions", signer.answering(match))
    assert refusal(signer.user.post(f"{path}/resign", {"signed": signer.signed(match, "resign")})) == STALE
    resigning = {"signed": signer.signed(signer.user.match(match_id), "resign")}
    assert refusal(signer.user.post(f"{path}/resign")) == WRONG
    receipt = signer.user.ok("POST", f"{path}/resign", resigning)["receipt"]
    assert signer.user.ok("POST", f"{path}/resign", resigning)["receipt"] == receipt
    assert_audit_passes(world, match_id)


def test_a_command_with_nothing_to_do_still_needs_its_signature(world):
    match_id, (signer, _) = start_signed(world)
    assert refusal(signer.user.post(f"/v1/matches/{match_id}/return")) == WRONG
    assert refusal(signer.send(match_id, "return", "resign")) == WRONG
    assert "receipt" not in signer.send(match_id, "return").json


def test_a_seat_that_is_not_signed_only_may_mix(world):
    match_id, signers = start_signed(world, signed_only=False)
    for signs in (True, False, True, False):
        signer, match = asked(world, match_id, signers)
        body = signer.answering(match) | ({} if signs else {"signed": None})
        receipt = signer.user.ok("POST", f"/v1/matches/{match_id}/actions", body)["receipt"]
        assert ("signed" in world.events(match_id)[receipt["seq"] - 1]["data"]) == signs
    assert_audit_passes(world, match_id)


def test_a_seat_without_a_key_cannot_sign(world):
    match_id, players = world.start()
    assert refusal(Signer(players[0]).send(match_id, "resign")) == WRONG


def test_the_service_gives_up_an_erased_accounts_seats_in_its_own_name(world):
    running, (signer, _) = start_signed(world)
    _, waiting, path = open_match(world)
    signer.user.ok("POST", f"{path}/join", signer.joining(waiting))
    with pytest.raises(InvalidRequest):
        on_loop(world.service.writer.run(running, lambda draft, _: commands.resign(draft, 0)))
    world.run_tasks()
    assert signer.user.request("DELETE", "/v1/me").status_code == 204
    assert world.events(running)[-2]["data"] == {"by": "service"}
    assert world.events(waiting["id"])[-1]["data"] == {"player": signer.user.id, "by": "service"}
    assert_audit_passes(world, running)
    assert_audit_passes(world, waiting["id"])


def test_a_match_of_referee_1_plays_on_as_it_began(world):
    game, signer = GAMES["epoch"], Signer(world.player())
    new = NewMatch(game, game.standard_pack, digest(game.standard_pack.document), ["open", "open"])
    world.service.packs.for_new_match(game, "standard")
    on_loop(world.service.writer.create(replace(new, referee=1, rules=1), "m_000000000old", bytes(32)))
    path = "/v1/matches/m_000000000old"
    assert refusal(signer.user.post(f"{path}/join", signer.joining(signer.user.ok("GET", path)))) == WRONG
    signer.user.ok("POST", f"{path}/join")
    world.run_tasks()
    signer.user.request("DELETE", "/v1/me")
    assert world.events("m_000000000old")[-1]["data"] == {"player": signer.user.id}
