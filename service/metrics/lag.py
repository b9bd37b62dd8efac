"""How far the workers are behind. It is read from the store, so that it grows when they are gone."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import orjson

from eonlog.events.ledger.entries import DamagedLedger
from eonlog.events.redis.connection import Redis
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.schedule import MATCH_LANES, Schedule
from eonlog.projections.follower import Follower
from eonlog.service.lanes import LANES
from eonlog.service.metrics.counting import METRICS

MOST_QUEUE_LAG_SECONDS = 5
MOST_PROJECTION_LAG_SECONDS = 60

_ROSTER = METRICS.key("roster")
"""String: the workers' lanes and version, as JSON."""


@dataclass(frozen=True)
class Lag:
    redis: Redis
    now: Callable[[], int]
    schedule: Schedule
    heartbeats: Heartbeats
    followers: Sequence[Follower]

    def publish_roster(self, lanes: Iterable[str]) -> None:
        """Say which lanes there are, so that a process of another release knows which to expect."""
        self.redis.set(_ROSTER, orjson.dumps({"lanes": list(lanes), "version": version("eonlog")}))

    def workers_version(self) -> str | None:
        return self._roster().get("version")

    def workers_by_lane(self) -> dict[str, int]:
        workers = dict.fromkeys([*LANES, *self._roster().get("lanes", ())], 0)
        for worker in self.heartbeats.alive(self.now()):
            workers[worker["lane"]] = workers.get(worker["lane"], 0) + 1
        return workers

    def of_queues(self) -> dict[str, float]:
        """For each lane, the seconds for which its oldest unclaimed match has been due."""
        now = self.now()
        return {lane: self.schedule.longest_wait(lane, now) / 1000 for lane in MATCH_LANES}

    def of_projections(self) -> dict[str, float]:
        now, lags = self.now(), {}
        for follower in self.followers:
            with suppress(DamagedLedger):  # The workers' log says so, and the other figures still hold.
                lags[follower.name] = follower.lag(now)
        return lags

    def _roster(self) -> dict[str, Any]:
        return dict(orjson.loads(self.redis.get(_ROSTER) or b"{}"))
