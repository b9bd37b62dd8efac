"""Operators' rulings on a finished match: to say who won it, or to void it. Its log stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from eonlog.events.store.operators_log import Act
from eonlog.loop import on_loop
from eonlog.projections.rulings import MATCH_VOIDED, RESULT_CORRECTED, Rulings
from eonlog.referee.match import Match
from eonlog.referee.refusals import InvalidRequest, MatchNotRunning
from eonlog.service.accounts.records import Role
from eonlog.service.acts import Acts
from eonlog.service.club.tournaments.rulings import TournamentRulings
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries

_EFFECT = "match_ruled"


@dataclass(frozen=True)
class Results:
    queries: Queries
    rulings: Rulings
    acts: Acts
    tables: TournamentRulings

    def __post_init__(self) -> None:
        self.acts.on(_EFFECT, lambda _, entry: self.rulings.keep(entry))

    def void(self, caller: Caller, match_id: str, reason: str) -> Match:
        match = self._find(caller, match_id)
        if not match.finished:
            raise MatchNotRunning("Only a finished match can be voided. Cancel this one instead.")
        return self._rule(caller, match, reason, None)

    def correct(self, caller: Caller, match_id: str, winners: Sequence[int], reason: str) -> Match:
        match = self._find(caller, match_id)
        if not match.finished:
            raise MatchNotRunning("Only a finished match has a result to correct. Rewind or cancel this one instead.")
        if match.state is None:
            raise MatchNotRunning("This match never started, so nobody can have won it.")
        if len(set(winners)) < len(winners) or not set(winners) <= set(range(len(match.seats))):
            raise InvalidRequest.about("winners", f"Give seats from 0 to {len(match.seats) - 1}, each at most once.")
        return self._rule(caller, match, reason, sorted(winners))

    def _find(self, caller: Caller, match_id: str) -> Match:
        caller.require(Role.OPERATOR)
        return on_loop(self.queries.find(caller, match_id)).match

    def _rule(self, caller: Caller, match: Match, reason: str, winners: list[int] | None) -> Match:
        """Rule on a match: `winners` of None voids it. If the last ruling says the same, nothing changes."""

        def decide() -> list[Act]:
            [earlier] = self.rulings.of([match.id])
            at_its_table, changes_table = self.tables.effects_of(match, winners)
            if earlier and earlier[-1].winners == winners and not changes_table:
                return []
            effects = [{"type": _EFFECT}, *at_its_table]
            data = {"account": caller.id, "match": match.id, "reason": reason}
            if winners is None:
                return [Act(MATCH_VOIDED, data, effects)]
            return [Act(RESULT_CORRECTED, data | {"winners": winners}, effects)]

        self.acts.perform(decide)
        return match
