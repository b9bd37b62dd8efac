"""Keeps the lobby up, and makes it again from the logs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from eonlog.projections.match_index import Summary
from eonlog.projections.matches.views import summarize
from eonlog.service.admin.rebuilding import UNREADABLE
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore


def _rebuild(service: Service, advance: Callable[[], None]) -> None:
    def summary_of(match_id: str) -> Summary | None:
        history = service.matches.load(match_id)
        return summarize(history.match) if history else None

    for match_id in {*service.store.match_ids(), *service.lobby.listed_ids()}:
        with suppress(*UNREADABLE):  # `rebuild` reports these; the row is the best that is known of them.
            service.lobby.restate(match_id, partial(summary_of, match_id))
        advance()
    service.lobby.drop_stray_entries()


CHORES = [
    Chore(
        "lobby",
        run=lambda service: service.lobby.follow(),
        is_pending=lambda service: service.lobby.follower.is_behind(),
        follower=lambda service: service.lobby.follower,
        rebuild=_rebuild,
    )
]
