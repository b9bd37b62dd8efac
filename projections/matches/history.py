"""One match's checked log, with the match at its head and at any earlier position."""

import threading
from collections.abc import Iterable, Sequence

from eonlog.events.records import Event, Record
from eonlog.referee.match import Match
from eonlog.referee.replay import apply_event, replay
from eonlog.steps import refuse_on_loop

_SNAPSHOT_EVERY = 32


class History:
    """It only grows, and only by what is stored. Read `match` first: `records` then reaches at least that far."""

    def __init__(self, blank: Match, events: Iterable[tuple[Record, Event]]) -> None:
        self.records: list[Record] = []
        self.match = blank.copy()
        self._snapshots = {0: blank}
        self._growing = threading.Lock()
        for record, event in events:
            apply_event(self.match, event, record.hash)
            self.records.append(record)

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
            self._snapshots[end] = replay(self._snapshots[start], self.records[start:end])
        return replay(self._snapshots[wanted], self.records[wanted:seq])
