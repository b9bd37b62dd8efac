"""The items that a plug-in is given of each log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from eonlog.events.records import CorruptLog, Head, Record
from eonlog.events.redis.redis_keys import OPERATORS_LOG, is_match
from eonlog.events.store.damage import ClosedMatch
from eonlog.games.kit import PUBLIC
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import describe_event
from eonlog.projections.other_logs import OtherLogs, item_of
from eonlog.projections.plug_ins.model import Item
from eonlog.projections.rulings import RULING_EVENTS

_PUBLIC_IN_A_RULING = ("match", "reason", "winners")
_RECORDS_AT_ONCE = 1000


class Step(NamedTuple):
    head: Head
    item: Item | None
    """None if this read model is not to have what leads up to `head`."""
    rules_on: str | None = None


class TakenBack(Exception):
    """A failover has lost an event that was folded."""


def steps_of_match(history: History, after: int, public: bool) -> Iterator[Step]:
    match = history.match
    if public and match.terms.private:
        if after < match.seq:
            yield Step(match.head, None)
        return
    for record in history.records[after : match.seq]:
        event = describe_event(match, record, PUBLIC, {})
        yield Step(record.head, {"match": match.id, "game": match.terms.game.id, "event": event})


@dataclass(frozen=True)
class Logs:
    matches: Matches
    others: OtherLogs

    def steps(self, stream: str, after: Head, public: bool) -> Iterator[Step]:
        """The steps from `after` to the log's end. `after` may have only the start of its hash."""
        if not is_match(stream):
            yield from self._steps_of_another_log(stream, after, public)
        elif history := self._history(stream):
            records = history.records
            if after.seq and (after.seq > len(records) or not records[after.seq - 1].hash.startswith(after.hash)):
                raise TakenBack
            yield from steps_of_match(history, after.seq, public)

    def _history(self, match_id: str) -> History | None:
        return on_loop(self.matches.current(match_id))

    def _steps_of_another_log(self, stream: str, after: Head, public: bool) -> Iterator[Step]:
        end, at = self.others.operators.store.head(stream).seq, max(0, after.seq - 1)
        if end < after.seq:
            raise TakenBack
        while at < end and (found := self.others.read(stream, at, end, _RECORDS_AT_ONCE)):
            at = found[-1].seq
            for each in found:
                if isinstance(each, CorruptLog):
                    if each.seq > after.seq:
                        yield Step(Head(each.seq, ""), None)
                elif each.seq > after.seq:
                    yield self._step(stream, each, public)
                elif not each.hash.startswith(after.hash):
                    raise TakenBack

    def _step(self, stream: str, record: Record, public: bool) -> Step:
        item = item_of(stream, record)
        event = item["event"]
        rules_on = event["data"]["match"] if stream == OPERATORS_LOG and event["type"] in RULING_EVENTS else None
        if public and stream == OPERATORS_LOG:
            if not (rules_on and self._is_public(rules_on)):
                return Step(record.head, None)
            event["data"] = {name: value for name, value in event["data"].items() if name in _PUBLIC_IN_A_RULING}
        return Step(record.head, item, rules_on)

    def _is_public(self, match_id: str) -> bool:
        """Whether a match is public. If it cannot be read, the error is raised, so that the ruling on it waits."""
        try:
            history = self._history(match_id)
        except ClosedMatch:
            return False
        return history is not None and not history.match.terms.private
