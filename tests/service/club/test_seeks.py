from dataclasses import replace
from random import Random

import pytest

from eonlog.service.club.seeks.board import SEEKS
from eonlog.service.club.seeks.grouping import Seeker, tables

SEEK = "/v1/me/seek"
WISH = {"game": "tally", "seats": 2}

pytestmark = pytest.mark.usefixtures("both_servers")


def seekers(world, count, **wish):
    players = [world.player(f"Seeker {number}") for number in range(count)]
    assert [player.ok("PUT", SEEK, WISH | wish)["match"] for player in players] == [None] * count
    return players


def matches_of(players):
    return [player.ok("GET", SEEK)["match"] for player in players]


def test_two_seekers_are_paired_by_another_process_and_join_themselves(tally_world):
    ada, bo = seekers(tally_world, 2)
    tally_world.another_process().run_tasks("seeks", "notices")
    match_id, same = matches_of([ada, bo])
    seats = ada.match(match_id)["seats"]
    assert (same, {seat["reserved_for"] for seat in seats}) == (match_id, {ada.id, bo.id})
    assert [seat["player"] for seat in seats] == [None, None]
    assert [(each["type"], each["match"]) for each in bo.ok("GET", "/v1/me/notices")["items"]] == [("paired", match_id)]
    assert ada.ok("PUT", SEEK, WISH)["match"] == match_id
    for player in (ada, bo):
        player.ok("POST", f"/v1/matches/{match_id}/join")
    tally_world.clock.advance(121)
    tally_world.run_tasks("seeks")
    assert (ada.match(match_id)["status"], ada.ok("PUT", SEEK, WISH)["match"]) == ("running", None)


def test_a_pairing_that_is_not_joined_is_cancelled_after_two_minutes(tally_world):
    ada, _ = seekers(tally_world, 2)
    tally_world.run_tasks("seeks")
    match_id = ada.ok("DELETE", SEEK)["match"]
    for seconds, status in ((119, "open"), (1, "finished")):
        tally_world.clock.advance(seconds)
        tally_world.run_tasks("seeks")
        assert ada.match(match_id)["status"] == status
    assert not tally_world.service.seeks.is_in_use()


def test_a_seek_lapses_a_minute_after_its_last_request(tally_world):
    (ada,), (bo,) = seekers(tally_world, 1), seekers(tally_world, 1, clock=None)
    tally_world.clock.advance(59)
    bo.ok("GET", SEEK)
    tally_world.clock.advance(1)
    late = seekers(tally_world, 1) + seekers(tally_world, 1, clock=None)
    tally_world.run_tasks("seeks")
    assert ada.get(SEEK).status_code == 404
    assert matches_of(late) == [None, bo.ok("GET", SEEK)["match"] or "a match"]


def test_a_twin_with_a_stale_view_pairs_nobody_twice_and_a_death_loses_no_pairing(tally_world):
    players, board = seekers(tally_world, 3), tally_world.service.seeks
    first, second, third = sorted(board.unpaired(), key=lambda seek: [each.id for each in players].index(seek.player))
    board.pair("m_000000000001", [first, second])
    board.pair("m_000000000002", [third, second])
    assert matches_of(players) == [None] * 3
    assert players[0].ok("PUT", SEEK, WISH)["match"] is None
    tally_world.another_process().run_tasks("seeks")
    assert matches_of(players) == ["m_000000000001", "m_000000000001", None]


def test_a_live_seek_is_paired_only_while_its_player_keeps_asking(tally_world):
    (ada,) = seekers(tally_world, 1, live=True)
    tally_world.clock.advance(5)
    (bo,) = seekers(tally_world, 1)
    tally_world.run_tasks("seeks")
    assert matches_of([bo, ada]) == [None, None]
    tally_world.run_tasks("seeks")
    assert None not in matches_of([bo, ada])


@pytest.mark.parametrize("live", [True, False])
def test_starting_another_match_ends_a_live_seek_alone(tally_world, live):
    ada, bo = seekers(tally_world, 2, live=live)
    tally_world.clock.advance(1)
    other = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", "bot:standard"]})["id"]
    ada.ok("POST", f"/v1/matches/{other}/join")
    tally_world.run_tasks("seeks")
    assert (ada.get(SEEK).status_code, matches_of([bo]) == [None]) == ((404, True) if live else (200, False))
    ada.ok("PUT", SEEK, WISH | {"live": live})
    tally_world.run_tasks("seeks")
    assert None not in matches_of([ada, bo])


@pytest.mark.parametrize(("live", "allowed"), [(True, 10), (False, 120)])
def test_a_search_goes_on_in_its_place_when_the_other_does_not_come_in_their_time(tally_world, live, allowed):
    (ada,), _ = seekers(tally_world, 1, live=True), seekers(tally_world, 1, live=live)
    tally_world.run_tasks("seeks")
    paired = ada.ok("GET", SEEK)
    ada.ok("POST", f"/v1/matches/{paired['match']}/join")
    for _ in range(allowed):
        assert ada.ok("GET", SEEK) == paired
        tally_world.clock.advance(1)
        tally_world.run_tasks("seeks")
    assert (ada.match(paired["match"])["status"], ada.ok("GET", SEEK)) == ("finished", paired | {"match": None})
    (cy,) = seekers(tally_world, 1)
    tally_world.run_tasks("seeks")
    assert matches_of([ada]) == matches_of([cy]) != [None]


def test_giving_up_a_live_seek_frees_the_others_at_once(tally_world):
    ada, bo = seekers(tally_world, 2, live=True)
    tally_world.run_tasks("seeks")
    ada.ok("POST", f"/v1/matches/{matches_of([ada])[0]}/join")
    bo.ok("DELETE", SEEK)
    assert matches_of([ada]) == [None]


def test_rows_without_live_are_found_again_by_their_bytes(tally_world):
    """As release 1.1 stored them."""
    ada, board = tally_world.player(), tally_world.service.seeks
    row = f'{{"player":"{ada.id}","game":"tally","seats":2,"clock":null,"skill":25.0,"since":1,"match":null}}'
    board.redis.hset(SEEKS.key("rows"), ada.id, row)
    board.redis.zadd(SEEKS.key("pairings"), {'["m_000000000001","uninstalled",null,["p_a","p_b"]]': 0})
    tally_world.run_tasks("seeks")
    assert not board.is_in_use()


def test_a_wrong_seek_names_its_field(tally_world):
    ada = tally_world.player()
    for field, value in (("game", "chess"), ("seats", 99), ("seats", "2"), ("clock", {"seconds": 0})):
        assert field in next(iter(ada.request("PUT", SEEK, json=WISH | {field: value}).json["errors"]))


def test_the_nearest_in_skill_meet_and_the_reach_widens():
    assert [*tables([Seeker("a", 25, 1), Seeker("b", 27, 0), Seeker("c", 24, 0)], 2)] == [["c", "a"]]
    assert [[*tables([Seeker("a", 20, waited), Seeker("b", 33, 0)], 2)] for waited in (19, 20)] == [[], [["a", "b"]]]


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_after_long_enough_all_but_the_odd_ones_have_one_table(seats):
    random = Random(seats)
    for count in range(30):
        made = [*tables([Seeker(str(each), random.uniform(5, 45), 80) for each in range(count)], seats)]
        assert len({player for table in made for player in table}) == len(made) * seats == count - count % seats


def test_giving_up_shows_a_pairing_whose_match_no_worker_has_made(tally_world):
    (ada, _), board = seekers(tally_world, 2), tally_world.service.seeks
    board.pair("m_000000000001", board.unpaired())
    assert ada.ok("DELETE", SEEK)["match"] == "m_000000000001"


def test_a_pairing_that_cannot_be_made_ends_its_seeks(tally_world):
    players, board = seekers(tally_world, 2), tally_world.service.seeks
    for player in players:
        board.change(player.id, lambda seek: replace(seek, game="uninstalled"))
    tally_world.run_tasks("seeks")
    assert [player.get(SEEK).status_code for player in players] == [404, 404]
