import pytest

from eonlog.client import InvalidRequest, new_signing_key
from tests.client.wiring import lose_reply, wired


def passes(request, deliver):
    return deliver(request)


@pytest.mark.parametrize("signs", [False, True], ids=["unsigned", "signed"])
def test_a_take_back_whose_reply_is_lost_is_made_once(tally_world, signs):
    client, line = wired(tally_world, signing_key=new_signing_key() if signs else None)
    match = client.create_match("tally", ["open", "open"], takebacks=True)
    client.join(match)
    match = client.fill(match, "standard")
    for number in (1, 2):
        match = client.act(match, {"action": "add", "args": {"number": number}})
    line.faults += [passes, lose_reply]
    assert client.propose(match, "take_back")["view"]["totals"] == [1, 0]
    assert client.propose(match, "take_back")["view"]["totals"] == [0, 0]


def test_signed_only_players_challenge_pause_call_off_and_meet_again(tally_world):
    ada, bo = (wired(tally_world, name, signing_key=new_signing_key())[0] for name in ("Ada", "Bo"))
    created = ada.create_match("tally", ["open", f"player:{bo.me()['id']}"], rated=False, title="Friday")
    ada.join(created, signed_only=True)
    (challenge,) = bo.challenges()
    match = bo.join(challenge, signed_only=True)
    assert (match["title"], match["rated"], list(bo.challenges())) == ("Friday", False, [])

    ada.say(match, "Shall we pause?")
    *_, unread = bo.agenda()
    assert (unread["type"], unread["match"], unread in bo.mark_as_read(unread)) == ("message", match["id"], False)

    proposed = ada.propose(match, "pause")
    with pytest.raises(InvalidRequest, match="signed_only"):
        bo.request("POST", f"/v1/matches/{match['id']}/proposals/{proposed['proposal']['id']}", json={"accept": True})
    assert bo.reply(proposed, accept=True)["status"] == "paused"
    with pytest.raises(InvalidRequest, match="signed_only"):
        bo.request("POST", f"/v1/matches/{match['id']}/resume")
    assert bo.resume(match)["status"] == "running"
    assert ada.reply(bo.propose(match, "call_off"), accept=True)["outcome"]["reason"] == "cancelled"
    assert {"name": "players", "ok": True} in ada.get(f"/v1/matches/{match['id']}/audit")["checks"]
    assert ada.decline(bo.rematch(match))["id"] == ada.match(match)["rematch"]
