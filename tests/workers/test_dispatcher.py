"""A dispatcher does not go on without its wake-ups."""

from types import SimpleNamespace

import pytest

from eonlog.workers import dispatcher


def test_a_fault_in_the_subscription_ends_the_dispatcher(monkeypatch):
    async def listen(*_):
        raise ValueError("an odd reply")

    monkeypatch.setattr(dispatcher, "listen", listen)
    lane = dispatcher.Dispatcher("clock", None, [], SimpleNamespace(redis=None), lambda: 0)
    waits = iter([0.01] * 1000)
    monkeypatch.setattr(lane, "dispatch", lambda _: next(waits))
    with pytest.raises(ValueError, match="an odd reply"):
        lane.run()
