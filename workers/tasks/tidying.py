"""Drops what nobody needs any more."""

from eonlog.events.store import feeds
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore, all_chores


def _tidy(service: Service) -> None:
    followers = [chore.follower(service) for chore in all_chores().values() if chore.follower]
    for feed in (feeds.CHANGES, feeds.TURNS):
        feeds.trim(service.redis, feed, [follower for follower in followers if follower.feed == feed])
    service.heartbeats.drop_silent(service.now())


CHORES = [Chore("tidying", run=_tidy, every=5)]
