"""One match's checked log, with the match at its head and at any earlier position."""

from collections.abc import Iterable, Sequence

from eonlog.events.locks import BriefLock
from eonlog.events.records import Event, Record
from eonlog.referee.match import Match
from eonlog.referee.replay import apply_event, replay

_CHECKPOINT_EVERY = 32


class History:
    """It only grows, and only by what is stored. Read `match` first: `records` then reaches at least that far."""

    def __init__(self, blank: Match, events: Iterable[tuple[Record, Event]]) -> None:
        self.records: list[Record] = []
        self.match = blank.copy()
        self._checkpoints = {0: blank}
        self._growing = BriefLock()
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
        """The match after that event. Checkpoints are made as they are first passed, so most matches never have any."""
        head = self.match
        if seq == head.seq:
            return head
        wanted = seq - seq % _CHECKPOINT_EVERY
        known = next(start for start in range(wanted, -1, -_CHECKPOINT_EVERY) if start in self._checkpoints)
        for start in range(known, wanted, _CHECKPOINT_EVERY):
            end = start + _CHECKPOINT_EVERY
            self._checkpoints[end] = replay(self._checkpoints[start], self.records[start:end])
        return replay(self._checkpoints[wanted], self.records[wanted:seq])
