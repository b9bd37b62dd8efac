import pytest

from eonlog.events.redis.redis_keys import OPERATORS_LOG


def add(player, match_id, number):
    return player.act(match_id, player.match(match_id)["prompt"], {"action": "add", "args": {"number": number}}).json


def test_a_rewind_is_made_once_shown_for_good_and_unrates_the_match(tally_world):
    match_id, players = tally_world.start("tally", options={"turns": 1})
    ada, operator, other = players[0], tally_world.staff("operator"), tally_world.another_process()
    kept, _ = add(ada, match_id, 1), add(ada, match_id, 2)
    assert ada.through(other).match(match_id)["rated"]
    path, body = f"/v1/matches/{match_id}/rewind", {"to": kept["seq"], "reason": "A bug"}
    rewound = operator.ok("POST", path, body)
    assert rewound["view"] == ada.through(other).match(match_id)["view"] == kept["view"]
    assert ada.match(match_id, f"?at={kept['seq']}")["view"] == kept["view"]

    add(ada, match_id, 5)
    again = operator.through(other).ok("POST", path, body)
    assert (again["view"]["totals"], "unchanged" in again) == ([6, 0], True)
    assert [event["type"] for event in tally_world.events(OPERATORS_LOG)].count("match_rewound") == 1

    tally_world.play(match_id, players)
    tally_world.run_tasks()
    ended = ada.match(match_id)
    assert [(each["seq"], each["to"], each["reason"]) for each in ended["rewinds"]] == [(7, 5, "A bug")]
    assert [ended["rated"], ada.ok("GET", "/v1/matches")["items"][0]["rated"]] == [False, False]
    assert ada.ok("GET", "/v1/games/tally/leaderboard")["items"] == []
    assert ada.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]


@pytest.mark.parametrize(
    "body",
    [{"to": 4}, {"reason": "x"}, {"to": "4", "reason": "x"}, {"to": True, "reason": "x"}, {"to": 9**30, "reason": "x"}],
)
def test_a_rewind_needs_an_operator_an_event_and_a_reason(tally_world, body):
    match_id, (ada, _) = tally_world.start("tally")
    path = f"/v1/matches/{match_id}/rewind"
    assert tally_world.staff("operator").post(path, body).status_code in (400, 422)
    for user in (ada, tally_world.staff("auditor")):
        assert user.post(path, {"to": 4, "reason": "x"}).status_code == 403
    assert ada.match(match_id)["seq"] == 4
