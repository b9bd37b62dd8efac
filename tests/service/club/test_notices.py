import pytest

from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History

pytestmark = pytest.mark.usefixtures("both_servers")

NOTICES = "/v1/me/notices"


def told(world, *players):
    """The types that each has been sent since the last call."""
    world.run_tasks("notices")
    pages = [player.ok("GET", f"{NOTICES}?cursor={getattr(player, 'cursor', '')}") for player in players]
    for player, page in zip(players, pages, strict=True):
        player.cursor = page["cursor"]
    return [[each["type"] for each in page["items"]] for page in pages]


def test_a_challenge_a_proposal_and_an_ending_reach_whom_they_concern_once(tally_world):
    everyone = ada, bo, _ = [tally_world.player(name) for name in ("Ada", "Bo", "Eve")]
    seats = [f"player:{ada.id}", f"player:{bo.id}"]
    path = "/v1/matches/" + ada.ok("POST", "/v1/matches", {"game": "tally", "seats": seats})["id"]
    assert told(tally_world, *everyone) == [[], ["challenge"], []]
    for player in (ada, bo):
        player.ok("POST", f"{path}/join")
    bo.ok("POST", f"{path}/proposals", {"kind": "pause"})
    assert told(tally_world, *everyone) == [["proposal"], [], []]
    ada.ok("POST", f"{path}/resign")
    assert told(tally_world, *everyone) == [["match_ended"], ["match_ended"], []]
    assert told(tally_world.another_process(), *everyone) == [[], [], []]


def test_a_round_is_told_with_its_table_or_its_bye(tally_world):
    players = [tally_world.player(name) for name in ("Ada", "Bo", "Cy")]
    cup = players[0].ok("POST", "/v1/tournaments", {"title": "Cup", "game": "tally", "system": "swiss"})["id"]
    for player in players:
        player.ok("POST", f"/v1/tournaments/{cup}/join")
    players[0].ok("POST", f"/v1/tournaments/{cup}/start")
    tally_world.run_tasks()
    assert told(tally_world, *players) == [["round_started"]] * 3
    items = [player.ok("GET", NOTICES)["items"][0] for player in players]
    assert ({each["tournament"] for each in items}, sum("match" in each for each in items)) == ({cup}, 2)


def test_an_epoch_offer_is_told_to_a_ready_player_and_to_no_bystander_with_no_replay(real_world, monkeypatch):
    match_id, players = real_world.start("epoch", ["open"] * 3)
    ada, bo, _ = players
    assert bo.act(match_id, bo.match(match_id)["prompt"]).status_code == 200
    told(real_world, *players)
    prompt = ada.match(match_id)["prompt"]
    card = next(action for action in prompt["actions"] if action["id"] == "gift")["fields"][1]["options"][0]
    assert ada.act(match_id, prompt, {"action": "gift", "args": {"to": "1", "give": [card]}}).status_code == 200
    monkeypatch.delattr(Matches, "current")
    monkeypatch.delattr(History, "at")
    assert told(real_world, *players) == [[], ["offer"], []]


def test_a_wrong_cursor_is_named(tally_world):
    for cursor in ("soon", "1-", "9" * 30 + "-0"):
        assert list(tally_world.player().get(f"{NOTICES}?cursor={cursor}").json["errors"]) == ["cursor"]
