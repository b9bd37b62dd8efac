"""Reads a tournament from its log."""

from dataclasses import dataclass

from eonlog.events.exports.writing import Export
from eonlog.events.records import Record
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Store
from eonlog.projections.matches.cache import Matches
from eonlog.referee.tournaments.replay import replay
from eonlog.referee.tournaments.state import Tournament, is_tournament


@dataclass(frozen=True)
class TournamentLogs:
    store: Store
    keyring: Keyring
    matches: Matches
    """It checks a log of any kind."""

    def read(self, tournament_id: str) -> Tournament | None:
        return replay(self._checked_records(tournament_id))

    def export(self, tournament_id: str) -> Export | None:
        """It has the form of a match's, with an empty pack."""
        records = self._checked_records(tournament_id)
        used = sorted({record.key for record in records})
        keys = {key: public_key for key in used if (public_key := self.keyring.public_key(key))}
        endorsements = endorsements_up_to(self.keyring.entries, used)
        return Export(tournament_id, keys, {}, records, (), endorsements) if records else None

    def _checked_records(self, tournament_id: str) -> list[Record]:
        tail = self.store.read(tournament_id) if is_tournament(tournament_id) else None
        if tail is None:
            return []
        self.matches.check(tournament_id, tail)
        return tail.records
