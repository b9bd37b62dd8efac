"""An operator's looks at an unfinished match, through every way that shows its secrets."""

import pytest
from redis.exceptions import ConnectionError

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.referee.verification import verify
from tests.support.frames import events_of

DAY = 24 * 3600
WAYS = ("?as=1", "?as=all&at=3", "/events?as=all", "/stream?as=0", "/export", "/stored")


def marks(world, match_id):
    return [(event["seq"], event["data"]) for event in world.events(match_id) if event["type"] == "secrets_read"]


def entries(world):
    events = (record.event for record in world.service.operators_log.read())
    return [event["data"] for event in events if event["type"] == "secrets_read"]


def look(user, match_id, way="?as=all"):
    with user.get(f"/v1/matches/{match_id}{way}") as response:
        return response.status_code


@pytest.mark.usefixtures("both_servers")
@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_looking_is_in_both_logs_and_its_players_see_it(tally_world, way):
    match_id, (ada, _) = tally_world.start("tally")
    operator = tally_world.staff("operator")
    assert (ada.match(match_id)["looks"], look(operator, match_id, way)) == (0, 200)
    assert marks(tally_world, match_id) == [(5, {"account": operator.id})]
    assert [(each["account"], each["mark"]) for each in entries(tally_world)] == [(operator.id, 5)]
    assert ada.match(match_id)["looks"] == 1
    told = ada.ok("GET", f"/v1/matches/{match_id}/events")["items"][-1]
    assert told["effects"][0]["text"] == "An operator looks at this match's secrets."


def test_what_shows_no_secret_leaves_no_mark(tally_world):
    match_id, (ada, _) = tally_world.start("tally")
    operator, auditor = tally_world.staff("operator"), tally_world.staff("auditor")
    for way in ("", "?as=public", "/events", "/stream", "/pack", "/audit", "?as=9", "?as=all&at=99", "/advice?as=0"):
        look(operator, match_id, way)
    assert {look(user, match_id, way) for user in (auditor, tally_world.spectator) for way in WAYS} == {401, 403}
    assert look(ada, match_id, "?as=0") == 200
    ada.ok("POST", f"/v1/matches/{match_id}/resign")
    assert {look(operator, match_id, way) for way in WAYS} == {200}
    assert marks(tally_world, match_id) == entries(tally_world) == []


@pytest.mark.parametrize("way", ["/export", "/stored"])
def test_a_download_holds_its_own_mark(tally_world, way):
    match_id, _ = tally_world.start("tally")
    export = read_export(tally_world.staff("operator").get(f"/v1/matches/{match_id}{way}").data)
    verdict = verify(export, tally_world.service.games, allow_unfinished=True)
    assert (verdict.ok, len(verdict.final.looks)) == (True, 1)


def test_one_mark_covers_ten_minutes_of_one_operator_in_any_process(tally_world):
    match_id, _ = tally_world.start("tally", clock=None)
    first, second = tally_world.staff("operator"), tally_world.staff("operator")
    elsewhere = first.through(tally_world.another_process())
    counts = []
    for user, seconds in ((first, 0), (elsewhere, 599.999), (second, 0), (first, 0.001), (elsewhere, 0), (second, 0)):
        tally_world.clock.advance(seconds)
        counts.append(user.match(match_id, "?as=all")["looks"])
    assert counts == [1, 1, 2, 3, 3, 3]
    assert [each["mark"] for each in entries(tally_world)] == [5, 5, 6, 7, 7, 6]


@pytest.mark.usefixtures("both_servers")
def test_a_stream_that_stays_open_is_marked_again_before_it_shows_more(tally_world):
    match_id, players = tally_world.start("tally", clock=None)
    frames = events_of(tally_world.staff("operator").get(f"/v1/matches/{match_id}/stream?as=all&after=4").response)
    assert next(frames)["data"]["event"]["type"] == "secrets_read"
    for seconds, count in ((300, 1), (300, 2)):
        tally_world.clock.advance(seconds)
        tally_world.play(match_id, players, moves=1)
        assert next(frames)["data"]["event"]["type"] == "action_taken"
        assert len(marks(tally_world, match_id)) == len(entries(tally_world)) == count


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("in_the_match", [True, False])
def test_nothing_is_shown_unless_both_logs_have_the_look(tally_world, monkeypatch, way, in_the_match):
    match_id, _ = tally_world.start("tally")
    operator, store = tally_world.staff("operator"), tally_world.service.store
    append = store.append

    async def failing(what):
        if (what.stream == match_id) == in_the_match:
            raise ConnectionError
        return await append(what)

    with monkeypatch.context() as patch:
        patch.setattr(store, "append", failing)
        assert (look(operator, match_id, way), entries(tally_world)) == (503, [])
    assert look(operator, match_id, way) == 200
    assert len(marks(tally_world, match_id)) == len(entries(tally_world)) == 1


def test_a_look_at_a_damaged_log_is_in_the_operators_log_alone(tally_world):
    match_id, _ = tally_world.start("tally")
    key = redis_keys.log(match_id)
    stored = tally_world.redis.xrange(key)
    stored[1][1][b"event"] += b" "
    tally_world.redis.delete(key)
    for entry_id, fields in stored:
        tally_world.redis.xadd(key, fields, entry_id)
    assert look(tally_world.staff("operator"), match_id, "/stored") == 200
    assert tally_world.redis.xrange(key) == stored
    assert [(each["damaged"], "mark" in each) for each in entries(tally_world)] == [(True, False)]


def test_a_look_changes_no_prompt_or_deadline_and_leaves_the_schedule_alone(tally_world):
    match_id, (ada, _) = tally_world.start("tally", seats=["open", "bot:random"])
    redis, partition = tally_world.redis, redis_keys.partition_of(match_id)
    before = ada.match(match_id)
    lanes = [redis_keys.due(partition, lane) for lane in (CLOCK_LANE, BOTS_LANE)]
    for lane in lanes:
        redis.zadd(lane, {match_id: 2**45})
    redis.hset(redis_keys.stuck(partition), match_id, "{}")
    tally_world.clock.advance(5)
    look(tally_world.staff("operator"), match_id)
    assert {name for name, value in ada.match(match_id).items() if value != before[name]} == {"seq", "hash", "looks"}
    assert [redis.zscore(lane, match_id) for lane in lanes] == [2**45] * 2
    assert redis.hexists(redis_keys.stuck(partition), match_id)
    assert ada.act(match_id, before["prompt"]).status_code == 200


def test_a_look_does_not_put_off_abandonment(tally_world):
    match_id, (ada, _) = tally_world.start("tally", clock=None)
    tally_world.clock.advance(29 * DAY)
    look(tally_world.staff("operator"), match_id)
    tally_world.clock.advance(DAY)
    tally_world.work()
    assert ada.match(match_id)["outcome"]["reason"] == "abandoned"
    assert ada.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]


def test_a_rewind_takes_no_look_back(tally_world):
    match_id, players = tally_world.start("tally")
    operator = tally_world.staff("operator")
    tally_world.play(match_id, players, moves=1)
    look(operator, match_id)
    operator.ok("POST", f"/v1/matches/{match_id}/rewind", {"to": 4, "reason": "A bug"})
    assert players[0].through(tally_world.another_process()).match(match_id)["looks"] == 1
    assert operator.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]
