import gzip
from base64 import b64decode
from dataclasses import replace

import orjson
import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.referee.verification import verify
from tests.support.backups import back_up, restored_copy
from tests.support.harms import HARMS, add_rubbish, edit, lose_the_head
from tests.support.planting import rewrite


def listed(user):
    return [match["id"] for match in user.ok("GET", "/v1/matches")["items"]]


def damaged(user):
    return [each["match"] for each in user.ok("GET", "/v1/status")["damaged"]]


@pytest.mark.parametrize("harm", HARMS)
def test_damage_to_a_cached_match_is_found_and_its_closing_outlives_rebuilds_and_restores(real_world, tmp_path, harm):
    world, operator = real_world, real_world.staff("operator")
    sound, _ = world.start()
    match_id, players = world.start()
    player = next(each for each in players if each.match(match_id)["prompt"])
    prompt, other_process = player.match(match_id)["prompt"], world.another_process()
    player.through(other_process).match(match_id)
    world.run_tasks()
    harm(world, match_id)
    stored = world.redis.xrange(redis_keys.log(match_id))

    world.run_tasks("patrol")
    assert damaged(operator) == [match_id]
    assert "eonlog_damaged_matches 1" in operator.get("/metrics").text
    closing = operator.ok("POST", f"/v1/matches/{match_id}/close", {"reason": "Bad disk"})

    assert operator.ok("POST", f"/v1/matches/{match_id}/close") == closing
    noted = [record.event for record in world.service.operators_log.read() if record.event["type"] == "match_closed"]
    assert [event["data"] for event in noted] == [closing]
    assert (closing["account"], closing["reason"], match_id in closing["cause"]) == (operator.id, "Bad disk", True)
    assert player.through(other_process).act(match_id, prompt).status_code == 404
    assert world.redis.xrange(redis_keys.log(match_id)) == stored
    in_feed = operator.through(world.another_process()).ok("GET", "/v1/feed?from=start")["items"]
    assert {item["match"] for item in in_feed if item["event"]} == {sound}

    made = back_up(world, tmp_path / "backup", final=True)
    assert (made.left_out, made.damaged) == ({}, {})
    restored = restored_copy(world, tmp_path / "backup")
    world.redis.delete(redis_keys.RETIRED)
    for each in (world, restored):
        for _ in ("as it is", "rebuilt"):
            each.run_tasks()
            assert (listed(operator.through(each)), damaged(operator.through(each))) == ([sound], [])
            assert "has closed" in operator.through(each).get(f"/v1/matches/{match_id}").json["detail"]
            assert player.through(each).ok("GET", "/v1/me/prompts")["items"] == []
            due = redis_keys.due(redis_keys.partition_of(match_id), "clock")
            assert each.redis.zscore(due, match_id) is None
            assert each.service.rebuilder.rebuild().unreadable == {}


def test_an_export_never_hides_an_edit_and_the_stored_log_shows_it(real_world):
    auditor = real_world.staff("auditor")
    match_id, players = real_world.start()
    path = f"/v1/matches/{match_id}"
    players[0].ok("POST", f"{path}/resign")
    clean = auditor.get(f"{path}/export").data
    assert auditor.get(f"{path}/stored").data == clean

    records = edit(real_world, match_id)

    assert auditor.get(f"{path}/export").json["code"] == "corrupt_log"
    stored = read_export(auditor.through(real_world.another_process()).get(f"{path}/stored").data)
    assert [each.body for each in stored.records] == [
        each.body for each in real_world.service.store.read(match_id).records
    ]
    assert verify(stored, real_world.service.games).first_fault.seq == 3
    assert damaged(auditor) == [match_id]

    rewrite(real_world, match_id, records)
    real_world.run_tasks("patrol")
    assert (damaged(auditor), auditor.get(f"{path}/export").data) == ([], clean)


def test_entries_that_are_no_events_come_byte_for_byte_and_the_look_is_logged(real_world):
    operator = real_world.staff("operator")
    match_id, _ = real_world.start()
    records = real_world.service.store.read(match_id).records
    rewrite(real_world, match_id, [replace(records[0], body=records[0].body + b" "), *records[1:]])
    add_rubbish(real_world, match_id)

    _, first, *middle, last = map(orjson.loads, operator.get(f"/v1/matches/{match_id}/stored").data.splitlines())

    assert (first["entry"], b64decode(first["base64"][1])) == ("1-0", records[0].body + b" ")
    assert middle == [record.describe() for record in records[1:]]
    assert (last["entry"], [*map(b64decode, last["base64"])]) == ("99-7", [b"\xff", b"{\n"])
    assert real_world.service.operators_log.last().event["data"]["read"] == "stored"


def test_an_archived_log_comes_as_its_file(real_world):
    auditor = real_world.staff("auditor")
    match_id, players = real_world.start()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    real_world.clock.advance(8 * 24 * 3600)
    real_world.run_tasks()
    (file,) = real_world.folder.glob("archive/*/*")
    assert gzip.decompress(file.read_bytes()) == auditor.get(f"/v1/matches/{match_id}/export").data
    file.write_bytes(file.read_bytes()[:100])

    assert auditor.get(f"/v1/matches/{match_id}/stored").data == file.read_bytes()
    assert auditor.get(f"/v1/matches/{match_id}/export").json["code"] == "corrupt_log"


def test_a_closing_that_we_did_not_sign_closes_nothing(real_world):
    operator = real_world.staff("operator")
    match_id, _ = real_world.start()
    forged = orjson.dumps({"type": "match_closed", "data": {"match": match_id}})
    real_world.redis.xadd(redis_keys.log("operators"), {"event": forged, "seal": "a b c d"}, id="50-0")

    real_world.service.rebuilder.rebuild()

    assert listed(operator) == [match_id]


def test_the_patrol_comes_to_every_match_in_turn(tally_world, monkeypatch):
    monkeypatch.setattr("eonlog.workers.tasks.patrol._LOGS_A_TURN", 2)
    match_ids = [tally_world.start("tally")[0] for _ in range(5)]
    tally_world.run_tasks("lobby", "patrol")
    for match_id in match_ids:
        edit(tally_world, match_id)

    tally_world.run_tasks(*["patrol"] * 3)

    assert damaged(tally_world.staff("auditor")) == sorted(match_ids)


def test_a_rebuild_and_a_backup_name_a_match_that_has_lost_its_head(tally_world, tmp_path):
    match_id, _ = tally_world.start("tally")
    tally_world.run_tasks("lobby")
    lose_the_head(tally_world, match_id)

    assert list(tally_world.service.rebuilder.rebuild().unreadable) == [match_id]
    assert list(back_up(tally_world, tmp_path / "backup").left_out) == [match_id]
    tally_world.staff("operator").ok("POST", f"/v1/logs/{match_id}/close")
    assert tally_world.service.rebuilder.rebuild().unreadable == {}


@pytest.mark.parametrize("name", ["m_0", "t_0", "ledger"])
def test_what_is_no_log_is_not_found(tally_world, name):
    operator = tally_world.staff("operator")
    replies = operator.get(f"/v1/logs/{name}/stored"), operator.post(f"/v1/logs/{name}/close")
    assert [(each.status_code, "no such log" in each.json["detail"]) for each in replies] == [(404, True)] * 2


def test_the_patrol_comes_to_a_finished_match_too(tally_world):
    match_id, players = tally_world.start("tally")
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    tally_world.run_tasks()
    edit(tally_world, match_id)

    tally_world.clock.advance(10)
    tally_world.run_tasks("patrol")

    assert damaged(tally_world.staff("auditor")) == [match_id]
