"""Background work that is not due in any one match. Each module here has a list, `CHORES`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from eonlog.events.store.feeds import Follower
from eonlog.service.wiring import Service

READ_MODELS_LANE = "read-models"


@dataclass(frozen=True)
class Chore:
    """It must be safe to run twice, and beside a twin."""

    name: str
    run: Callable[[Service], bool | None]
    """Does a bounded piece of the work, and returns True if there is more."""
    lane: str = READ_MODELS_LANE
    """Each lane has its own queue and process."""
    every: float = 0.5
    """Seconds between looks."""
    is_pending: Callable[[Service], bool] = lambda _: True
    """A cheap look, which spares an idle service the cost of a job."""
    follower: Callable[[Service], Follower] | None = None
    """Its feed is not trimmed past this follower."""
    rebuild: Callable[[Service, Callable[[], None]], None] | None = None
    """Makes its read model again from the logs while the service runs, and calls back after each match."""


@cache
def all_chores() -> dict[str, Chore]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {chore.name: chore for module in modules for chore in module.CHORES}
