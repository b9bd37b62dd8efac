"""How far the workers are behind. It is read from the store, so that it grows when they are gone."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import orjson

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import METRICS, Space
from eonlog.events.store.feeds import Follower
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.service.wiring import Service

MATCH_LANES = (CLOCK_LANE, BOTS_LANE)

_ROSTER = METRICS.key("roster")
"""String: the workers' lanes, followers and version, as JSON. The API cannot import the chores that name them."""


def publish_roster(redis: Redis, lanes: list[str], followers: Mapping[str, Follower]) -> None:
    named = {name: [follower.feed, follower.space.name] for name, follower in followers.items()}
    redis.set(_ROSTER, orjson.dumps({"lanes": lanes, "followers": named, "version": version("eonlog")}))


def _roster(service: Service) -> dict[str, Any]:
    return dict(orjson.loads(service.redis.get(_ROSTER) or b"{}"))


def workers_version(service: Service) -> str | None:
    return _roster(service).get("version")


def workers_by_lane(service: Service) -> dict[str, int]:
    lanes = _roster(service).get("lanes", ())
    workers = dict.fromkeys([*MATCH_LANES, *lanes], 0)
    for worker in service.heartbeats.alive(service.now()):
        workers[worker["lane"]] = workers.get(worker["lane"], 0) + 1
    return workers


def queue_lag(service: Service) -> dict[str, float]:
    """For each lane, the seconds for which its oldest unclaimed match has been due."""
    now = service.now()
    return {lane: (now - min([now, *filter(None, service.schedule.next_due(lane))])) / 1000 for lane in MATCH_LANES}


def projection_lag(service: Service) -> dict[str, float]:
    """For each follower of a feed, the age in seconds of the oldest entry that it has not passed."""
    named = _roster(service).get("followers", {})
    followers = {name: Follower(service.redis, feed, Space(space)) for name, (feed, space) in named.items()}
    now = service.now()
    return {
        name: (now - min([now, *(int(batch.last.partition("-")[0]) for batch in follower.unread(1))])) / 1000
        for name, follower in ({"lobby": service.lobby.follower} | followers).items()
    }
