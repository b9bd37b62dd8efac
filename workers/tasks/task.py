"""Background work that is not due in any one match."""

from collections.abc import Callable
from dataclasses import dataclass

from eonlog.service.lanes import READ_MODELS_LANE


@dataclass(frozen=True)
class Task:
    """It must be safe to run twice, and beside a twin."""

    name: str
    run: Callable[[], bool | None]
    """Does a bounded piece of the work, and returns True if there is more."""
    lane: str = READ_MODELS_LANE
    every: float = 0.5
    """Seconds between looks."""
    is_pending: Callable[[], object] = lambda: True
    """A cheap look, which spares an idle service the cost of a job."""
