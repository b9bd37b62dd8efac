"""Makes the schedule and the read models again from the logs, while the service runs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TypeAlias

from eonlog.events.records import CorruptLog
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE, Schedule
from eonlog.events.store.streams import Store
from eonlog.projections.follower import Follower
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.service.admin.damaged_logs import DamagedLogs
from eonlog.service.matches.timekeeping import bots_due, clock_due

Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Given a part's name and size, it gives what to call after each step."""


@dataclass
class Rebuilt:
    matches: int
    rebuilt: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """The cause, for each match that cannot be read."""
    failed: dict[str, str] = field(default_factory=dict)
    """The cause, for each read model that could not be made."""


@dataclass(frozen=True)
class Rebuilder:
    store: Store
    matches: Matches
    schedule: Schedule
    followers: Sequence[Follower]
    damaged_logs: DamagedLogs

    def rebuild(self, progress: Progress = lambda *_: nullcontext(lambda: None)) -> Rebuilt:
        self.damaged_logs.close_again()
        report = Rebuilt(self.store.count(), ["schedule"])
        with progress("schedule", report.matches) as advance:
            for match_id in self.store.match_ids():
                try:
                    self._reschedule(match_id)
                except ClosedMatch:
                    pass
                except UNREADABLE as error:
                    report.unreadable[match_id] = str(error)
                advance()
        for follower in self.followers:
            if follower.can_rebuild:
                try:
                    with progress(follower.name, report.matches) as advance:
                        follower.rebuild(advance)
                except CorruptLog as damage:
                    report.failed[follower.name] = str(damage)
                else:
                    report.rebuilt.append(follower.name)
        return report

    def _reschedule(self, match_id: str) -> None:
        history = self.matches.load(match_id)
        if history and not history.match.finished:
            for lane, due in ((CLOCK_LANE, clock_due(history.match)), (BOTS_LANE, bots_due(history.match))):
                self.schedule.put_off(lane, match_id, history.match.head, due)
