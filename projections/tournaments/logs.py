"""Reads a tournament from its log."""

from contextlib import suppress
from dataclasses import dataclass

from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog, Record, chained
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Store
from eonlog.projections.matches.cache import Matches
from eonlog.referee.tournaments.replay import replay
from eonlog.referee.tournaments.state import OutOfOrder, Tournament, is_tournament


@dataclass(frozen=True)
class TournamentLogs:
    store: Store
    keyring: Keyring
    matches: Matches
    """Used for its checks, which serve a log of any kind."""

    def read(self, tournament_id: str) -> Tournament | None:
        """The tournament, or None if there is none. Damage is recorded, and raises `CorruptLog`."""
        return self._replayed(tournament_id, self._checked_records(tournament_id))

    def require(self, tournament_id: str) -> Tournament:
        """As `read`, for a tournament that is known to have been stored, so that its absence is damage too."""
        tournament = self._replayed(tournament_id, self._checked_records(tournament_id, has_existed=True))
        assert tournament
        return tournament

    def creator_of(self, tournament_id: str) -> str | None:
        """The creator of a tournament whose log is damaged, from its first event alone.

        None if that cannot be believed.
        """
        with suppress(CorruptLog):
            for record, event in chained(tournament_id, self.store.page(tournament_id, 0, 1)):
                if self.keyring.has_signed(tournament_id, record):
                    return str(event["data"]["creator"])
        return None

    def export(self, tournament_id: str) -> Export | None:
        """A tournament's export. It has the form of a match's, with an empty pack."""
        records = self._checked_records(tournament_id)
        used = sorted({record.key for record in records})
        keys = {key: public_key for key in used if (public_key := self.keyring.public_key(key))}
        endorsements = endorsements_up_to(self.keyring.entries, used)
        return Export(tournament_id, keys, {}, records, (), endorsements) if records else None

    def _replayed(self, tournament_id: str, records: list[Record]) -> Tournament | None:
        """Replay a log. A signed event that breaks the rules is raised as damage, so it stops no other tournament."""
        left = iter(records)
        try:
            return replay(left)
        except OutOfOrder as error:
            with self.matches.damage.noting(tournament_id):
                seq = len(records) - len([*left])
                raise CorruptLog(tournament_id, seq, f"it breaks the rules. {str(error).removesuffix('.')}") from None

    def _checked_records(self, tournament_id: str, has_existed: bool = False) -> list[Record]:
        if not is_tournament(tournament_id):
            return []
        damage = self.matches.damage
        with damage.noting(tournament_id):
            # Asked first, so that a tournament which is being created is not taken for one that has lost its head.
            has_existed = has_existed or bool(self.store.length(tournament_id) or damage.cause_in(tournament_id))
            if tail := self.store.read(tournament_id):
                self.matches.check(tournament_id, tail)
                return tail.records
            if has_existed:
                raise CorruptLog(tournament_id, 1, "the store does not have it")
            return []
