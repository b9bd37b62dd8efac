import asyncio
import socket

import pytest
import redis
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError
from redis.exceptions import TimeoutError as RedisTimeout

from eonlog.events.redis import connection
from eonlog.events.redis.batching import Batcher
from eonlog.events.redis.connection import Script, connect
from eonlog.events.redis.sockets import read_reply
from eonlog.loop import in_background, on_loop
from tests.support.topologies import Single

GUARDED = Script(connection.__file__, "guarded")


def increment(batcher, key):
    return batcher.run(GUARDED, ["guard"], ["field", "", 2, "INCR", key])


def crowd(client, keys, fails=False):
    """These calls come while a first batch is on its way. Gives the batcher, their results, and the batches sent."""
    batcher, let_go, batches = Batcher(client), asyncio.Event(), []
    on_loop(increment(batcher, "so that Redis knows the script"))
    send = batcher._send

    async def hold(commands):
        batches.append(commands)
        await let_go.wait()
        if len(batches) == 2 and fails:
            raise RedisConnectionError
        return await send(commands)

    async def call():
        first = asyncio.create_task(increment(batcher, "first"))
        while not batches:
            await asyncio.sleep(0.001)
        calls = asyncio.gather(*(increment(batcher, key) for key in keys), return_exceptions=True)
        await asyncio.sleep(0)
        let_go.set()
        await first
        return await calls

    batcher._send = hold
    return batcher, on_loop(call()), batches


def test_calls_that_come_meanwhile_go_together_and_each_gets_its_own_reply(any_redis):
    any_redis.set("text", "not a number")
    _, (*fine, refused), batches = crowd(any_redis, ["count"] * 8 + ["text"])
    assert (fine, isinstance(refused, ResponseError)) == ([1] * 8, True)
    assert (any_redis.get("count"), len(batches)) == (b"8", 2)


def test_a_batch_that_fails_fails_all_its_calls_and_no_later_one(any_redis):
    batcher, results, _ = crowd(any_redis, ["count"] * 3, fails=True)
    assert [type(each) for each in results] == [RedisConnectionError] * 3
    assert (on_loop(increment(batcher, "count")), any_redis.get("count")) == (1, b"1")


def test_a_script_that_redis_has_forgotten_is_sent_again(any_redis):
    any_redis.script_flush()
    assert (on_loop(increment(Batcher(any_redis), "count")), any_redis.get("count")) == (1, b"1")


def test_a_connection_that_redis_has_closed_costs_no_call(real_redis):
    batcher = Batcher(real_redis)
    on_loop(increment(batcher, "count"))
    assert real_redis.client_kill_filter(_type="normal", skipme=True)
    assert (on_loop(increment(batcher, "count")), real_redis.get("count")) == (1, b"2")


def test_a_silent_redis_holds_up_no_other_work_and_its_late_reply_goes_to_nobody(tmp_path):
    with Single(tmp_path) as servers:
        node, batcher = servers.nodes[0], Batcher(connect(servers.url, timeout=2))
        node.client.set("text", "not a number")
        on_loop(increment(batcher, "count"))
        node.freeze()
        waiting = in_background(increment(batcher, "text"))
        on_loop(asyncio.sleep(0.05))
        assert not waiting.done()
        with pytest.raises(RedisTimeout):
            waiting.result()
        node.thaw()
        assert (on_loop(increment(batcher, "count")), node.client.get("count")) == (1, b"2")


def test_a_reply_that_comes_in_pieces_holds_up_no_other_work():
    ours, theirs = socket.socketpair()
    connection = redis.UnixDomainSocketConnection(path="", socket_timeout=30)
    connection._sock = ours
    connection._parser.on_connect(connection)
    with ours, theirs:
        theirs.sendall(b"$5\r\nwh")
        reading = in_background(read_reply(connection, 30))
        on_loop(asyncio.sleep(0.05))
        assert not reading.done()
        theirs.sendall(b"ole\r\n")
        assert reading.result(30) == b"whole"


def test_a_batch_larger_than_a_sockets_buffer_arrives_whole(real_redis):
    on_loop(increment(batcher := Batcher(real_redis), "count"))
    assert on_loop(batcher.run(GUARDED, ["guard"], ["field", "", 3, "SET", "large", b"x" * 2**22])) == 1
    assert real_redis.strlen("large") == 2**22
