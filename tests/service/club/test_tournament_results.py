"""A table counts in the standings as its match does in the ratings."""

import pytest

from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.projections.matches.views import timestamp
from eonlog.service.club.tournaments import commands
from tests.support.cups import Cup
from tests.support.tally import TALLY
from tests.support.world import World


@pytest.fixture
def club(real_redis, tmp_path):
    world = World(real_redis, tmp_path, games=Games([TALLY]))
    yield world
    on_loop(world.service.listener.close())


def let_a_stand_in_win(club, size):
    """The first seat takes the lead and walks away. Gives the cup, and the players by seat."""
    cup = Cup(club, size, table_size=size, rounds=1, clock={"seconds": 1}, options={"turns": 6})
    (table,) = cup.tables()
    cup.sit(table)
    match_id, (leaver, *stayers) = table["match"], (cup.players[each] for each in table["players"])
    leaver.act(match_id, leaver.match(match_id)["prompt"], {"action": "add", "args": {"number": 9}})
    while not (outcome := leaver.match(match_id)["outcome"]):
        if asked := [(each, prompt) for each in stayers if (prompt := each.match(match_id)["prompt"])]:
            for each, prompt in asked:
                each.act(match_id, prompt, {"action": "add", "args": {"number": 0}})
        else:
            club.clock.advance(1)
            club.work()
    assert outcome["winners"] == [0]
    return cup, [leaver, *stayers]


def points(cup, players):
    by_id = {each["player"]["id"]: each["points"] for each in cup.shown()["standings"]}
    return [by_id[each.id] for each in players]


@pytest.mark.parametrize(
    ("expected", "rated_as"), [([0, 1], ["loss", "win"]), ([0, 0.5, 0.5], ["loss", "draw", "draw"])]
)
def test_whoever_leaves_their_seat_to_a_stand_in_cannot_win_the_table(club, expected, rated_as):
    cup, players = let_a_stand_in_win(club, len(expected))
    assert points(cup, players) == expected
    club.run_tasks("ledger", "ratings")
    assert [each.ok("GET", f"/v1/players/{each.id}/history")["items"][0]["result"] for each in players] == rated_as


def test_in_a_tournament_of_version_1_the_stand_ins_win_still_counts(club, monkeypatch):
    monkeypatch.setattr(commands, "VERSION", 1)
    assert points(*let_a_stand_in_win(club, 2)) == [1, 0]


def test_a_pause_that_is_left_ends_by_itself_at_the_time_shown(club):
    cup = Cup(club, 2)
    (table,) = cup.tables()
    cup.sit(table)
    (ada, bo), path = cup.players.values(), f"/v1/matches/{table['match']}"
    proposal = ada.ok("POST", f"{path}/proposals", {"kind": "pause"})["proposal"]
    paused = bo.ok("POST", f"{path}/proposals/{proposal['id']}", {"accept": True})
    assert paused["paused_until"] == timestamp(club.clock() + 600_000)
    assert "pauses_spent" not in paused
    club.clock.advance(600)
    club.work()
    assert ada.match(table["match"])["pauses_spent"] is True
    assert (ada.match(table["match"])["status"], club.events(table["match"])[-1]["data"]["ran_out"]) == (
        "running",
        True,
    )
