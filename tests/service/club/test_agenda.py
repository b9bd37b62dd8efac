import pytest

pytestmark = pytest.mark.usefixtures("both_servers")

AGENDA = "/v1/me/agenda"


def items_of(player):
    return player.ok("GET", AGENDA)["items"]


def waiting(player):
    return [(each["type"], *(who["id"] for who in each["players"])) for each in items_of(player)]


def post(player, match_id, route, **body):
    return player.ok("POST", f"/v1/matches/{match_id}/{route}", body)


def test_a_challenge_a_turn_and_a_rematch_wait_until_they_are_answered(tally_world):
    ada, bo = tally_world.player("Ada"), tally_world.player("Bo")
    match_id = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": [f"player:{ada.id}", f"player:{bo.id}"]})["id"]
    assert (waiting(ada), waiting(bo)) == ([], [("challenge", ada.id)])
    bo.ok("PUT", f"/v1/me/mutes/{ada.id}")
    assert waiting(bo) == []
    for player in (ada, bo):
        post(player, match_id, "join")
    prompt, (turn,) = ada.match(match_id)["prompt"], items_of(ada)
    assert (turn["id"], turn["until"]) == (f"turn:{match_id}:{prompt['id']}", prompt["deadline"])
    assert turn["players"] == [{"id": bo.id, "name": "Bo"}]
    post(ada, match_id, "resign")
    again = post(bo, match_id, "rematch")["id"]
    assert (waiting(ada), waiting(bo)) == ([("rematch", bo.id)], [])
    post(ada, again, "decline")
    assert waiting(ada) == []


def test_bots_alone_wait_for_nobody_unless_a_clock_runs(tally_world):
    for clock, expected in ((None, []), ({"seconds": 60, "bank": 0, "per": "turn"}, [("turn",)])):
        _, (ada, _) = tally_world.start("tally", ["open", "bot:standard"], clock=clock)
        assert waiting(ada) == expected


def test_a_refusal_and_talk_wait_until_each_is_marked_as_read(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")

    def news(player):
        tally_world.run_tasks("notices")
        return [each for each in items_of(player) if each["type"] != "turn"]

    for answerer, expected in ((bo, []), (ada, [("refused", "pause")])):  # Withdrawing is no refusal.
        proposal = post(bo, match_id, "proposals", kind="pause")["proposal"]["id"]
        assert [(each["type"], each["kind"]) for each in news(ada)] == [("proposal", "pause")]
        post(answerer, match_id, f"proposals/{proposal}", accept=False)
        assert (news(ada), [(each["type"], each["kind"]) for each in news(bo)]) == ([], expected)
    post(ada, match_id, "messages", text="One")
    refusal, first = news(bo)
    post(ada, match_id, "messages", text="Two")
    for read in (refusal, first):
        bo.through(tally_world.another_process()).ok("DELETE", f"{AGENDA}/{read['id']}")
    (second,) = news(bo)
    assert (second["type"], second["players"][0]["id"]) == ("message", ada.id)
    bo.ok("DELETE", f"{AGENDA}/{second['id']}")
    assert news(bo) == []
    post(ada, match_id, "messages", text="Three")
    assert ada.request("DELETE", "/v1/me").status_code == 204
    assert news(bo) == []


def test_a_round_waits_with_its_deadline_until_its_player_sits_or_withdraws(tally_world):
    ada, bo = players = [tally_world.player(name) for name in ("Ada", "Bo")]
    path = (
        "/v1/tournaments/"
        + ada.ok("POST", "/v1/tournaments", {"title": "Cup", "game": "tally", "system": "swiss"})["id"]
    )
    for player in players:
        player.ok("POST", f"{path}/join")
    ada.ok("POST", f"{path}/start")
    tally_world.run_tasks()
    (item,), (playing,) = items_of(ada), ada.ok("GET", path)["rounds"]
    assert [item[name] for name in ("type", "title", "round", "until")] == [
        "round",
        "Cup",
        1,
        playing["check_in_until"],
    ]
    post(ada, item["match"], "join")
    assert (waiting(ada), waiting(bo)) == ([], [("round", ada.id)])
    bo.ok("POST", f"{path}/withdraw")
    assert waiting(bo) == []
