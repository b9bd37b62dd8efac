"""Drops what nobody needs any more."""

from eonlog.events.store.migrations import migrate
from eonlog.service.wiring import Service


def tidy(service: Service) -> None:
    service.feed.trim([cursor for follower in service.feed_followers for cursor in follower.cursors()])
    service.heartbeats.drop_silent(service.now())
    migrate(service.store)  # During an upgrade, hosts that still run the older release go on writing in its way.
