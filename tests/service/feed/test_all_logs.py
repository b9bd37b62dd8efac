"""`GET /v1/feed?logs=all`."""

import pytest

from eonlog.events.redis import redis_keys
from eonlog.events.store.streams import seal_of


@pytest.fixture
def world(real_world):
    return real_world


def read(user, **query):
    """The items until it is caught up, and the cursor."""
    items, page = [], {"caught_up": False}
    while not page["caught_up"]:
        page = user.ok("GET", "/v1/feed", query_string=query)
        items, query = items + page["items"], query | {"cursor": page["cursor"]}
    return items, page["cursor"]


def places(items):
    return [(item["log"], item["event"] and item["event"]["seq"]) for item in items if "log" in item]


@pytest.mark.parametrize("limit", [1, 1000])
def test_it_adds_the_tournaments_and_the_operators_log(world, limit):
    auditor = world.staff("auditor")
    match_id, players = world.start()
    cup = players[0].ok("POST", "/v1/tournaments", {"title": "Cup", "game": "age-of-eon", "system": "swiss"})["id"]
    plain, plain_cursor = read(auditor, **{"from": "start"})
    items, cursor = read(auditor, **{"from": "start", "logs": "all", "limit": limit})
    assert {item["match"] for item in plain} == {match_id}
    assert (items[: len(plain)], places(items)) == (plain, [("operators", 1), (cup, 1)])
    stored = world.service.operators_log.last()
    assert stored.event["effects"][0]["token_hash"] not in str(items)
    assert items[-2].keys() == {"log", "event"}
    assert items[-2]["event"].items() >= {"data": stored.event["data"], "hash": stored.hash, "effects": []}.items()

    world.staff("operator")
    players[1].ok("POST", f"/v1/tournaments/{cup}/join")
    assert places(read(auditor, cursor=cursor, limit=limit)[0]) == [("operators", 2), (cup, 2)]
    assert read(auditor, cursor=plain_cursor)[0] == []
    for given, logs in ((cursor, "matches"), (plain_cursor, "all"), ("", "some")):
        assert "logs" in auditor.get("/v1/feed", query_string={"cursor": given, "logs": logs}).json["errors"]
    assert players[0].get("/v1/feed?logs=all").status_code == 403


@pytest.mark.parametrize("limit", [1, 1000])
def test_the_operators_log_goes_on_after_each_damaged_entry(world, limit):
    auditor, *_ = (world.staff("auditor") for _ in range(6))
    records, key = world.service.operators_log.read(), redis_keys.log("operators")
    world.redis.delete(key)
    for record in (records[0], records[1], records[2], records[4]):
        body = record.body.replace(b"auditor", b"operator") if record.seq == 2 else record.body
        world.redis.xadd(key, {"event": body, "seal": seal_of(record)}, id=f"{record.seq}-0")
    items, _ = read(auditor, **{"from": "start", "logs": "all", "limit": limit})
    assert [seq for _, seq in places(items)] == [1, None, 3, None, 5, None]
    assert {item["error"]["code"] for item in items[1::2]} == {"corrupt_log"}
