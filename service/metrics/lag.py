"""How far the workers are behind. It is read from the store, so that it grows when they are gone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from eonlog.events.ledger.entries import DamagedLedger
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.schedule import MATCH_LANES, Schedule
from eonlog.projections.follower import Follower
from eonlog.projections.plug_ins.installed import PlugIns
from eonlog.service.lanes import LANES

MOST_QUEUE_LAG_SECONDS = 5
MOST_PROJECTION_LAG_SECONDS = 60


@dataclass(frozen=True)
class Lag:
    now: Callable[[], int]
    schedule: Schedule
    heartbeats: Heartbeats
    followers: Sequence[Follower]
    plug_ins: PlugIns

    def workers_by_lane(self) -> dict[str, int]:
        alive = [worker["lane"] for worker in self.heartbeats.alive(self.now())]
        return {lane: alive.count(lane) for lane in LANES}

    def of_queues(self) -> dict[str, float]:
        """For each lane, the seconds for which its oldest unclaimed match has been due."""
        now = self.now()
        return {lane: self.schedule.longest_wait(lane, now) / 1000 for lane in MATCH_LANES}

    def of_projections(self) -> dict[str, float]:
        now, lags = self.now(), {}
        for follower in self.followers:
            with suppress(DamagedLedger):  # The workers' log says so, and the other figures still hold.
                lags[follower.name] = follower.lag(now)
        return lags | {name: health.lag_seconds for name, health in self.plug_ins.health().items()}
