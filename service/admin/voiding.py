"""Takes a finished match out of the ratings."""

from dataclasses import dataclass

from eonlog.events.ledger.entries import Ledger
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.loop import on_loop
from eonlog.referee.match import Match
from eonlog.referee.refusals import MatchNotRunning
from eonlog.service.accounts.records import Role
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries


@dataclass(frozen=True)
class Voider:
    queries: Queries
    ledger: Ledger
    operators_log: OperatorsLog

    def void(self, caller: Caller, match_id: str, reason: str) -> Match:
        """Doing it again changes nothing."""
        operator = caller.require(Role.OPERATOR)
        match = on_loop(self.queries.find(caller, match_id)).match
        if not match.finished:
            raise MatchNotRunning("Only a finished match can be voided. Cancel this one instead.")
        if self.ledger.are_voided([match_id]) == [False]:
            # Noted first: no result may go that the log does not know of.
            self.operators_log.note("match_voided", {"account": operator.id, "match": match_id, "reason": reason})
            self.ledger.void(match_id)
        return match
