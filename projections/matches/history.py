"""One match's checked log, with the match at its head and at any earlier position."""

import threading
from collections.abc import Sequence

from eonlog.events.records import NO_EVENTS, Head, Record, chained
from eonlog.pacing import paced
from eonlog.referee.match import Match
from eonlog.referee.replay import replay
from eonlog.steps import refuse_on_loop

_SNAPSHOT_EVERY = 32


def check_chain(match_id: str, records: Sequence[Record], after: Head = NO_EVENTS) -> None:
    """It keeps no parsed event: all of a long log's would take much memory, and stop the process to be freed."""
    for _ in chained(match_id, paced(records), after):
        pass


class History:
    """It only grows, and only by what is stored. Read `match` first: `records` then reaches at least that far."""

    def __init__(self, blank: Match, records: Sequence[Record]) -> None:
        self.records = list(records)
        self.match = replay(blank, paced(records))
        self._snapshots = {0: blank}
        self._growing = threading.Lock()

    def extend(self, records: Sequence[Record], match: Match) -> int:
        """Add stored records that follow from this log, and the match after them. Gives how many were new."""
        with self._growing:
            fresh = [record for record in records if record.seq > len(self.records)]
            if fresh:
                self.records += fresh
                self.match = match
            return len(fresh)

    def at(self, seq: int) -> Match:
        """The match after that event. Snapshots are made as they are first passed, so most matches never have any."""
        head = self.match
        if seq == head.seq:
            return head
        refuse_on_loop()
        wanted = seq - seq % _SNAPSHOT_EVERY
        known = next(start for start in range(wanted, -1, -_SNAPSHOT_EVERY) if start in self._snapshots)
        for start in range(known, wanted, _SNAPSHOT_EVERY):
            end = start + _SNAPSHOT_EVERY
            self._snapshots[end] = replay(self._snapshots[start], paced(self.records[start:end]))
        return replay(self._snapshots[wanted], paced(self.records[wanted:seq]))
