import time

import orjson

from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.projections import match_index
from eonlog.service.admin.migrations import migrate
from tests.chaos.checks import read_models
from tests.support.tally import TALLY
from tests.support.world import World


def listed(user, query=""):
    return [item["id"] for item in user.ok("GET", f"/v1/matches?{query}")["items"]]


def rows(world):
    return {match: match_index.summary_in(row) for match, row in world.redis.hgetall(match_index.ROWS).items()}


def create(user, game="epoch", **request):
    user.world.clock.advance(1)
    return user.ok("POST", "/v1/matches", {"game": game, "seats": ["open", "open"], **request})["id"]


def test_matches_are_found_by_game_status_player_and_time(world):
    ada = world.player()
    first, second = create(ada), create(ada, "age-of-eon")
    ada.ok("POST", f"/v1/matches/{second}/join")
    world.clock.advance(1)
    running, players = world.start("epoch")

    assert listed(world.spectator) == [running, second, first]
    assert listed(ada, "game=epoch&status=open") == [first]
    assert listed(ada, f"player={ada.id}") == [second]
    assert listed(ada, "since=2027-01-01T00:00:02Z&until=2027-01-01T00:00:03Z") == [second]
    players[0].ok("POST", f"/v1/matches/{running}/resign")
    ada.ok("POST", f"/v1/matches/{second}/leave")
    assert (listed(ada, "status=running"), listed(ada, "status=finished")) == ([], [running])
    assert listed(ada, f"player={ada.id}") == []


def test_pages_neither_skip_nor_repeat_and_no_cursor_names_a_private_match(world):
    ada = world.player()
    ids = [create(ada, visibility=["public", "private"][number % 2]) for number in range(9)]
    for match_id in ids:
        ada.ok("POST", f"/v1/matches/{match_id}/join")

    for user, expected in [(ada, ids), (world.staff("auditor"), ids), (world.player("Eve"), ids[::2])]:
        for query in ("limit=2", f"limit=2&player={ada.id}"):
            found, cursor = [], ""
            while cursor is not None:
                page = user.ok("GET", f"/v1/matches?{query}" + (cursor and f"&cursor={cursor}"))
                found += [item["id"] for item in page["items"]]
                cursor = page["next"]
                assert cursor is None or cursor.endswith(found[-1])
            assert found == expected[::-1]


def test_matches_are_found_by_when_they_ended_also_in_rows_that_the_release_made(real_world, monkeypatch):
    monkeypatch.setattr("eonlog.service.admin.migrations.compacting._AT_ONCE", 3)
    ada = real_world.player()
    first, second, third, _ = (create(ada, game) for game in ("epoch", "epoch", "eons", "epoch"))
    hidden = create(ada, visibility="private")
    for match_id in (third, first, second, hidden):  # At 00:00:15, 25, 35 and 45.
        real_world.clock.advance(10)
        ada.ok("POST", f"/v1/matches/{match_id}/cancel")
    real_world.run_tasks("lobby")
    stored = read_models(real_world.redis)
    real_world.redis.delete(match_index.FINISHED)
    real_world.redis.zadd(
        match_index.INDEX, {each: 0 for each in stored[match_index.FINISHED] if b"|ended|" not in each}
    )
    for match_id, row in rows(real_world).items():
        as_released = {name: value for name, value in row.items() if name not in ("rated", "takebacks")}
        real_world.redis.hset(match_index.ROWS, match_id, orjson.dumps(as_released))
    migrate(real_world.redis)
    since, at = "ended_since=2027-01-01", "2027-01-01T00:00"

    assert listed(ada, f"{since}T00:00Z") == [hidden, second, first, third]
    assert read_models(real_world.redis) == stored
    assert listed(ada, f"ended_since={at}:25Z&ended_until={at}:35Z") == [first]
    assert listed(real_world.spectator, f"ended_until={at}:59Z&game=epoch") == [second, first]
    assert listed(ada, f"{since}T00:00Z&since={at}:02Z&until={at}:05Z") == [second, third]
    assert listed(ada, f"{since}T00:00Z&status=open") == []
    cursor = ada.ok("GET", f"/v1/matches?{since}T00:00Z&limit=2")["next"]
    assert listed(ada, f"{since}T00:00Z&cursor={cursor}") == [first, third]


def test_a_finished_match_takes_a_short_row_and_shares_its_blocks(real_world):
    for _ in range(10):
        match_id, players = real_world.start()
        players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    real_world.run_tasks("lobby")
    redis = real_world.redis
    assert not redis.exists(match_index.INDEX)
    assert redis.zcard(match_index.FINISHED) <= 4
    assert max(map(len, redis.hvals(match_index.ROWS))) < 400


def test_a_row_has_its_creator_and_the_seq_of_its_last_event(real_world):
    match_id, players = real_world.start()
    path = f"/v1/matches/{match_id}"
    for step in (lambda: real_world.play(match_id, players, moves=1), lambda: players[0].post(f"{path}/resign")):
        listed(players[0])
        step()
        (row,) = real_world.spectator.ok("GET", "/v1/matches")["items"]
        assert (row["creator"], row["seq"]) == (players[0].id, len(real_world.events(match_id)))


def test_rebuild_remakes_the_index_and_the_schedule_from_the_logs(world):
    ada = world.player()
    create(ada)
    world.start("age-of-eon", ["open", "bot:random"])
    world.run_tasks()
    keys = [match_index.INDEX, *(key.decode() for key in world.redis.scan_iter("*:due:*"))]
    live = [world.redis.zrange(key, 0, -1, withscores=True) for key in keys], rows(world)

    world.redis.delete(match_index.ROWS, *keys)
    world.redis.zadd(match_index.INDEX, {"public|*|open|000000000000001|m_ghost": 0})
    world.redis.hset(match_index.ROWS, "m_ghost", "{}")
    assert world.service.rebuilder.rebuild().unreadable == {}

    assert [world.redis.zrange(key, 0, -1, withscores=True) for key in keys] == live[0]
    assert rows(world) == live[1]


def test_a_match_that_one_process_cannot_read_is_listed_by_one_that_can(world, tmp_path):
    match_id = create(world.player())
    World(world.redis, tmp_path, games=Games([TALLY])).run_tasks("lobby")
    assert listed(world.spectator) == []
    a_minute_later = f"{int(time.time() * 1000) + 61_000}-0"
    world.redis.xadd(redis_keys.feed(0), {"note": "m_other 1 2 0 action_taken"}, id=a_minute_later)
    assert listed(world.spectator) == [match_id]
