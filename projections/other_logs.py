"""The events of tournaments and of the operators' log, as the feed shows them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from eonlog.events.records import CorruptLog, Record
from eonlog.events.redis import redis_keys
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.streams import record_of
from eonlog.pacing import paced
from eonlog.projections.matches.views import timestamp
from eonlog.projections.tournaments.logs import TournamentLogs


def item_of(stream: str, record: Record) -> dict[str, Any]:
    """An event as an item of the feed.

    Its effects are left out: those of the operators' log can hold the hashes of tokens.
    """
    event = record.event
    heading = {"seq": record.seq, "at": timestamp(event["at"]), "type": event["type"], "seat": event["seat"]}
    seal = {"hash": record.hash, "key": record.key, "sig": record.sig}
    return {"log": stream, "event": heading | seal | {"effects": [], "data": event["data"]}}


@dataclass(frozen=True)
class OtherLogs:
    tournaments: TournamentLogs
    operators: OperatorsCheck

    def read(self, stream: str, after: int, up_to: int, most: int) -> list[Record | CorruptLog]:
        """The first checked records in that span. A tournament's damage is raised.

        The operators' log goes on after damage, so there each damaged stretch is given in its place, by its last `seq`.
        """
        if stream == OPERATORS_LOG:
            return list(islice(self._entries(after, up_to, most), most))
        export = self.tournaments.export(stream)
        if export is None:
            raise CorruptLog(stream, 1, "the store does not have it")
        return [*export.records[after : min(up_to, after + most)]]

    def _entries(self, after: int, up_to: int, most: int) -> Iterator[Record | CorruptLog]:
        stored = self.operators.store.redis.xrange(redis_keys.log(OPERATORS_LOG), f"{after + 1}-0", f"{up_to}-0", most)
        for entry_id, words in paced(stored):
            found: Record | CorruptLog
            try:
                found = record_of(OPERATORS_LOG, entry_id, words.get(b"event", b""), words.get(b"seal", b""))
                if not self.operators.is_ours(found):
                    raise CorruptLog(OPERATORS_LOG, found.seq, "it is not signed by this service")
            except CorruptLog as damage:
                found = damage
            if found.seq > after + 1:
                yield CorruptLog(OPERATORS_LOG, found.seq - 1, "it is missing")
            yield found
            after = found.seq
        if after < up_to:
            yield CorruptLog(OPERATORS_LOG, up_to, "it is missing")
