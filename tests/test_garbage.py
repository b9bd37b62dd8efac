import gc
import subprocess
import sys
import weakref

import pytest

from eonlog.garbage import Collector

IDLE_PROCESS = """
import threading, weakref
from eonlog.garbage import collect_steadily

class Cycle:
    def __init__(self):
        self.itself = self

collect_steadily()
freed = threading.Event()
weakref.finalize(Cycle(), freed.set)
raise SystemExit(not freed.wait(30))
"""


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def only_by_hand():
    gc.disable()
    yield
    gc.enable()


def test_young_cycles_are_freed_although_memory_does_not_grow():
    assert subprocess.run([sys.executable, "-c", IDLE_PROCESS], check=False).returncode == 0


@pytest.mark.usefixtures("only_by_hand")
@pytest.mark.parametrize(
    ("blocks", "is_freed"), [([100, 150, 200], False), ([100, 150, 201, 201], True), ([100, 50, 101, 101], True)]
)
def test_old_cycles_are_freed_once_memory_is_twice_its_lowest(monkeypatch, blocks, is_freed):
    monkeypatch.setattr(sys, "getallocatedblocks", iter(blocks).__next__)
    collector, cycle = Collector(), Cycle()
    gc.collect(1)
    cycle = weakref.ref(cycle)

    collector.collect_all_if_grown()
    collector.collect_all_if_grown()

    assert (cycle() is None) == is_freed
