import secrets
from random import Random

import pytest
from redis.exceptions import ConnectionError as RedisAway

from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.loop import in_thread, on_loop
from eonlog.service.club.tournaments import commands
from tests.support.cups import Cup
from tests.support.tally import TALLY
from tests.support.world import World


@pytest.fixture
def club(real_redis, tmp_path):
    world = World(real_redis, tmp_path, games=Games([TALLY]))
    yield world
    on_loop(world.service.listener.close())


def points(shown):
    return {each["player"]["id"]: each["points"] for each in shown["standings"]}


def test_a_tournament_goes_from_its_creation_to_its_winner(club, monkeypatch):
    # Ids and salts decide the lot. Under some lots, the two best players never meet.
    monkeypatch.setattr(secrets, "token_bytes", Random(0).randbytes)
    cup = Cup(club, 5, rounds=3, clock={"seconds": 30}, options={"turns": 2})
    table = cup.tables()[0]
    match = club.spectator.match(table["match"])
    assert [seat["reserved_for"] for seat in match["seats"]] == table["players"]
    assert (match["tournament"], match["clock"]["seconds"], match["options"]["turns"]) == (cup.id, 30, 2)
    assert club.player("Eve").post(f"/v1/matches/{table['match']}/join").json["code"] == "match_full"

    shown = cup.finish()
    assert (shown["title"], shown["cancelled"], [each["number"] for each in shown["rounds"]]) == (
        "The Cup",
        False,
        [1, 2, 3],
    )
    first = shown["standings"][0]
    assert (first["rank"], first["player"], first["points"]) == (1, {"id": cup.creator.id, "name": "Player 0"}, 3)
    assert (sum(points(shown).values()), club.service.store.count()) == (9, 6)
    club.clock.advance(3600)
    assert not club.service.director.is_needed()

    club.redis.delete(*club.redis.keys("eonlog:{standings}:*"))
    assert "standings" in club.service.rebuilder.rebuild().rebuilt
    assert cup.shown() == shown


def test_a_draw_splits_the_point_and_an_operators_cancelling_gives_none(club):
    cup = Cup(club, 4, rounds=1, options={"turns": 1})
    drawn, cancelled = cup.tables()
    cup.sit(drawn)
    for player in drawn["players"] * 2:
        cup.players[player].act(drawn["match"], cup.players[player].match(drawn["match"])["prompt"])
    club.work()
    cup.sit(cancelled, cancelled["players"][:1])
    club.staff("operator").ok("POST", f"/v1/matches/{cancelled['match']}/cancel", {"reason": "A mistake"})
    shown = cup.shown()
    assert points(shown) == dict.fromkeys(drawn["players"], 0.5) | dict.fromkeys(cancelled["players"], 0)
    assert not any(each["withdrawn"] for each in shown["standings"])


def test_in_version_1_who_does_not_sit_down_in_time_is_withdrawn_and_the_others_split_the_point(club, monkeypatch):
    monkeypatch.setattr("eonlog.service.club.tournaments.commands.VERSION", 1)
    cup = Cup(club, 3, table_size=3, rounds=2, check_in_seconds=60)
    (table,) = cup.tables()
    *present, absent = table["players"]
    cup.sit(table, present)
    club.clock.advance(59.9)
    assert cup.tables() == [table]
    club.clock.advance(0.1)
    shown = cup.shown()
    assert points(shown) == dict.fromkeys(present, 0.5) | {absent: 0}
    assert [each["player"]["id"] for each in shown["standings"] if each["withdrawn"]] == [absent]
    assert sorted(shown["rounds"][1]["tables"][0]["players"]) == sorted(present)
    assert club.spectator.match(table["match"])["outcome"]["reason"] == "cancelled"


def test_an_outage_makes_nobody_a_no_show(club):
    club.service.uptime.beat()
    cup = Cup(club, 2, check_in_seconds=5)
    (table,) = cup.tables()
    club.clock.advance(600)
    assert cup.tables() == [table]  # Only the workers are back.
    club.clock.advance(2)
    for _ in range(5):
        club.service.uptime.beat()
        assert cup.tables() == [table]
        club.clock.advance(1)
    assert sorted(cup.shown()["rounds"][0]["tables"][0]["absent"]) == sorted(table["players"])


def test_nobody_waits_for_one_who_has_withdrawn_but_a_match_in_play_goes_on(club):
    cup = Cup(club, 4, rounds=2)
    waiting, playing = cup.tables()
    cup.sit(playing)
    for table in (waiting, playing):
        cup.players[table["players"][0]].ok("POST", f"{cup.path}/withdraw")
    assert cup.tables() == [waiting, playing]
    cup.sit(waiting, waiting["players"][1:])
    assert cup.tables() == [playing]
    cup.let_win(playing, playing["players"][0])
    (last,) = cup.tables()
    assert set(last["players"]) == {waiting["players"][1], playing["players"][1]}
    assert points(cup.shown())[playing["players"][0]] == 1


def test_a_player_cannot_deny_a_rival_the_point_by_calling_the_table_off(club):
    cup = Cup(club, 2)
    (table,) = cup.tables()
    assert cup.creator.post(f"/v1/matches/{table['match']}/cancel").status_code == 403


def test_cancelling_ends_the_tables_that_wait_and_leaves_those_in_play(club):
    cup, operator = Cup(club, 4), club.staff("operator")
    waiting, playing = cup.tables()
    cup.sit(playing)
    for _ in range(2):
        shown = operator.ok("POST", f"{cup.path}/cancel", {"reason": "Spam"})
        assert (shown["status"], shown["cancelled"]) == ("finished", True)
    assert cup.shown()["ended_at"]
    assert [club.spectator.match(each["match"])["status"] for each in (waiting, playing)] == ["finished", "running"]
    noted = [each.event["data"] for each in club.service.operators_log.read() if "tournament" in each.event["data"]]
    assert noted == [{"account": operator.id, "tournament": cup.id, "reason": "Spam"}]


@pytest.mark.parametrize("twin", [False, True], ids=["dies", "is overtaken"])
@pytest.mark.parametrize("writes", range(5))
def test_each_table_is_made_once_wherever_a_worker_stops(club, monkeypatch, writes, twin):
    cup, other, left = Cup(club, 6, rounds=1), club.another_process(), [writes]
    append = club.service.store.append

    async def stopping(what):
        left[0] -= 1
        if left[0] == -1:
            if not twin:
                raise RedisAway
            await in_thread(other.run_tasks, "standings", "tournaments")
        return await append(what)

    monkeypatch.setattr(club.service.store, "append", stopping)
    if twin:
        club.run_tasks("standings", "tournaments")
    else:
        with pytest.raises(RedisAway):
            club.run_tasks("standings", "tournaments")
        assert club.spectator.ok("GET", cup.path)["rounds"] == []  # No round shows before all its tables exist.
    assert left[0] < 0
    assert {table["match"] for table in cup.tables()} == set(club.service.store.match_ids())
    assert club.service.store.count() == 3
    assert [event["type"] for event in club.events(cup.id)[-3:]] == [
        "tournament_started",
        "round_paired",
        "round_started",
    ]


def test_a_table_that_a_failover_lost_is_made_again(club):
    cup = Cup(club, 2)
    (table,) = cup.tables()
    club.redis.delete(redis_keys.log(table["match"]), redis_keys.heads(redis_keys.partition_of(table["match"])))
    club.clock.advance(400)
    assert cup.tables() == [table]
    assert cup.finish()["standings"][0]["points"] == 1


def test_a_damaged_tournament_holds_up_no_other(club):
    damaged, sound = Cup(club, 2), Cup(club, 2)
    damaged.shown()
    club.redis.xdel(redis_keys.log(damaged.id), "2-0")
    club.clock.advance(60)
    assert sound.finish()["status"] == "finished"
    assert damaged.creator.post(f"{damaged.path}/withdraw").json["code"] == "corrupt_log"


def test_a_damaged_table_keeps_no_other_table_from_its_result(club):
    cup = Cup(club, 6, rounds=2)
    damaged, played, missed = cup.tables()
    cup.sit(damaged)
    club.redis.xdel(redis_keys.log(damaged["match"]), "2-0")
    club.service.matches.forget(damaged["match"])
    cup.let_win(played, played["players"][0])
    cup.sit(missed, missed["players"][:1])
    club.clock.advance(400)
    assert cup.tables() == [damaged]

    cup.creator.ok("POST", f"{cup.path}/cancel")
    shown = cup.shown()
    assert shown["ended_at"]
    assert {player for player, won in points(shown).items() if won} == {played["players"][0], missed["players"][0]}


def test_the_erased_and_the_suspended_are_paired_no_more(club):
    cup = Cup(club, 4, start=False)
    _, erased, suspended, last = cup.players.values()
    own = erased.ok("POST", "/v1/tournaments", {"title": "Augusta's", "game": "tally", "system": "swiss"})["id"]
    cup.creator.ok("POST", f"{cup.path}/start")
    erased.request("DELETE", "/v1/me")
    club.staff("operator").ok("PATCH", f"/v1/players/{suspended.id}", {"suspended": True, "reason": "Spam"})
    assert [set(table["players"]) for table in cup.tables()] == [{cup.creator.id, last.id}]
    left = club.spectator.ok("GET", f"/v1/tournaments/{own}")
    assert (left["title"], left["cancelled"]) == (None, True)
    club.redis.config_set("rdbcompression", "no")
    assert not any(b"Augusta" in club.redis.dump(key) for key in club.redis.scan_iter())


def test_commands_can_be_repeated_and_are_refused_out_of_turn(club, monkeypatch):
    cup, eve = Cup(club, 1, start=False), club.player("Eve")
    assert "takes 2 players" in cup.creator.post(f"{cup.path}/start").json["detail"]
    for _ in range(commands.MOST_ENTRIES):
        entrants = [
            eve.ok("POST", f"{cup.path}/{verb}")["entrants"] for verb in ("join", "join", "withdraw", "withdraw")
        ]
        assert entrants == [2, 2, 1, 1]
    assert eve.post(f"{cup.path}/join").status_code == 403
    monkeypatch.setitem(commands.MOST_PLAYERS, "swiss", 2)
    assert [club.player().post(f"{cup.path}/join").json.get("code") for _ in range(2)] == [None, "match_full"]
    assert len({cup.creator.ok("POST", f"{cup.path}/start")["seq"] for _ in range(2)}) == 1
    assert club.player().post(f"{cup.path}/join").json["code"] == "match_not_running"


def test_a_key_makes_creating_safe_to_repeat_and_lists_come_in_pages(club):
    ada, body = club.player(), {"title": "Cup", "game": "tally", "system": "swiss"}
    made = []
    for key in "aabc":
        club.clock.advance(1)
        made.append(ada.ok("POST", "/v1/tournaments", body, headers={"Idempotency-Key": key})["id"])
    assert ada.post("/v1/tournaments", body | {"title": "Other"}, headers={"Idempotency-Key": "a"}).status_code == 422
    ada.ok("POST", f"/v1/tournaments/{made[2]}/cancel")

    def listed(query):
        page = ada.ok("GET", "/v1/tournaments", query_string=query)
        return [each["id"] for each in page["items"]] + (
            listed(query | {"cursor": page["next"]}) if page["next"] else []
        )

    assert listed({"limit": 2}) == listed({"player": ada.id}) == [made[3], made[2], made[0]]
    assert (listed({"status": "finished"}), listed({"player": club.player().id})) == ([made[2]], [])


@pytest.mark.parametrize(
    "wrong",
    [
        {"clock": None},
        {"game": "chess"},
        {"system": "knockout"},
        {"table_size": 5},
        {"rounds": 0},
        {"options": {"colour": 1}},
        {"title": ""},
        {"title": "a\u202eb"},
        {"check_in_seconds": 0},
    ],
)
def test_bad_terms_are_refused_by_name(club, wrong):
    refused = club.player().post("/v1/tournaments", {"title": "Cup", "game": "tally", "system": "swiss"} | wrong)
    assert (refused.status_code, list(refused.json["errors"])) == (422, list(wrong))
    assert list(club.service.store.heads()) == []


def test_eschaton_is_played_at_tables_of_four(real_world):
    cup = Cup(real_world, 8, game="eschaton", table_size=4, rounds=2)
    first, second = cup.tables()
    cup.sit(first)
    real_world.play(first["match"], [cup.players[player] for player in first["players"]])
    outcome = real_world.spectator.match(first["match"])["outcome"]
    assert outcome["reason"] == "rules"
    shown = cup.finish()
    winners = [first["players"][seat] for seat in outcome["winners"] or range(4)]  # With none, it is a draw.
    assert shown["rounds"][0]["tables"][0]["winners"] == winners
    tables = [table["players"] for each in shown["rounds"] for table in each["tables"]]
    assert [len(players) for players in tables] == [4] * 4
    assert {len(set(players) & set(second["players"])) for players in tables[2:]} == {2}  # The fewest repeats.
    assert sum(points(shown).values()) == pytest.approx(4)
