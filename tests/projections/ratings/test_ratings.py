import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from random import Random

import pytest
from openskill.models import PlackettLuce

from eonlog.events.ledger.entries import Entry
from eonlog.projections.blocks import lines_in
from eonlog.projections.follower import Follower
from eonlog.projections.ratings.results import Result
from eonlog.projections.ratings.skill import Standing, rate
from eonlog.projections.ratings.tables import HISTORY, RATINGS
from eonlog.service.admin.migrations import migrate
from tests.support.ledgers import GAMES, entries_of, let_everyone_move, resigned_match, rewrite_ledger

PLAIN = Result("age-of-eon", "standard", False, False, "rules", ["p_a", "p_b"], [0], [], 10, 1000, 0)


@pytest.fixture
def world(real_world):
    return real_world


def board(world, game="age-of-eon", query=""):
    world.run_tasks("ledger", "ratings")
    return world.spectator.ok("GET", f"/v1/games/{game}/leaderboard{query}")["items"]


def statistics(world, game="age-of-eon"):
    world.run_tasks("ledger", "ratings")
    return world.spectator.ok("GET", f"/v1/games/{game}/statistics")


def enter(world, results):
    """Results without logs, which ratings never read."""
    first = world.service.ledger.tree().size
    world.service.ledger.append(
        [Entry(f"m_{index}", 1, "h", asdict(each)) for index, each in enumerate(results, first)]
    )
    world.service.notary.sign()


def random_results(players, count, seed):
    random = Random(seed)
    for _ in range(count):
        seats = random.sample([*players, "bot:random", "bot:random", "bot:standard"], random.randint(2, 4))
        winners = random.sample(range(len(seats)), random.randint(0, 2))
        yield replace(PLAIN, game=random.choice(GAMES), seats=seats, winners=winners, events=random.randint(9, 99))


def everything(world):
    """All that is stored, to the last bit."""
    live = lambda name: RATINGS.key("live", name)  # noqa: E731
    hashes = [world.redis.hgetall(live(name)) for name in ("standings", "totals")]
    steps = [line for block in world.redis.zrange(HISTORY, 0, -1) for line in lines_in(block)]
    return hashes, world.redis.zrange(live("board"), 0, -1), steps


def pages(world, path):
    items, cursor = [], ""
    while cursor is not None:
        page = world.spectator.ok("GET", path + (cursor and f"&cursor={cursor}"))
        items, cursor = items + page["items"], page["next"]
    return items


def rated(**changes):
    result = replace(PLAIN, **changes)
    return rate(result, dict.fromkeys(result.seats, Standing()))


@pytest.mark.parametrize("game", GAMES)
def test_a_match_is_rated_as_openskill_rates_it(world, game):
    match_id, players = resigned_match(world, game, moves=True)
    model, seats = PlackettLuce(), len(players)
    [best] = model.rate([[model.rating()] for _ in players], ranks=[2] * (seats - 1) + [1])[-1]
    skill = {"rating": round(best.ordinal(), 3), "mu": round(best.mu, 3), "sigma": round(best.sigma, 3)}
    winner, record = (
        {"id": players[-1].id, "name": f"Player {seats - 1}"},
        {"matches": 1, "wins": 1, "provisional": True},
    )
    assert board(world, game)[0] == {"rank": 1, "player": winner, "bot": None} | skill | record
    path = f"/v1/players/{players[-1].id}"
    assert world.spectator.ok("GET", path) == winner | {"ratings": [{"game": game} | skill | record]}
    [step] = world.spectator.ok("GET", f"{path}/history?game={game}")["items"]
    assert (step["match"], step["result"], step["change"]) == (match_id, "win", skill["rating"])
    assert statistics(world, game)["by_seats"] == [
        {
            "seats": seats,
            "matches": 1,
            "mean_events": len(world.events(match_id)),
            "mean_seconds": 1,
            "wins_by_seat": [0] * (seats - 1) + [1],
        }
    ]


def test_a_whole_match_against_a_bot_rates_both(world):
    match_id, players = world.start(seats=["open", "bot:random"])
    world.play(match_id, players)
    winners = players[0].match(match_id)["outcome"]["winners"]
    wins = {row["bot"]: row["wins"] for row in board(world)}
    assert wins == {None: int(0 in winners), "random": int(1 in winners)}


def test_no_winner_is_a_draw_and_shared_winners_are_level():
    assert [(each.mu, each.wins) for each in rated(winners=[]).values()] == [(25, 0), (25, 0)]
    first, second, third = rated(seats=["p_a", "p_b", "p_c"], winners=[0, 1]).values()
    assert first == second
    assert (first.mu > 25 > third.mu, first.wins, third.wins) == (True, 1, 0)


def test_resigning_is_worse_than_losing_or_drawing():
    for winners in ([0], []):
        _, stayed, resigned = rated(seats=["p_a", "p_b", "p_c"], winners=winners, resigned=[2]).values()
        assert resigned.mu < stayed.mu


def test_a_bot_level_is_one_competitor_however_many_seats_it_has():
    apart = rated(seats=["p_a", "p_b", "p_c"], winners=[1])
    together = rated(seats=["p_a", "bot:random", "bot:random"], winners=[1])
    assert together["p_a"] == apart["p_a"]
    assert together["bot:random"].mu == pytest.approx((apart["p_b"].mu + apart["p_c"].mu) / 2)
    assert (together["bot:random"].matches, together["bot:random"].wins) == (1, 1)
    assert rated(seats=["bot:random"] * 2) == {"bot:random": Standing(matches=1, wins=1)}


def test_what_does_not_count(world):
    operator = world.staff("operator")
    parent, players = resigned_match(world, moves=True)
    counted = board(world), statistics(world), everything(world)
    resigned_match(world, moves=True, visibility="private")
    operator.ok("POST", f"/v1/matches/{world.start()[0]}/cancel", {"reason": "test"})
    fork = players[0].ok("POST", f"/v1/matches/{parent}/forks", {"at": 4, "seats": ["open", "bot:random"]})["id"]
    players[0].ok("POST", f"/v1/matches/{fork}/join")
    let_everyone_move(world, fork, players[:1])
    players[0].ok("POST", f"/v1/matches/{fork}/resign")
    players[0].ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open"] * 2})
    world.clock.advance(31 * 24 * 3600)
    world.work()
    enter(world, [replace(PLAIN, pack="house-rules")])
    assert (board(world), statistics(world), everything(world)) == counted
    assert len(entries_of(world)) == 6


def test_a_match_that_a_restore_marks_stays_unrated(world):
    finished, _ = resigned_match(world, moves=True)
    counted = board(world)
    running, players = world.start()
    let_everyone_move(world, running, players)
    world.service.ledger.mark_unrated([running, finished])
    world.service.notary.start_new_origin()
    players[0].ok("POST", f"/v1/matches/{running}/resign")
    assert board(world) == counted
    world.service.followers["ratings"].rebuild()
    assert (board(world), len(entries_of(world))) == (counted, 2)


def test_a_matchs_length_leaves_out_the_wait_for_players_and_pauses(world):
    operator, leaver, player = world.staff("operator"), world.player(), world.player()
    path = "/v1/matches/" + player.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", "open"]})["id"]
    rival = world.player()
    steps = [(leaver, "join"), (leaver, "leave"), (rival, "join"), (player, "join")]
    for user, action in [*steps, (operator, "pause"), (operator, "resume"), (operator, "pause"), (player, "resign")]:
        world.clock.advance(5)
        if user.ok("POST", f"{path}/{action}")["status"] == "running":
            let_everyone_move(world, path.rpartition("/")[2], [rival, player])
    assert statistics(world)["by_seats"][0]["mean_seconds"] == 10
    assert world.spectator.ok("GET", f"/v1/players/{leaver.id}")["ratings"] == []


def test_a_suspended_player_is_off_the_board_until_reinstated(world):
    players, operator = [world.player(f"Player {number}") for number in range(4)], world.staff("operator")
    enter(world, random_results([player.id for player in players], 40, seed=1))
    before, path = board(world), f"/v1/players/{players[0].id}"
    operator.ok("PATCH", path, {"suspended": True, "reason": "Cheating"})
    kept = [row for row in before if row["bot"] or row["player"]["id"] != players[0].id]
    assert len(kept) == len(before) - 1
    expected = [row | {"rank": rank} for rank, row in enumerate(kept, 1)]
    assert pages(world, "/v1/games/age-of-eon/leaderboard?limit=2") == expected
    operator.ok("PATCH", path, {"suspended": False, "reason": "Appeal"})
    assert board(world) == before


def test_an_erased_player_leaves_the_board_and_changes_nobodys_rating(world):
    players = [world.player(f"Player {number}") for number in range(7)]
    enter(world, random_results([player.id for player in players], 120, seed=1))
    before = board(world)
    assert [row["rating"] for row in before] == sorted((row["rating"] for row in before), reverse=True)
    for player in players[:3]:
        assert player.request("DELETE", "/v1/me").status_code == 204
    world.service.followers["ratings"].rebuild()
    erased = {player.id for player in players[:3]}
    kept = [row for row in before if row["bot"] or row["player"]["id"] not in erased]
    expected = [row | {"rank": rank} for rank, row in enumerate(kept, 1)]
    assert pages(world, "/v1/games/age-of-eon/leaderboard?limit=2") == expected
    for account in (players[0].id, world.staff("operator").id):
        for path in (f"/v1/players/{account}", f"/v1/players/{account}/history"):
            assert world.spectator.get(path).status_code == 404


def test_a_history_is_paged_newest_first(world):
    player = world.player()
    enter(world, [replace(PLAIN, game=GAMES[index % 2], seats=[player.id, "bot:random"]) for index in range(11)])
    world.run_tasks("ratings")
    path = f"/v1/players/{player.id}/history?limit=3"
    assert [step["match"] for step in pages(world, path)] == [f"m_{index}" for index in range(10, -1, -1)]
    assert [step["match"] for step in pages(world, f"{path}&game={GAMES[1]}")] == ["m_9", "m_7", "m_5", "m_3", "m_1"]
    assert world.spectator.get(f"{path}&game=chess").status_code == 422
    assert [world.spectator.get(f"/v1/games/chess/{each}").status_code for each in ("leaderboard", "statistics")] == [
        404
    ] * 2


def test_steps_that_a_release_stored_one_by_one_are_joined_and_stay_the_same(world):
    enter(world, random_results(["p_a", "p_b", "p_c"], 600, 0))
    world.run_tasks("ratings")
    *_, steps = before = everything(world)
    world.redis.delete(HISTORY)
    world.redis.zadd(HISTORY, dict.fromkeys(steps, 0))

    migrate(world.redis)

    assert everything(world) == before
    assert len(steps) > max(500, 5 * world.redis.zcard(HISTORY))


def test_a_rebuild_mends_damage_and_gives_the_same_figures_to_the_bit(world):
    for seed in range(9):
        enter(world, random_results(["p_a", "p_b", "p_c"], 50, seed))
        world.run_tasks("ratings")
    before = everything(world)
    world.redis.hset(RATINGS.key("live", "standings"), "epoch|p_stray", "{}")
    world.redis.delete(RATINGS.key("live", "board"))
    world.service.followers["ratings"].rebuild()
    assert everything(world) == before
    assert sum(statistics(world, game)["matches"] for game in GAMES) == 450


def test_rebuilds_beside_twin_followers_count_each_match_once(world):
    over, totals = threading.Event(), []

    def keep_at(task):
        while not over.wait(0.002):
            task(world.service.followers["ratings"])

    with ThreadPoolExecutor(4) as pool:
        twins = [pool.submit(keep_at, task) for task in (Follower.follow, Follower.rebuild) * 2]
        try:
            for seed in range(15):
                enter(world, random_results(["p_a", "p_b"], 8, seed))
                world.run_tasks("ratings")
                totals.append(sum(statistics(world, game)["matches"] for game in GAMES))
        finally:
            over.set()
        for twin in twins:
            twin.result()
    world.run_tasks("ratings")
    raced = everything(world)
    world.service.followers["ratings"].rebuild()
    assert everything(world) == raced
    assert totals[-1] == 120


def test_a_new_origin_takes_lost_matches_out_of_the_figures(world):
    resigned_match(world, moves=True)
    before = board(world)
    resigned_match(world, moves=True)
    assert board(world) != before
    rewrite_ledger(world, entries_of(world)[:1])
    world.service.notary.start_new_origin()
    world.run_tasks("ratings")
    assert world.spectator.ok("GET", "/v1/games/age-of-eon/leaderboard")["items"] == before
