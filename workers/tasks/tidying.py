"""Drops what nobody needs any more."""

import structlog

from eonlog.service.wiring import Service

log = structlog.get_logger()


def tidy(service: Service) -> None:
    _trim_the_feed(service)
    service.heartbeats.drop_silent(service.now())


def _trim_the_feed(service: Service) -> None:
    """A follower that is about to lose notes is told first, so that a kill in between hides no gap."""
    feed, followers = service.feed, service.feed_followers
    overflow = feed.overflow()
    for follower in followers:
        if overflow and follower.give_up_place(lambda cursor: feed.would_miss(cursor, overflow)):
            log.error("projection_left_behind", projection=follower.name, will_be_rebuilt=follower.can_rebuild)
    feed.trim([cursor for follower in followers for cursor in follower.cursors()], overflow)
