"""Ratings cannot be farmed by resignations, won while absent, or saved by walking away."""

from dataclasses import asdict, replace

import pytest

from eonlog.events.ledger.entries import Entry
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.projections.ratings.results import Result
from eonlog.projections.ratings.skill import Standing, counts, rate, seat_result
from eonlog.referee.new_match import NewMatch
from tests.support.backups import back_up, restored_copy
from tests.support.ledgers import entries_of, let_everyone_move, resigned_match
from tests.support.tally import TALLY
from tests.support.world import World

PLAIN = Result("tally", "standard", False, False, "rules", ["p_a", "p_b", "p_c"], [0], [], 10, 1000, 0)


@pytest.fixture
def world(real_redis, tmp_path):
    return World(real_redis, tmp_path, games=Games([TALLY]))


def board(world, query=""):
    world.run_tasks("ledger", "ratings")
    return world.spectator.ok("GET", f"/v1/games/tally/leaderboard{query}")["items"]


def history(world, player):
    board(world)
    return player.ok("GET", f"/v1/players/{player.id}/history")["items"]


def rated(**changes):
    result = replace(PLAIN, **changes)
    return rate(result, dict.fromkeys(result.seats, Standing()))


def time_out_until_finished(world, match_id):
    while not world.spectator.match(match_id)["outcome"]:
        world.clock.advance(60)
        world.work()


@pytest.mark.parametrize("rival_moved", [True, False])
def test_resigning_before_any_move_is_a_loss_from_which_the_rival_gains_nothing(world, rival_moved):
    match_id, (ada, sock) = world.start("tally")
    if rival_moved:
        ada.act(match_id, ada.match(match_id)["prompt"])
    sock.ok("POST", f"/v1/matches/{match_id}/resign")
    (row,), (step,) = board(world), history(world, sock)
    plain_loss = rated(seats=["p_a", "p_b"], winners=[0])["p_b"]
    assert (row["player"]["id"], row["mu"], row["matches"]) == (sock.id, round(plain_loss.mu, 3), 1)
    assert (step["result"], [each["player"]["id"] for each in step["opponents"]]) == ("resigned", [ada.id])
    assert history(world, ada) == []
    assert world.spectator.ok("GET", "/v1/games/tally/statistics")["matches"] == 0


def test_staying_away_after_the_deal_is_a_loss(world):
    match_id, (ada, _) = world.start("tally", ["open", "bot:random"], clock={"seconds": 5})
    time_out_until_finished(world, match_id)
    assert [(row["player"]["id"], row["rating"] < 0) for row in board(world)] == [(ada.id, True)]
    assert [step["result"] for step in history(world, ada)] == ["loss"]


def test_under_referee_2_resigning_before_any_move_gives_nobody_a_rating(world):
    players, pack = [world.player(), world.player()], world.service.packs.for_new_match(TALLY, "standard")
    on_loop(world.service.writer.create(NewMatch(TALLY, *pack, ["open"] * 2, referee=2), "m_old", bytes(32)))
    for player in players:
        player.ok("POST", "/v1/matches/m_old/join")
    players[0].ok("POST", "/v1/matches/m_old/resign")
    assert (board(world), len(entries_of(world))) == ([], 1)


def test_a_deserter_changes_nothing_between_those_who_played():
    after = rated(winners=[0], idle=[2], resigned=[2], deserted=[2])
    assert after.pop("p_c").rating < 0
    assert after == rated(seats=["p_a", "p_b"], winners=[0])


def test_a_seat_that_never_moved_is_left_out_and_the_others_are_rated_as_without_it():
    assert rated(winners=[0, 2], idle=[2], forfeited=[2]) == rated(seats=["p_a", "p_b"])
    assert not counts(replace(PLAIN, idle=[1, 2]))


def test_a_stand_ins_win_is_placed_with_those_who_resigned():
    forfeit, resigned = rated(winners=[0], forfeited=[0]), rated(winners=[], resigned=[0])
    assert [each.mu for each in forfeit.values()] == [each.mu for each in resigned.values()]
    assert (forfeit["p_a"].wins, forfeit["p_a"].mu < 25) == (0, True)
    duel = replace(PLAIN, seats=["p_a", "p_b"], forfeited=[0])
    assert [seat_result(duel, seat) for seat in (0, 1)] == ["loss", "win"]


@pytest.mark.parametrize("clock", [{"seconds": 60}, None])
def test_walking_away_from_a_bot_is_a_loss(world, clock):
    match_id, (ada, _) = world.start("tally", ["open", "bot:random"], clock=clock, options={"turns": 9})
    let_everyone_move(world, match_id, [ada])
    world.work()
    world.clock.advance(0 if clock else 30 * 24 * 3600)
    time_out_until_finished(world, match_id)
    (row,) = history(world, ada)
    assert (row["result"], row["reason"], row["opponents"]) == (
        "loss",
        "abandoned",
        [{"player": None, "bot": "random"}],
    )
    assert row["mu"] < 25


def test_coming_back_for_the_last_move_does_not_claim_the_stand_ins_match(world):
    match_id, (ada, bo) = world.start("tally", options={"turns": 12})
    let_everyone_move(world, match_id, [ada, bo])
    while (match := bo.match(match_id))["view"]["turn"] < 12:
        if match["prompt"]:
            bo.act(match_id, match["prompt"])
        else:
            world.clock.advance(60 if match["waiting_for"] and match["waiting_for"][0]["deadline"] else 0)
            world.work()
    ada.ok("POST", f"/v1/matches/{match_id}/return")
    world.play(match_id, [ada, bo])
    assert [history(world, each)[0]["result"] for each in (ada, bo)] == ["loss", "win"]


def test_a_result_that_was_stored_by_the_first_release_counts_as_it_did(world):
    old = {name: value for name, value in asdict(PLAIN).items() if name not in ("rated", "idle", "forfeited")}
    old["seats"] = ["bot:a", "bot:b"]
    world.service.ledger.append([Entry("m_1", 1, "h", old), Entry("m_2", 1, "h", old | {"reason": "abandoned"})])
    world.service.notary.sign()
    assert [(row["bot"], row["matches"], row["wins"]) for row in board(world)] == [("a", 1, 1), ("b", 1, 0)]


def test_a_rating_settles_after_five_whole_matches_against_three_opponents():
    def after(opponents, **changes):
        standing = Standing()
        for opponent in opponents:
            result = replace(PLAIN, seats=["p_a", opponent], **changes)
            standing = rate(result, {"p_a": standing, opponent: Standing()})["p_a"]
        return standing.provisional

    assert [after("bcdbc"), after("bcdb"), after("bcbcbcbc")] == [False, True, True]
    assert [after("bcdefgh", reason="resignation", resigned=[1]), after("bcdefgh", forfeited=[1])] == [True, True]


def test_provisional_ratings_can_be_ranked_apart(world):
    results = [replace(PLAIN, seats=["bot:a", f"bot:{other}"], winners=[1]) for other in "bcdbc"]
    world.service.ledger.append([Entry(f"m_{n}", 1, "h", asdict(each)) for n, each in enumerate(results)])
    world.service.notary.sign()
    assert [(row["rank"], row["bot"]) for row in board(world, "?provisional=false")] == [(1, "a")]
    assert [row["rank"] for row in board(world, "?provisional=true")] == [1, 2, 3]


def test_the_list_of_matches_says_which_are_voided(world):
    (kept, _), (voided, _) = (resigned_match(world, "tally", moves=True) for _ in range(2))
    world.staff("operator").ok("POST", f"/v1/matches/{voided}/void", {"reason": "Collusion"})
    rows = world.spectator.ok("GET", "/v1/matches")["items"]
    assert {row["id"]: row.get("voided") for row in rows} == {kept: False, voided: True}


def test_voiding_gives_the_figures_of_a_history_without_the_match_through_rebuilds_and_restores(world, tmp_path):
    resigned_match(world, "tally", moves=True)
    without, operator = board(world), world.staff("operator")
    match_id, _ = resigned_match(world, "tally", moves=True)
    assert board(world) != without
    for _ in range(2):
        operator.ok("POST", f"/v1/matches/{match_id}/void", {"reason": "Collusion"})
    assert (board(world), len(entries_of(world))) == (without, 2)
    noted = [record.event["data"] for record in world.service.operators_log.read() if b"match_voided" in record.body]
    assert noted == [{"account": operator.id, "match": match_id, "reason": "Collusion"}]

    back_up(world, tmp_path / "backup")
    assert board(restored_copy(world, tmp_path / "backup")) == without


def test_pausing_against_a_bot_and_staying_away_is_a_loss(world):
    match_id, (ada, _) = world.start("tally", ["open", "bot:random"], options={"turns": 9})
    let_everyone_move(world, match_id, [ada])
    assert ada.ok("POST", f"/v1/matches/{match_id}/proposals", {"kind": "pause"})["status"] == "paused"
    world.clock.advance(30 * 24 * 3600)
    world.work()
    assert [(row["result"], row["reason"]) for row in history(world, ada)] == [("loss", "abandoned")]
