"""An operator's removal of the title of a match or a tournament."""

from dataclasses import dataclass
from typing import Any

from eonlog.events.records import Event
from eonlog.events.store.operators_log import Act
from eonlog.loop import on_loop
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.match import Match
from eonlog.referee.tournaments.state import Tournament
from eonlog.service.accounts.records import Accounts, Role
from eonlog.service.accounts.revocations import Newest, Revocation, Revocations
from eonlog.service.acts import Acts
from eonlog.service.club.tournaments.queries import no_such_tournament
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.titles import Titles

_TITLE = "title:"
"""Put before a title's key, this is the id of its record among the revocations."""


@dataclass(frozen=True)
class TitleRemovals:
    titles: Titles
    queries: Queries
    tournaments: TournamentLogs
    accounts: Accounts
    revocations: Revocations
    acts: Acts

    def __post_init__(self) -> None:
        self.acts.on("title_removed", self._apply)

    def of_match(self, caller: Caller, match_id: str, reason: str) -> Match:
        """Remove a match's title. A match and its rematches share one title, so all of them lose it."""
        match = on_loop(self.queries.find(caller, match_id)).match
        self._remove(caller, match.terms.title_of, {"match": match_id, "reason": reason})
        return match

    def of_tournament(self, caller: Caller, tournament_id: str, reason: str) -> Tournament:
        if (tournament := self.tournaments.read(tournament_id)) is None:
            raise no_such_tournament()
        self._remove(caller, tournament_id, {"tournament": tournament_id, "reason": reason})
        return tournament

    def reapply(self, known: Newest) -> int:
        """After a restore, remove titles again. Gives how many the restore had brought back."""
        removals = {each.id.removeprefix(_TITLE): each.grounds for each in known.values() if each.grounds}
        back = len(self.titles.of(removals))
        for key, grounds in removals.items():
            self.titles.remove(key, grounds)
        return back

    def _remove(self, caller: Caller, key: str | None, data: dict[str, str]) -> None:
        operator = caller.require(Role.OPERATOR)
        act = Act("title_removed", {"account": operator.id, **data}, [{"type": "title_removed", "title_of": key}])
        self.acts.perform(lambda: [act] if self.titles.of([key]) else [])
        self.accounts.distrust()  # Cached titles are dropped together with cached names.

    def _apply(self, effect: dict[str, Any], event: Event) -> None:
        key, grounds = effect["title_of"], {"reason": event["data"]["reason"], "at": event["at"]}
        record = Revocation(_TITLE + key, gone=True, grounds=grounds)
        while not self.titles.is_removed(key):
            self.titles.remove(key, grounds, self.revocations.recording(record))
        self.revocations.file_new()
