"""Keeps ratings and statistics up behind the ledger, and makes them again from it."""

from eonlog.events.ledger.entries import DamagedLedger
from eonlog.projections.ratings.tables import Ratings
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore


def _is_pending(service: Service) -> bool:
    try:
        return Ratings(service.redis).is_behind()
    except DamagedLedger:  # The ledger's own chore says so.
        return False


CHORES = [
    Chore(
        "ratings",
        run=lambda service: Ratings(service.redis).follow(),
        is_pending=_is_pending,
        rebuild=lambda service, advance: Ratings(service.redis).rebuild(advance),
    )
]
