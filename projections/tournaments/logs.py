"""Reads a tournament from its log, and appends to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS, CorruptLog, Record, chained
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.signed_log import SignedLog
from eonlog.events.store.streams import Store
from eonlog.referee.tournaments.state import Tournament, fold, is_tournament


class Overtaken(Exception):
    """Another writer was first. Read the tournament again."""


@dataclass(frozen=True)
class TournamentLogs:
    store: Store
    keyring: Keyring
    now: Callable[[], int]

    def read(self, tournament_id: str) -> Tournament | None:
        return fold(chained(tournament_id, self._signed_records(tournament_id)))

    def export(self, tournament_id: str) -> Export | None:
        """It has the form of a match's, with an empty pack."""
        records = [record for record, _ in chained(tournament_id, self._signed_records(tournament_id))]
        used = sorted({record.key for record in records})
        keys = {key: public_key for key in used if (public_key := self.keyring.public_key(key))}
        endorsements = endorsements_up_to(self.keyring.entries, used)
        return Export(tournament_id, keys, {}, records, (), endorsements) if records else None

    def create(self, tournament_id: str, terms: dict[str, Any]) -> None:
        """It does nothing if that id is taken."""
        self._log(tournament_id).append(NO_EVENTS, "tournament_created", terms)

    def append(self, tournament: Tournament, event_type: str, **data: Any) -> None:
        """Store an event after the tournament's head, and move the tournament on by it."""
        record = self._log(tournament.id).append(tournament.head, event_type, data)
        if record is None:
            raise Overtaken(tournament.id)
        tournament.apply(record.event, record.hash)

    def _log(self, tournament_id: str) -> SignedLog:
        return SignedLog(tournament_id, self.store, self.keyring, self.now)

    def _signed_records(self, tournament_id: str) -> list[Record]:
        tail = self.store.read(tournament_id) if is_tournament(tournament_id) else None
        if tail is None:
            return []
        if not tail.records or tail.records[-1].head != tail.head:
            raise CorruptLog(tournament_id, tail.head.seq, "the log does not end where it was last appended to")
        for record in tail.records:
            if not self.keyring.has_signed(tournament_id, record):
                raise CorruptLog(tournament_id, record.seq, "it is not signed by a key in the keyring")
        return tail.records
