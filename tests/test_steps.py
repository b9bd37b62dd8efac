import asyncio
import threading
from unittest.mock import Mock

import pytest

from eonlog.events.store.streams import Store
from eonlog.steps import SharedWork, WouldBlock, blocking, finish, finish_on_loop, finish_together, usually_quick
from tests.support.loop_app import on_loop


@pytest.mark.parametrize("drive", [finish, lambda steps: on_loop(finish_on_loop(steps))], ids=["thread", "loop"])
def test_a_steps_result_and_its_error_come_back_where_it_was_yielded(drive):
    def divide():
        try:
            yield from blocking(divmod, 1, 0)
        except ZeroDivisionError:
            return (yield from blocking(divmod, 7, 2))

    assert drive(divide()) == (3, 1)


def test_the_loop_never_waits_for_redis(real_redis):
    def ask():
        real_redis.ping()
        return threading.current_thread()

    async def try_both():
        asked_in = await finish_on_loop(usually_quick(ask))
        with pytest.raises(WouldBlock):
            ask()
        return asked_in is threading.current_thread()

    assert on_loop(try_both()) is False


def test_shared_work_is_done_once_and_one_who_gives_up_stops_no_other():
    shared, let_go, done = SharedWork(), threading.Event(), []

    def work():
        done.append((yield from blocking(let_go.wait, 30)))
        return "result"

    async def crowd():
        first, quitter, other = (asyncio.create_task(finish_on_loop(shared.do("name", work()))) for _ in range(3))
        await asyncio.sleep(0)
        quitter.cancel()
        await asyncio.wait([quitter])
        let_go.set()
        return await asyncio.gather(first, other)

    assert (on_loop(crowd()), done) == (["result", None], [True])


def test_works_that_run_together_share_round_trips_and_fail_apart(real_redis):
    store = Store(real_redis)
    finish(store.reading("m_any", 0))  # Redis now knows the script.
    real_redis.pipeline = Mock(wraps=real_redis.pipeline)

    def work(reads):
        for _ in range(reads):
            yield from store.reading("m_any", 0)
        return (yield from blocking(divmod, 6, reads))

    two, failed, three = finish_together([work(2), work(0), work(3)])
    assert (two, type(failed), three) == ((3, 0), ZeroDivisionError, (2, 0))
    assert real_redis.pipeline.call_count == 3
