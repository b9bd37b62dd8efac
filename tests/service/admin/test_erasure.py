import pytest
from redis.exceptions import ConnectionError

from eonlog.events.redis.connection import connect
from eonlog.runtime.private_redis import PrivateRedis
from eonlog.service.club.talk import Talk
from tests.support.processes import Server, eventually
from tests.support.world import World

SECRET = "Zebulon"
OPEN_TABLE = {"game": "epoch", "seats": ["open", "open"]}


def stored_text(redis):
    """Of every key, logs included."""
    readers = {
        b"hash": redis.hgetall,
        b"string": redis.get,
        b"set": redis.smembers,
        b"stream": redis.xrange,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1),
    }
    return repr([readers[redis.type(key)](key) for key in redis.scan_iter()])


def leave_words(player, rival, match_id):
    player.ok("POST", f"/v1/matches/{match_id}/messages", {"text": f"{SECRET} talks"})
    player.ok("POST", "/v1/reports", {"player": rival.id, "text": f"{SECRET} reports"})
    player.ok("POST", "/v1/tournaments", {"game": "epoch", "title": f"{SECRET}'s cup", "system": "swiss"})
    player.ok("POST", "/v1/matches", OPEN_TABLE | {"title": f"{SECRET}'s table"})
    cancelled = player.ok("POST", "/v1/matches", OPEN_TABLE)["id"]
    player.ok("POST", f"/v1/matches/{cancelled}/cancel", {"reason": f"{SECRET} is ill"})
    return cancelled


def assert_all_is_gone(world, match_id):
    assert SECRET not in stored_text(world.redis)
    assert world.spectator.match(match_id)["outcome"]["reason"] == "resignation"
    for kind in ("matches", "tournaments"):
        assert world.spectator.ok("GET", f"/v1/{kind}?status=open")["items"] == []


def test_a_reason_for_cancelling_shows_until_its_author_is_erased(real_world):
    match_id, (ada, bo) = real_world.start()
    ada.ok("PATCH", "/v1/me", {"name": SECRET})
    cancelled = leave_words(ada, bo, match_id)
    assert bo.match(cancelled)["cancel_reason"] == f"{SECRET} is ill"
    assert ada.request("DELETE", "/v1/me").status_code == 204
    assert "cancel_reason" not in bo.match(cancelled)
    assert_all_is_gone(real_world, match_id)


def test_what_another_process_stores_for_a_shut_account_is_swept_too(real_world, monkeypatch):
    match_id, (ada, bo) = real_world.start()
    other, account = real_world.another_process(), real_world.service.accounts.get(ada.id)
    monkeypatch.setattr(other.service.accounts, "authenticate", lambda _: account)  # It was admitted just before.
    ada.request("DELETE", "/v1/me")
    leave_words(ada.through(other), bo, match_id)
    real_world.clock.advance(2)
    real_world.run_tasks()
    assert_all_is_gone(real_world, match_id)


def test_an_erasure_that_is_cut_short_has_shut_the_account_and_is_finished_by_a_worker(real_world, monkeypatch):
    def fail(*_):
        raise ConnectionError

    match_id, (ada, bo) = real_world.start()
    leave_words(ada, bo, match_id)
    with monkeypatch.context() as patch:
        patch.setattr(Talk, "forget", fail)
        assert ada.request("DELETE", "/v1/me").status_code == 204
        assert ada.get("/v1/me").status_code == 401
        real_world.clock.advance(2)
        with pytest.raises(ConnectionError):
            real_world.run_tasks("erasures")
    assert SECRET in stored_text(real_world.redis)
    real_world.clock.advance(300)
    real_world.run_tasks("erasures")
    assert_all_is_gone(real_world, match_id)
    assert real_world.redis.keys("*erasures") == []


def is_on_disk(data):
    try:
        return any(SECRET.encode() in file.read_bytes() for file in data.rglob("*.aof*"))
    except FileNotFoundError:  # It is being rewritten.
        return True


def test_the_private_rediss_files_are_clean_after_a_stop(tmp_path):
    with PrivateRedis(tmp_path) as private:
        player = World(connect(private.url), tmp_path).player(SECRET)
        player.request("DELETE", "/v1/me")
        assert is_on_disk(tmp_path)
    assert not is_on_disk(tmp_path)


@pytest.mark.slow
def test_they_are_clean_soon_while_it_runs(tmp_path):
    with Server(tmp_path / "data") as server:
        player = server.player(SECRET)
        assert is_on_disk(server.data)
        assert player.delete("/v1/me").status_code == 204
        eventually(lambda: not is_on_disk(server.data))
