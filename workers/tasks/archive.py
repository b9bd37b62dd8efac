"""Moves old matches to the archive, in a lane of its own, since the archive may be slow or away."""

import structlog

from eonlog.events.store import feeds
from eonlog.events.store.archive import ArchiveUnavailable
from eonlog.service.admin.archiving import Archivist, Tally
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore, all_chores

log = structlog.get_logger()


def chores_that_follow_changes(service: Service) -> dict[Chore, feeds.Follower]:
    followers = {chore: chore.follower(service) for chore in all_chores().values() if chore.follower}
    return {chore: follower for chore, follower in followers.items() if follower.feed == feeds.CHANGES}


def _archive(service: Service) -> bool:
    archivist = service.part(Archivist)
    more_news = archivist.follow()
    try:
        return archivist.move_some(list(chores_that_follow_changes(service).values()), Tally()) or more_news
    except ArchiveUnavailable as error:
        log.error("archive_unavailable", cause=str(error))
        return more_news


CHORES = [
    Chore(
        "archive",
        run=_archive,
        lane="archive",
        every=2,
        is_pending=lambda service: service.part(Archivist).is_pending(),
        follower=lambda service: service.part(Archivist).follower,
        rebuild=lambda service, advance: service.part(Archivist).rebuild(advance),
    )
]
