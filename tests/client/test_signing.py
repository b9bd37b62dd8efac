"""`Client(signing_key=...)`, and the watch that it can keep on its seat."""

import json
from base64 import b64decode
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from eonlog.client import BadReceipt, BadSetting, Client, IllegalAction, InvalidRequest, new_signing_key, random_answer
from eonlog.client.signing import SIGNED_AS, SeatWatch, Signer, as_stored
from eonlog.events.exports.reading import read_export
from eonlog.games.kit import Viewer
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import describe_event
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.verification import verify
from tests.client.wiring import edit_reply, lose_reply, strike_out, wired
from tests.support.forged_moves import FORGERIES, forged
from tests.support.logs import GAME_IDS, GAMES
from tests.support.signing import key_of, signed_log


def signer(world, name="Ada", **arguments):
    return wired(world, name, signing_key=new_signing_key(), **arguments)


def assert_all_signed(match, *clients):
    keys = {client.me()["id"]: client.public_key for client in clients}
    verdict = verify(read_export(clients[0].export(match)), GAMES, player_keys=keys)
    assert verdict.ok, verdict.explain()
    assert all(seat.key.signed_only for seat in verdict.final.seats if seat.player in keys)


def at_move(world):
    """A running match in which the client is asked, its rival's client, and its line."""
    (ada, line), (bo, _) = signer(world), signer(world, "Bo")
    match = bo.join(ada.join(ada.create_match("epoch", ["open", "open"]), signed_only=True), signed_only=True)
    return ada, bo, line, ada.match(match)


def test_the_client_signs_what_the_referee_checks():
    signed = {name: kind.signed_as for name, kind in MATCH_EVENTS.items() if kind.signed_as}
    assert {name: (each.command, each.fields) for name, each in signed.items()} == SIGNED_AS


@pytest.mark.parametrize("game", GAME_IDS)
def test_random_answers_are_signed_in_their_stored_form(real_world, game):
    (client, _), random = signer(real_world), Random(1)
    match = client.join(client.create_match(game, ["open", "bot:random"])["id"], signed_only=True)
    for _ in range(20):
        if match["status"] == "running":
            match = client.act(match, random_answer(match["prompt"], random)) if match["prompt"] else client.wait(match)
    if match["status"] == "running":
        client.resign(match["id"])
    assert_all_signed(match, client)


def test_the_stored_form():
    fields = [{"name": "set"}, {"name": "order", "ordered": True}, {"name": "counts"}, {"name": "n"}]
    args = {"set": ("\U0001f3b2", "\uff21", "a"), "order": ["b", "a"], "counts": {"x": 0, "y": 2.0}, "n": 6.0}
    stored = as_stored({"actions": [{"id": "go", "fields": fields}]}, {"action": "go", "args": args})
    expected = {"set": ["a", "\uff21", "\U0001f3b2"], "order": ["b", "a"], "counts": {"y": 2}, "n": 6}
    assert json.dumps(stored) == json.dumps(expected)


def test_lost_replies_a_stand_in_and_a_change_of_seat(real_world):
    (ada, line), bo = signer(real_world), real_world.player("Bo")
    match = ada.join(ada.create_match("age-of-eon", ["open", "open"], clock={"seconds": 5}), seat=1)
    line.faults = [lose_reply]
    ada.leave(match)
    ada.join(match, seat=0, signed_only=True)
    bo.ok("POST", f"/v1/matches/{match['id']}/join")
    strike_out(real_world, match["id"], bo)
    real_world.run_tasks()
    match = ada.take_seat_back(next(ada.matches()))
    with pytest.raises(IllegalAction):
        ada.act(match, {"action": "none", "args": {"mixed": [1, "a"]}})
    line.faults = [lose_reply]
    match = ada.act(match)
    line.faults = [lose_reply]
    assert "receipt" in ada.resign(match)
    assert_all_signed(match, ada)


def test_a_take_back_a_pause_and_calling_off_are_signed(real_world):
    (ada, line), (bo, _) = signer(real_world), signer(real_world, "Bo")
    match = ada.create_match("epoch", ["open", "open"], takebacks=True)
    for client in (ada, bo):
        client.join(match, signed_only=True)
    ada.act(ada.match(match))
    bo.reply(ada.propose(match, "take_back"), True)
    ada.act(ada.match(match))
    proposed = bo.propose(match, "pause")
    line.faults = [lose_reply]
    paused = ada.reply(proposed, True)
    line.faults = [lose_reply]
    assert ada.resume(paused)["status"] == "running"
    assert ada.reply(bo.propose(match, "call_off"), True)["outcome"]["reason"] == "cancelled"
    assert_all_signed(match, ada, bo)


def test_a_second_tab_signs_again_after_the_first_has_moved(real_world):
    ada, bo, _, match = at_move(real_world)
    ada.act(match)
    assert ada.resign(match)["outcome"]["winners"] == [1]
    assert_all_signed(match, ada, bo)


@pytest.mark.parametrize(
    ("turn", "lie"), [(1, {"commitment": "0" * 64}), (1, {"seq": 2}), (2, {"hash": "0" * 64})], ids=str
)
def test_it_does_not_sign_again_over_a_history_that_contradicts_a_receipt(real_world, turn, lie):
    ada, _, line, match = at_move(real_world)
    ada.act(match)
    line.faults = [edit_reply(lambda _: None)] * turn + [edit_reply(lambda body: body.update(lie))]
    with pytest.raises(BadReceipt, match="contradicts"):
        ada.resign(match)
    assert ada.match(match)["status"] == "running"


def test_the_token_alone_still_plays_unless_the_seat_is_signed_only(real_world, caplog):
    ada, _, _, match = at_move(real_world)
    bare, other_key = (wired(real_world, None, token=ada.token, signing_key=key)[0] for key in (None, bytes(32)))
    for client in (bare, other_key):
        with pytest.raises(InvalidRequest, match="signed_only"):
            client.act(match)
    mixed = ada.join(ada.create_match("epoch", ["open", "bot:random"]))
    assert other_key.act(other_key.join(mixed))["receipt"]
    assert "does not show your key" in caplog.text
    with pytest.raises(BadSetting):
        bare.join(mixed, signed_only=True)


def test_the_forms_of_a_key(real_world):
    text = new_signing_key()
    forms = [text, f"{text}\n", b64decode(text), Ed25519PrivateKey.from_private_bytes(b64decode(text))]
    ada, _ = wired(real_world)
    carried, line = wired(real_world, None, token=f"{ada.token}.{text}")
    assert {Client(signing_key=form).public_key for form in forms} == {carried.public_key}
    assert carried.me() == ada.me()
    assert line.requests[0].headers["Authorization"] == f"Bearer {ada.token}"
    for wrong in ("", text[4:], b"short", 7):
        with pytest.raises(BadSetting, match="32 bytes"):
            Client(signing_key=wrong)


def foreign_events(export, player, seat):
    match, watch = history_of(export, GAMES).match, SeatWatch(Signer(key_of(player).secret), export.match, player)
    told = (describe_event(match, record, Viewer(seat), {}) for record in export.records)
    return [event["seq"] for event in told if watch.is_foreign(event)]


def test_the_watch_passes_an_honest_log():
    for player, seat in (("p_0", 0), ("p_1", 1), ("p_early", 1)):
        assert foreign_events(signed_log("epoch"), player, seat) == []


# A seat that shows another key is noticed by looking at it.
@pytest.mark.parametrize("name", [name for name in FORGERIES if "key_" not in name])
def test_the_watch_notices_a_forgery(name):
    forgery = forged(name, "epoch")
    seats = (("p_0", 0), ("p_1", 1), ("p_early", 1))
    assert forgery.seq in [seq for player, seat in seats for seq in foreign_events(forgery.export, player, seat)]
