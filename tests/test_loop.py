import asyncio
import sys
import threading
from contextvars import ContextVar

import pytest

from eonlog.loop import Turns, WouldBlock, each_of, in_background, in_thread, on_loop, refuse_on_loop, try_on_loop


def thread_name():
    return threading.current_thread().name


def test_a_call_stays_on_the_loop_unless_it_would_block():
    def blocks():
        refuse_on_loop()
        return thread_name()

    assert in_background(try_on_loop(thread_name)).result() == "loop"
    assert in_background(try_on_loop(blocks)).result().startswith("short")
    assert in_background(in_thread(thread_name)).result().startswith("long")


def test_the_loop_cannot_wait_for_itself():
    async def wait_for_the_loop():
        with pytest.raises(WouldBlock):
            on_loop(asyncio.sleep(0))
        return "refused"

    assert on_loop(wait_for_the_loop()) == "refused"


def test_calls_that_cross_back_and_forth_stay_in_one_thread_and_keep_their_context():
    request = ContextVar("request")
    request.set("mine")

    def descend(depth):
        return {(thread_name(), request.get())} | (on_loop(in_thread(descend, depth - 1)) if depth else set())

    assert descend(50) == {(thread_name(), "mine")}


def test_an_error_crosses_both_ways_and_stops_no_other_work():
    with pytest.raises(ZeroDivisionError):
        on_loop(in_thread(divmod, 1, 0))
    first, failed, last = on_loop(each_of(lambda number: in_thread(divmod, 6, number), [2, 0, 3]))
    assert (first, type(failed), last) == ((3, 0), ZeroDivisionError, (2, 0))


@pytest.mark.parametrize("fails", [False, True])
def test_one_has_the_turn_and_the_others_wait_for_it_to_stop(fails):
    turns, began = Turns(), []

    async def work():
        began.append(1)
        await asyncio.sleep(0.01)
        return 1 // (not fails)

    first, *others = on_loop(each_of(lambda _: turns.do_or_wait("thing", work), range(5)))
    assert (began, others, type(first)) == ([1], [None] * 4, ZeroDivisionError if fails else int)
    on_loop(each_of(lambda thing: turns.do_or_wait(thing, work), ["thing", "another"]))
    assert began == [1] * 3


def test_the_loop_outlives_a_coroutine_that_exits():
    async def leave():
        sys.exit(1)

    with pytest.raises(SystemExit):
        on_loop(leave())
    assert on_loop(asyncio.sleep(0, "alive")) == "alive"
