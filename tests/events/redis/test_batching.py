import asyncio
import threading

import pytest
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError

from eonlog.events.redis import connection
from eonlog.events.redis.batching import Batcher
from eonlog.events.redis.connection import Script
from eonlog.steps import finish, finish_on_loop
from tests.support.loop_app import on_loop

GUARDED = Script(connection.__file__, "guarded")


def increment(batcher, key):
    return batcher.run(GUARDED, ["guard"], ["field", "", 2, "INCR", key])


@pytest.fixture
def held(any_redis, monkeypatch):
    """A batcher whose first batch stays on its way until it is let go. Gives it, that event, and the batches sent."""
    batcher, let_go, batches, pipeline = Batcher(any_redis), threading.Event(), [], any_redis.pipeline
    finish(increment(batcher, "so that Redis knows the script"))

    def holding(**options):
        batches.append(pipeline(**options))
        assert let_go.wait(30)
        if len(batches) == 2 and any_redis.exists("outage"):
            raise RedisConnectionError
        return batches[-1]

    monkeypatch.setattr(any_redis, "pipeline", holding)
    return batcher, let_go, batches


async def crowd(held, keys):
    batcher, let_go, batches = held
    first = asyncio.create_task(finish_on_loop(increment(batcher, "first")))
    while not batches:
        await asyncio.sleep(0.001)
    calls = asyncio.gather(*(finish_on_loop(increment(batcher, key)) for key in keys), return_exceptions=True)
    await asyncio.sleep(0)
    let_go.set()
    await first
    return await calls


def test_calls_that_come_meanwhile_go_together_and_each_gets_its_own_reply(any_redis, held):
    any_redis.set("text", "not a number")
    *fine, refused = on_loop(crowd(held, ["count"] * 8 + ["text"]))
    assert (fine, isinstance(refused, ResponseError)) == ([1] * 8, True)
    assert (any_redis.get("count"), len(held[2])) == (b"8", 2)


def test_a_batch_that_fails_fails_all_its_calls_and_no_later_one(any_redis, held):
    any_redis.set("outage", 1)
    assert [type(each) for each in on_loop(crowd(held, ["count"] * 3))] == [RedisConnectionError] * 3
    assert (on_loop(finish_on_loop(increment(held[0], "count"))), any_redis.get("count")) == (1, b"1")


def test_a_script_that_redis_has_forgotten_is_sent_again(any_redis):
    any_redis.script_flush()
    assert (on_loop(finish_on_loop(increment(Batcher(any_redis), "count"))), any_redis.get("count")) == (1, b"1")
