"""Keeps the ledger up. A rebuild only adds what is missing."""

from collections.abc import Callable

from eonlog.events.ledger.entries import DamagedLedger
from eonlog.service.ledger import Bookkeeper
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore


def _add_missing(service: Service, advance: Callable[[], None]) -> None:
    service.part(Bookkeeper).add_missing(advance)


def _is_pending(service: Service) -> bool:
    try:
        return service.part(Bookkeeper).is_behind()
    except DamagedLedger:  # The job will say so. Raised here, it would stop the lane's other chores.
        return True


CHORES = [
    Chore(
        "ledger",
        run=lambda service: service.part(Bookkeeper).follow(),
        is_pending=_is_pending,
        follower=lambda service: service.part(Bookkeeper).follower,
        rebuild=_add_missing,
    )
]
