from contextvars import copy_context
from itertools import cycle

import pytest

from eonlog import pacing
from eonlog.pacing import SLICES_UNTIL_HEAVY, PacedSequence, Pacer, Work, current_work, exempt_from_limit


class Time:
    """Each look at the clock takes 10 microseconds."""

    def __init__(self):
        self.now, self.slept, self.longest_run, self._woke_at = 1.0, 0.0, 0.0, 1.0

    def clock(self):
        self.now += 1e-5
        return self.now

    def sleep(self, seconds):
        self.longest_run = max(self.longest_run, self.now - self._woke_at)
        self.slept += seconds
        self.now = self._woke_at = self.now + seconds


@pytest.fixture
def time(monkeypatch):
    time = Time()
    monkeypatch.setattr(pacing, "pacer", Pacer(time.clock, time.sleep))
    pacing.pacer.is_on = True
    return time


def as_request(work, items, each=lambda: None):
    def run():
        current_work.set(work)
        for _ in pacing.paced(range(items)):
            each()

    copy_context().run(run)


def test_long_work_runs_in_short_slices_and_mostly_runs(time):
    pacing.pacer.note_action()
    assert list(pacing.paced(range(5000))) == list(PacedSequence(range(5001))[:-1]) == list(range(5000))
    assert 0 < time.longest_run < 0.0003
    assert time.slept < 0.2 * (time.now - 1)


def test_work_leaves_no_gaps_while_it_is_alone_and_no_actions_come(time, monkeypatch):
    as_request(Work(None), 5000)
    assert time.slept < 0.0001
    monkeypatch.setattr(pacing.threading, "get_ident", cycle([1, 2]).__next__)
    monkeypatch.setattr(pacing, "is_on_loop", lambda: False)
    as_request(Work(None), 5000)
    monkeypatch.undo()
    assert time.slept > 0.005


@pytest.mark.parametrize("kind", [{"slices": SLICES_UNTIL_HEAVY}, {"is_bulky": True}])
def test_heavy_work_leaves_most_of_the_time_to_actions(time, kind):
    as_request(Work(None, **kind), 5000, pacing.pacer.note_action)
    assert time.slept > 0.75 * (time.now - 1)


def test_only_long_work_is_admitted_as_heavy_and_only_until_it_has_stored_something(time):
    admitted = []
    as_request(Work(lambda: admitted.append("short")), 1000)
    as_request(Work(lambda: admitted.append("long")), 20_000)
    as_request(Work(lambda: admitted.append("stored")), 20_000, exempt_from_limit)
    assert admitted == ["long"]
