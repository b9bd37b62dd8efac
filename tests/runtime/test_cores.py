import os

import pytest

from eonlog.runtime.cores import share_cores

WHOLE_SERVICE = ["api", "clock", "quick", "slow"]


def shared(monkeypatch, cores, processes):
    """The children's cores, and the supervisor's own."""
    own = [cores]
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: own[-1], raising=False)
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, chosen: own.append(chosen), raising=False)
    return share_cores(processes), own[-1]


def test_of_two_cores_the_api_gets_one_and_slow_work_may_use_both(monkeypatch):
    assert shared(monkeypatch, {4, 7}, WHOLE_SERVICE) == ({"api": {4}, "slow": {4, 7}}, {7})


@pytest.mark.parametrize(
    ("cores", "processes"),
    [
        ({0}, WHOLE_SERVICE),
        ({0, 1, 2}, WHOLE_SERVICE),
        ({0, 1}, ["api", *WHOLE_SERVICE]),
        ({0, 1}, ["api"]),
        ({0, 1}, WHOLE_SERVICE[1:]),
    ],
)
def test_otherwise_nothing_is_tied_down(monkeypatch, cores, processes):
    assert shared(monkeypatch, cores, processes) == ({}, cores)
