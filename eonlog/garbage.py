"""Keeps the pauses of Python's garbage collector short, in a process that holds many matches.

Left alone, it starts when new objects outnumber those freed. Here each move replaces a state and its views, so that
count hardly rises, while the young generation comes to hold every match's. One pass over it then holds up every player.
"""

import gc
import sys
import threading
import time

_SECONDS_BETWEEN_PASSES = 0.25
_PASSES_BETWEEN_WEIGHINGS = 1200
"""Five minutes, so that a full pass holds up far fewer than one move in a hundred."""
_GROWTH_BEFORE_A_FULL_PASS = 2
_OBJECTS_IN_A_BURST = 20_000
_NEVER = 2**30


class Collector:
    def __init__(self) -> None:
        self._blocks = sys.getallocatedblocks()

    def run(self) -> None:
        while True:
            for _ in range(_PASSES_BETWEEN_WEIGHINGS):
                time.sleep(_SECONDS_BETWEEN_PASSES)
                gc.collect(1)
            self.collect_all_if_grown()

    def collect_all_if_grown(self) -> None:
        """A full pass is long, and cycles among old objects are rare, so it waits until memory has grown."""
        blocks = sys.getallocatedblocks()
        if blocks > self._blocks * _GROWTH_BEFORE_A_FULL_PASS:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        else:
            self._blocks = min(self._blocks, blocks)


def collect_steadily() -> None:
    """Call it once everything is loaded: that lives for good, so no pass need walk it."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_IN_A_BURST, 0, _NEVER)
    threading.Thread(target=Collector().run, name="collector", daemon=True).start()
