"""One match's checked log, with the match at its head and at any earlier position."""

import threading
from collections.abc import Sequence

from eonlog.events.records import NO_EVENTS, Head, Record, chained
from eonlog.games.kit import Prompt
from eonlog.loop import refuse_on_loop
from eonlog.pacing import paced
from eonlog.referee.match import Match
from eonlog.referee.replay import replay

_SNAPSHOT_EVERY = 32


def check_chain(match_id: str, records: Sequence[Record], after: Head = NO_EVENTS) -> None:
    """Raise `CorruptLog` unless the records chain.

    No parsed event is kept: a long log's would take much memory, and stall the process when freed.
    """
    for _ in chained(match_id, paced(records), after):
        pass


class History:
    """A match and its records.

    It only grows, by what is stored. Read `match` first: `records` then reaches at least that far.
    """

    def __init__(self, blank: Match, records: Sequence[Record]) -> None:
        self.records = list(records)
        self.match = replay(blank, paced(records))
        self._snapshots = {0: blank}
        self._growing = threading.Lock()
        self.former_prompts: dict[int, Prompt] = {}
        """By seat: the form that its open prompt had until a rival's move changed it, if that is known."""

    def extend(self, records: Sequence[Record], match: Match) -> None:
        """Add stored records that follow from this log, and the match after them."""
        with self._growing:
            if fresh := [record for record in records if record.seq > len(self.records)]:
                self.records += fresh
                self._note_changed_prompts(self.match, match)
                self.match = match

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

    def _note_changed_prompts(self, before: Match, after: Match) -> None:
        for number, (was, seat) in enumerate(zip(before.seats, after.seats, strict=True)):
            if not (was.question and seat.question and was.question.id == seat.question.id):
                self.former_prompts.pop(number, None)
            elif (former := before.memo.get(number)) and former != after.memo.get(number):
                self.former_prompts[number] = former
