"""The organiser's powers, which operators have too: removing a player, and ruling on a table. Each is one event."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from eonlog.events.records import CorruptLog, Event
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.operators_log import Act
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.match import Match
from eonlog.referee.refusals import Forbidden, InvalidRequest, MatchNotRunning, NotFound
from eonlog.referee.tournaments.state import Stage, Table, Tournament
from eonlog.service.acts import Acts, order_of
from eonlog.service.club.tournaments.director import Director
from eonlog.service.club.tournaments.writer import TournamentDraft, TournamentWriter
from eonlog.service.matches.access import Caller

MOST_RULINGS = 10
"""How often an organiser may rule on one table. Otherwise changing their mind could grow the log without end."""

_EFFECT = "table_ruled"

_Decide: TypeAlias = Callable[[Tournament], dict[str, Any] | None]
"""Gives the event's own fields, or None if it has been done already."""


@dataclass(frozen=True)
class TournamentRulings:
    logs: TournamentLogs
    writer: TournamentWriter
    director: Director
    acts: Acts

    def __post_init__(self) -> None:
        self.acts.on(_EFFECT, self._carry_over)

    def remove(self, caller: Caller, tournament_id: str, player: str, reason: str, disqualify: bool) -> Tournament:
        def decide(tournament: Tournament) -> dict[str, Any] | None:
            if player not in tournament.entries:
                raise NotFound("That player has not entered this tournament.")
            if player in (tournament.disqualified if disqualify else tournament.removed):
                return None
            if tournament.stage is Stage.FINISHED and not disqualify:
                raise MatchNotRunning("The tournament is finished. A player can still be disqualified.")
            return {"player": player, "disqualified": disqualify}

        return self._write(caller, tournament_id, "player_removed", reason, decide)

    def rule(
        self, caller: Caller, tournament_id: str, match_id: str, winners: Sequence[str], reason: str
    ) -> Tournament:
        def decide(tournament: Tournament) -> dict[str, Any] | None:
            table = tournament.table_of(match_id)
            if table is None:
                raise NotFound("That match is not a table of this tournament.")
            if caller.id in table.players:
                raise Forbidden("You cannot rule on your own table. Ask an operator.")
            in_seat_order = [player for player in table.players if player in winners]
            if len(in_seat_order) < len(winners):
                raise InvalidRequest.about("winners", "Give ids of players of this table, each at most once.")
            if not _counts(tournament, table):
                raise MatchNotRunning("The tournament was cancelled before this table was decided.")
            if _is_ruled_so(table, in_seat_order):
                return None
            if not caller.is_operator:
                _require_open_to_organiser(tournament, table)
            return {"match": match_id, "winners": in_seat_order}

        self.acts.catch_up()  # An earlier ruling on the match must not be carried over after this one.
        tournament = self._write(caller, tournament_id, "table_ruled", reason, decide)
        if (table := tournament.table_of(match_id)) and not table.result:
            with suppress(*UNREADABLE):  # A worker does the rest, and this too after a crash.
                self.director.end_ruled(table)
        return tournament

    def effects_of(self, match: Match, seats: Sequence[int] | None) -> tuple[list[dict[str, Any]], bool]:
        """The effects that carry an operator's ruling on a match to its table, and whether they change it.

        None for `seats` voids.
        """
        try:
            tournament = self.logs.read(match.terms.tournament or "")
        except ClosedMatch:  # Other damage refuses the ruling, which could not reach the standings.
            return [], False
        table = tournament.table_of(match.id) if tournament else None
        if not (tournament and table and _counts(tournament, table)):
            return [], False
        winners = table.winners_by(seats)
        return [{"type": _EFFECT, "tournament": tournament.id, "winners": winners}], not _is_ruled_so(table, winners)

    def _carry_over(self, effect: dict[str, Any], entry: Event) -> None:
        data, place = entry["data"], order_of(entry)

        def carry(draft: TournamentDraft) -> None:
            table = draft.tournament.table_of(data["match"])
            if table is None or any(each.entry and each.entry >= place for each in table.rulings):
                return
            if _counts(draft.tournament, table):
                ruling = {"match": table.match, "winners": effect["winners"], "entry": list(place)}
                draft.write("table_ruled", by=data["account"], reason=data["reason"], **ruling)

        with suppress(CorruptLog):  # Once the log is mended, the same ruling can be sent again.
            on_loop(self.writer.run(effect["tournament"], carry))

    def _write(self, caller: Caller, tournament_id: str, event_type: str, reason: str, decide: _Decide) -> Tournament:
        account = caller.require()

        def write(draft: TournamentDraft) -> None:
            if not (caller.is_operator or account.id == draft.tournament.terms.creator):
                raise Forbidden("Only its creator or an operator can make a ruling in a tournament.")
            if fields := decide(draft.tournament):
                draft.write(event_type, by=account.id, reason=reason, **fields)
                if caller.is_operator:
                    noted = {"account": account.id, "tournament": tournament_id, "seq": draft.tournament.head.seq}
                    draft.labels.append(label(Act(event_type, noted | fields | {"reason": reason})))

        with self.acts.in_another_log(caller.is_operator) as label:
            return on_loop(self.writer.run(tournament_id, write)).tournament


def _counts(tournament: Tournament, table: Table) -> bool:
    """Whether a table still counts. One that was in play when its tournament was cancelled has become a plain match."""
    return not tournament.cancelled or table.outcome is not None


def _is_ruled_so(table: Table, winners: list[str]) -> bool:
    return bool(table.rulings) and table.rulings[-1].winners == winners


def _require_open_to_organiser(tournament: Tournament, table: Table) -> None:
    if any(each.by != tournament.terms.creator for each in table.rulings):
        raise Forbidden("An operator has ruled on this table, so only an operator can change it.")
    if len(table.rulings) >= MOST_RULINGS:
        raise Forbidden(f"You have ruled on this table {MOST_RULINGS} times. Ask an operator.")
