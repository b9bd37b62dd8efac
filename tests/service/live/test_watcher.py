import asyncio
import time

import pytest

from eonlog.service.live.watcher import Watcher


@pytest.mark.parametrize("first", [0.01, 60], ids=["sooner", "later"])
def test_a_wait_keeps_its_own_time_whatever_alarm_the_one_before_left(first):
    async def run():
        watcher = Watcher()
        asyncio.get_running_loop().call_soon(watcher.tell, "m_1", 3)
        assert await watcher.wait(first) == {"m_1": 3}
        for _ in range(2):
            began = time.monotonic()
            assert await asyncio.wait_for(watcher.wait(0.05), 30) == {}
            assert time.monotonic() - began > 0.045

    asyncio.run(run())
