from dataclasses import replace

import orjson
import pytest

from eonlog.events.redis import redis_keys
from eonlog.events.store.streams import head_text
from tests.support.backups import back_up, restored_copy
from tests.support.harms import HARMS, edit
from tests.support.planting import rewrite

LOG = "operators"
KEY, HEADS, CLOSE = redis_keys.log(LOG), redis_keys.heads(redis_keys.OTHER_LOGS), f"/v1/logs/{LOG}/close"


def set_the_head_back(world, _):
    world.redis.hset(HEADS, LOG, head_text(world.service.operators_log.read()[0].head))


def garble_the_last_event(world, _):
    *records, last = world.service.operators_log.read()
    rewrite(world, LOG, [*records, replace(last, body=b"\xff")])


def garble_the_last_seal(world, _):
    *records, last = world.service.operators_log.read()
    rewrite(world, LOG, [*records, replace(last, hash="two words")])


def add_rubbish_and_remove_it(world, _):
    world.redis.xdel(KEY, world.redis.xadd(KEY, {"some": "thing"}))


ALL_HARMS = [*HARMS, set_the_head_back, garble_the_last_event, garble_the_last_seal, add_rubbish_and_remove_it]


@pytest.fixture
def operator(real_world):
    """The log then has five entries."""
    first, *_ = (real_world.staff("operator") for _ in range(5))
    return first


def damaged_after_patrol(user):
    user.world.clock.advance(10)
    user.world.run_tasks("patrol")
    return [(each["match"], each["kind"]) for each in user.ok("GET", "/v1/status")["damaged"]]


@pytest.mark.parametrize("harm", ALL_HARMS)
@pytest.mark.parametrize("acts_first", [True, False])
def test_damage_shows_until_it_is_closed_and_stops_no_operator(real_world, operator, tmp_path, harm, acts_first):
    world, service = real_world, real_world.service
    assert (damaged_after_patrol(operator), operator.post(CLOSE).status_code) == ([], 403)
    harm(world, LOG)
    stored = world.redis.xrange(KEY)

    if acts_first:
        other = world.staff("operator")
        assert service.accounts.revoke(other.id)
        assert other.get("/v1/me").status_code == 401
        newest = operator.ok("GET", "/v1/operators-log/rows")["items"][0]
        assert (newest["type"], newest["fault"]) == ("token_revoked", None)
    assert damaged_after_patrol(operator) == [(LOG, "operators")]
    assert 'eonlog_damaged_logs{kind="operators"} 1' in operator.get("/metrics").text
    assert list(service.rebuilder.rebuild().unreadable) == [LOG]
    assert list(back_up(world, tmp_path / "backup").damaged) == [LOG]
    assert operator.ok("GET", "/v1/operators-log/check")["closed"] is False

    closing = operator.ok("POST", CLOSE, {"reason": "Bad disk"})

    assert operator.ok("POST", CLOSE) == closing
    assert world.redis.xrange(KEY)[: len(stored)] == stored
    assert len(operator.get(f"/v1/logs/{LOG}/stored").data.splitlines()) == 1 + world.redis.xlen(KEY)
    check = operator.ok("GET", "/v1/operators-log/check")
    assert (check["ok"], check["closed"]) == (False, True)
    assert (damaged_after_patrol(operator), service.rebuilder.rebuild().unreadable) == ([], {})

    made = back_up(world, tmp_path / "backup", final=True)
    assert (made.damaged, made.left_out) == ({}, {})
    restored = restored_copy(world, tmp_path / "backup")
    assert operator.through(restored).ok("GET", "/v1/operators-log/rows?type=damage_closed")["items"]
    assert damaged_after_patrol(operator.through(restored)) == []


@pytest.mark.parametrize("lost", ["1-0", "2-0", "5-0", "6-0", "7-0"])
def test_a_closing_covers_no_further_damage(real_world, operator, lost):
    edit(real_world, LOG)
    operator.ok("POST", CLOSE)
    real_world.staff("auditor")
    real_world.redis.xdel(KEY, lost)

    assert damaged_after_patrol(operator) == [(LOG, "operators")]
    operator.ok("POST", CLOSE)
    assert damaged_after_patrol(operator) == []


def test_a_closing_that_we_did_not_sign_or_that_is_copied_closes_nothing(real_world, operator):
    edit(real_world, LOG)
    operator.ok("POST", CLOSE)
    *records, closing = real_world.service.operators_log.read()
    unsigned = replace(closing, sig=records[0].sig, mac=records[0].mac)
    for forged in ([*records, unsigned], [*records[:4], closing]):
        rewrite(real_world, LOG, forged, move_head=True)
        real_world.service.matches.damage.clear(LOG)
        assert damaged_after_patrol(operator) == [(LOG, "operators")]


def test_a_mended_log_leaves_the_list(real_world, operator):
    records = edit(real_world, LOG)
    assert damaged_after_patrol(operator) == [(LOG, "operators")]
    stored = [orjson.loads(line) for line in operator.get(f"/v1/logs/{LOG}/stored").data.splitlines()[1:]]
    assert [line == record.describe() for line, record in zip(stored, records, strict=True)] == [1, 1, 0, 1, 1]
    rewrite(real_world, LOG, records)
    assert damaged_after_patrol(operator) == []


def test_a_long_log_is_patrolled_in_pieces_and_a_closing_meanwhile_holds(real_world, operator, monkeypatch):
    monkeypatch.setattr("eonlog.workers.tasks.patrol._EVENTS_A_TURN", 4)
    patrolled = operator.through(real_world.another_process())
    edit(real_world, LOG)
    assert [bool(damaged_after_patrol(patrolled)) for _ in range(5)] == [False, False, False, True, True]
    operator.ok("POST", CLOSE)
    assert not any(damaged_after_patrol(patrolled) for _ in range(12))


def test_a_match_can_be_closed_though_an_entry_of_this_log_cannot_be_read(real_world, operator):
    match_id, _ = real_world.start()
    garble_the_last_seal(real_world, LOG)
    edit(real_world, match_id)
    operator.ok("POST", f"/v1/logs/{match_id}/close")
    assert list(real_world.service.rebuilder.rebuild().unreadable) == [LOG]
