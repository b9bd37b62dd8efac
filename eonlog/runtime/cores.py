"""On a machine with two cores, the API gets one of them, and Redis and the quick workers share the other.

Left alone, Linux runs a process on the core of whoever woke it, so these would keep interrupting the API, whose one
event loop sets the service's speed. With more cores it finds an idle one, and nothing is tied down.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

Cores: TypeAlias = frozenset[int]


def share_cores(processes: Sequence[str]) -> dict[str, Cores]:
    """The cores of the children that are not to inherit them. This process, and so its Redis, takes the rest."""
    both = frozenset(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ())
    if len(both) != 2 or processes.count("api") != 1 or "slow" not in processes:
        return {}
    apis = frozenset({min(both)})
    run_on(both - apis)
    return {"api": apis, "slow": both}


def run_on(cores: Cores | None) -> None:
    """Before any thread starts, since Linux keeps the cores of each."""
    if cores:
        with suppress(OSError):  # A sandbox may forbid it, which costs only speed.
            os.sched_setaffinity(0, cores)
