"""Makes the schedule and the read models again from the logs, while the service runs."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from eonlog.events.records import CorruptLog
from eonlog.events.redis.redis_keys import OPERATORS_LOG, OTHER_LOGS, PARTITIONS
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE, Schedule
from eonlog.events.store.streams import ARCHIVED, Store
from eonlog.projections.follower import Follower
from eonlog.projections.match_index import ROWS, UNREAD, MatchIndex
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.plug_ins.host import Stopped
from eonlog.projections.plug_ins.installed import PlugIns
from eonlog.projections.tournaments.standings import Standings
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.admin.archive_queue import ended_at
from eonlog.service.admin.damaged_logs import DamagedLogs
from eonlog.service.admin.progress import Progress, no_progress
from eonlog.service.matches.timekeeping import bots_due, clock_due, hold_entry

_LABELS = {
    "archive": "Finding matches to archive",
    "ledger": "Adding what the ledger lacks",
    "lobby": "Rebuilding the lists of matches",
    "standings": "Rebuilding tournaments' standings",
}


@dataclass
class Rebuilt:
    matches: int
    rebuilt: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """The cause, for each log that cannot be read, of whatever kind."""
    failed: dict[str, str] = field(default_factory=dict)
    """The cause, for each read model that could not be made."""


@dataclass(frozen=True)
class Rebuilder:
    store: Store
    matches: Matches
    schedule: Schedule
    followers: Sequence[Follower]
    damaged_logs: DamagedLogs
    standings: Standings
    operators_check: OperatorsCheck
    plug_ins: PlugIns

    def rebuild(self, progress: Progress = no_progress) -> Rebuilt:
        self.damaged_logs.close_again()
        report = Rebuilt(self.store.count(), ["schedule"])
        with progress("Rebuilding the schedule", report.matches) as advance:
            for match_id, head in self.store.heads(PARTITIONS):
                if head.endswith(f":{ARCHIVED}") or ended_at(self.store, match_id):
                    # It has nothing due. The lists' rebuild checks it, and must do so by the stored log.
                    self.matches.forget(match_id)
                else:
                    with _reporting(report, match_id):
                        self._reschedule(match_id)
                advance()
        self._inspect_the_rest(report)
        for follower in self.followers:
            if follower.can_rebuild:
                label = _LABELS.get(follower.name, f"Rebuilding the {follower.name}")
                try:
                    with progress(label, report.matches) as advance:
                        follower.rebuild(advance)
                except CorruptLog as damage:
                    report.failed[follower.name] = str(damage)
                else:
                    report.rebuilt.append(follower.name)
        self._name_the_unreadable(report)
        for runner in self.plug_ins.runners():
            try:
                with closing(runner), progress(f"Rebuilding {runner.name}", report.matches) as advance:
                    runner.rebuild(advance)
            except Stopped as stop:
                report.failed[runner.name] = str(stop)
            else:
                report.rebuilt.append(runner.name)
        return report

    def _inspect_the_rest(self, report: Rebuilt) -> None:
        """Check the other logs.

        One that has lost its head is known only by its row, or by an earlier note of its damage.
        """
        with _reporting(report, OPERATORS_LOG):
            self.operators_check.inspect()
        tournaments = filter(is_tournament, dict(self.store.heads([OTHER_LOGS])))
        noted = self.matches.damage.found().keys() - {OPERATORS_LOG}
        listed = {match_id.decode() for match_id, _ in self.store.redis.hscan_iter(ROWS, count=500)}
        headless = filter(self.store.length, listed.difference(self.store.match_ids()))
        for stream in sorted({*tournaments, *self.standings.ids(), *noted, *headless} - report.unreadable.keys()):
            with _reporting(report, stream):
                self.matches.inspect(stream)

    def _name_the_unreadable(self, report: Rebuilt) -> None:
        """Load again, for the cause, each match that the lists' rebuild could not read, or all if that failed."""
        unread = map(bytes.decode, self.store.redis.zrange(UNREAD, 0, -1))
        for match_id in self.store.match_ids() if MatchIndex.name in report.failed else unread:
            with _reporting(report, match_id):
                self.matches.load(match_id)

    def _reschedule(self, match_id: str) -> None:
        history = self.matches.load(match_id)
        if history and not history.match.finished:
            for lane, due in ((CLOCK_LANE, clock_due(history.match)), (BOTS_LANE, bots_due(history.match))):
                self.schedule.put_off(lane, match_id, history.match.head, due, hold_entry(history.match))


@contextmanager
def _reporting(report: Rebuilt, stream: str) -> Iterator[None]:
    try:
        yield
    except ClosedMatch:  # An operator has dealt with it.
        pass
    except UNREADABLE as error:
        report.unreadable[stream] = str(error)
