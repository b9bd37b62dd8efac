import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError

from eonlog.events.redis import connection
from eonlog.events.redis.batching import Batcher
from eonlog.events.redis.connection import Script
from tests.support.processes import eventually

GUARDED = Script(connection.__file__, "guarded")


def increment(batcher, key):
    return batcher.run(GUARDED, ["guard"], ["field", "", 2, "INCR", key])


@pytest.fixture
def held(any_redis, monkeypatch):
    """A batcher whose first batch stays on its way until it is let go. Gives it, that event, and the batches sent."""
    batcher, let_go, batches, pipeline = Batcher(any_redis), threading.Event(), [], any_redis.pipeline
    increment(batcher, "so that Redis knows the script")

    def holding(**options):
        batches.append(pipeline(**options))
        assert let_go.wait(30)
        if len(batches) == 2 and any_redis.exists("outage"):
            raise RedisConnectionError
        return batches[-1]

    monkeypatch.setattr(any_redis, "pipeline", holding)
    return batcher, let_go, batches


def crowd(held, keys):
    batcher, let_go, _ = held
    with ThreadPoolExecutor(len(keys) + 1) as pool:
        pool.submit(increment, batcher, "first")
        eventually(lambda: held[2])
        calls = [pool.submit(increment, batcher, key) for key in keys]
        eventually(lambda: len(batcher._waiting) == len(keys))
        let_go.set()
    return [call.exception() or call.result() for call in calls]


def test_calls_that_come_meanwhile_go_together_and_each_gets_its_own_reply(any_redis, held):
    any_redis.set("text", "not a number")
    *fine, refused = crowd(held, ["count"] * 8 + ["text"])
    assert (fine, isinstance(refused, ResponseError)) == ([1] * 8, True)
    assert (any_redis.get("count"), len(held[2])) == (b"8", 2)


def test_a_batch_that_fails_fails_all_its_calls_and_no_later_one(any_redis, held):
    any_redis.set("outage", 1)
    assert [type(each) for each in crowd(held, ["count"] * 3)] == [RedisConnectionError] * 3
    assert (increment(held[0], "count"), any_redis.get("count")) == (1, b"1")
