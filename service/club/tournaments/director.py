"""The workers' part: pairing rounds, making their tables, recording results, and ending what nobody starts.

Each step reads the log, and either appends to it or is safe to repeat. So a worker may die anywhere, and several may
run at once.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass

import structlog
from redis.exceptions import RedisError

from eonlog.events.records import CorruptLog
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.uptime import Uptime
from eonlog.logs import fault
from eonlog.loop import on_loop
from eonlog.projections.match_index import Search
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.projections.tournaments.standings import Standings
from eonlog.referee import commands
from eonlog.referee.drafting import Draft
from eonlog.referee.match import PLAYER_PREFIX, Status
from eonlog.referee.outages import time_lost
from eonlog.referee.tournaments import pairing
from eonlog.referee.tournaments.deals import strict_seats
from eonlog.referee.tournaments.results import CALLED_OFF, NO_SHOW, PlayedTable, may_close
from eonlog.referee.tournaments.state import EXPIRES_AFTER_MS, VERSION, Result, Stage, Table, Tournament
from eonlog.service.accounts.records import Accounts
from eonlog.service.club.tournaments.writer import Command, TournamentDraft, TournamentWriter
from eonlog.service.ids import id_from
from eonlog.service.matches.commands import Commands
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.writer import MatchWriter

log = structlog.get_logger()

_AT_ONCE = 20
_RETRY_MS = 10_000
_SILENCE_MS = 2000
MENDING_MS = 10 * 60_000
"""How long a round waits for a table's damaged log to be mended."""
_LOOK_ANYWAY_MS = 60_000
"""How often to look with no news, for changes that cause none, such as a table that a failover has lost."""


@dataclass(frozen=True)
class Director:
    logs: TournamentLogs
    writer: TournamentWriter
    standings: Standings
    matches: Matches
    match_writer: MatchWriter
    match_commands: Commands
    match_queries: Queries
    accounts: Accounts
    uptime: Uptime
    now: Callable[[], int]

    def is_needed(self) -> bool:
        return bool(self.standings.due(self.now(), 1))

    def tend_some(self) -> bool:
        """Tend a batch of the tournaments that are due. True if more may be."""
        due = self.standings.due(self.now(), _AT_ONCE)
        for tournament_id, news in due:
            try:
                until = self._tend_or_free(tournament_id)
            except RedisError:
                raise
            except Exception as error:  # One tournament must not hold up the others.
                until = self._note_stuck(tournament_id, error)
            self.standings.put_off(tournament_id, news, until)
        return len(due) == _AT_ONCE

    def _note_stuck(self, tournament_id: str, error: Exception) -> int:
        """Log why a tournament cannot go on, and give when to try again."""
        log.error("tournament_stuck", tournament=tournament_id, **fault(error))
        return self.now() + _RETRY_MS

    def _tend_or_free(self, tournament_id: str) -> int | None:
        try:
            return self.tend(tournament_id)
        except CorruptLog as error:
            if error.match != tournament_id:
                raise
            if not isinstance(error, ClosedMatch):  # It is listed as damaged, and goes on if it is mended.
                return self.now() + _RETRY_MS
        # A closed log cannot say which tables it has, but each table names its tournament.
        self.match_queries.index_follower.catch_up()
        for summary in self.match_queries.index.search(Search(["public", "private"], statuses=[Status.OPEN])):
            if summary.get("tournament") == tournament_id:
                with suppress(*UNREADABLE):
                    self._cancel_if_open(summary["id"])
        return None

    def tend(self, tournament_id: str) -> int | None:
        """Do all that can be done now. Gives when to look again, if ever."""
        while (tournament := self.logs.require(tournament_id)).ended_at is None:
            if tournament.stage is Stage.OPEN and self._is_suspended(tournament.terms.creator):  # Nobody can start it.
                self._write(tournament, lambda draft: draft.write("tournament_cancelled", by="service"))
            elif tournament.stage is Stage.OPEN:
                if expires_at := self._expires_at(tournament):
                    return expires_at
                self._write(tournament, lambda draft: draft.write("tournament_expired"))
            elif tournament.cancelled:
                self._wind_up(tournament)
            elif tournament.is_making_tables:
                self._start_round(tournament)
            elif tournament.is_between_rounds:
                self._write(tournament, self._pair_or_end)
            elif look_at := self._tend_tables(tournament):
                return look_at
        return None

    def _write(self, seen: Tournament, command: Command) -> Tournament:
        """Run a command, unless the log has grown since `seen`. Gives the tournament as it is then."""

        def if_unchanged(draft: TournamentDraft) -> None:
            if draft.tournament.head == seen.head:
                command(draft)

        return on_loop(self.writer.run(seen.id, if_unchanged)).tournament

    def _is_suspended(self, account_id: str) -> bool:
        account = self.accounts.get(account_id)
        return account is not None and account.suspended

    def _expires_at(self, tournament: Tournament) -> int | None:
        """When an open tournament expires, or None if it has. Outages do not count, as nobody could start it then."""
        pulse, now = self.uptime.look(), self.now()
        due = tournament.at + EXPIRES_AFTER_MS + time_lost(self.uptime.outages(pulse, now), tournament.at)
        return max(due, now + _SILENCE_MS) if pulse.is_silent(now) else due if due > now else None

    def _pair_or_end(self, draft: TournamentDraft) -> None:
        tournament = draft.tournament
        if pairing.has_another_round(tournament):
            for player in tournament.active:
                account = self.accounts.get(player)
                if account is None or account.suspended:
                    draft.write("player_withdrew", player=player, by="service")
        if not pairing.has_another_round(tournament):
            _end(draft)
            return
        paired, number = pairing.pair(tournament), len(tournament.rounds) + 1
        # A restore may hold tables of a round that its tournament's log lacks. The same players get the same id.
        tables = [
            {"match": id_from("m", " ".join((tournament.id, str(number), *players))), "players": players}
            for players in paired.tables
        ]
        draft.write("round_paired", round=number, tables=tables, byes=paired.byes)

    def _start_round(self, tournament: Tournament) -> None:
        starting = tournament.rounds[-1]
        for table in starting.tables:
            with suppress(CorruptLog):  # A damaged table is given up once the round has started.
                self._match_of(tournament, table)
        self._write(tournament, lambda draft: draft.write("round_started", round=starting.number))

    def _tend_tables(self, tournament: Tournament) -> int | None:
        """Close the tables of no-shows, and record results.

        Gives when to look again, or None if there is more to do now.
        """
        playing, now = tournament.rounds[-1], self.now()
        looks, results = [now + _LOOK_ANYWAY_MS], {}
        for table in tournament.undecided:
            try:
                history = self._match_of(tournament, table)
                if table.rulings:
                    history = self.end_ruled(table)
            except UNREADABLE as error:  # Meanwhile the other tables still get their results.
                if self._is_lost(table, error):
                    self._give_up(tournament, table)
                    return None
                looks.append(self._note_stuck(tournament.id, error))
                continue
            if history.match.status is Status.OPEN:
                if (deadline := self._deadline(tournament, history.match.terms.created_at, now)) is None:
                    self._write(tournament, lambda draft: draft.write("check_in_extended", round=playing.number))
                    return None
                history = self._close_if_due(tournament, table, now, deadline)
                looks += [deadline] if history.match.status is Status.OPEN else []
            if played := PlayedTable.of(history.match, history.records):
                results[table.match] = played.result(table.players, tournament.terms.version)

        return None if results and self._take_down(tournament, results) else min(looks)

    def _take_down(self, tournament: Tournament, results: dict[str, Result]) -> bool:
        """Record results, and deal again the tables that need it. True if there is more to do now."""
        again = {
            table.match: table.again(id_from("m", " ".join((table.match, *result.absent))), result.absent)
            for table in tournament.undecided
            if (result := results.get(table.match)) and tournament.must_deal_again(table, result.absent)
        }
        for table in again.values():
            self._match_of(tournament, table)  # First, so that nobody is sent to a match that does not exist.

        def take_down(draft: TournamentDraft) -> None:
            for match_id, result in results.items():
                if table := again.get(match_id):
                    closed = {"absent": result.absent, "seq": result.seq, "hash": result.hash}
                    draft.write("table_dealt_again", match=match_id, new_match=table.match, **closed)
                else:
                    draft.write("table_decided", match=match_id, **asdict(result))

        after = self._write(tournament, take_down)
        waiting = {table.match for table in after.undecided if after.stage is Stage.RUNNING}
        for match_id, table in again.items():
            if waiting.isdisjoint((match_id, table.match)):  # A cancellation or a ruling came in between.
                self._cancel_if_open(table.match)
        return bool(again) or not after.undecided

    def end_ruled(self, table: Table) -> History:
        """Cancel the match of a table that was ruled on.

        Its result is then recorded as usual, and the ruling overrides it.
        """

        def end(draft: Draft, _: History) -> None:
            if not draft.match.finished:
                commands.cancel(draft, f"A ruling has decided this table: {table.rulings[-1].reason}")

        return on_loop(self.match_writer.run(table.match, end)).history

    def _is_lost(self, table: Table, error: Exception) -> bool:
        is_overdue = isinstance(error, CorruptLog) and self.matches.damage.age_of(table.match) >= MENDING_MS
        return bool(table.rulings) or isinstance(error, ClosedMatch) or is_overdue

    def _give_up(self, tournament: Tournament, table: Table) -> None:
        self._write(tournament, lambda draft: draft.write("table_given_up", match=table.match))

    def _close_if_due(self, tournament: Tournament, table: Table, now: int, deadline: int) -> History:
        def close(draft: Draft, _: History) -> None:
            absent = [player for player in table.players if draft.match.seat_of(player) is None]
            if draft.match.status is Status.OPEN and may_close(absent, tournament.withdrawn, now, deadline):
                commands.cancel(draft, NO_SHOW)

        return on_loop(self.match_writer.run(table.match, close)).history

    def _deadline(self, tournament: Tournament, made_at: int, now: int) -> int | None:
        """The deadline for sitting down. None if the time must start again, since the service was away during it."""
        playing, allowed = tournament.rounds[-1], 1000 * tournament.terms.check_in_seconds
        if now >= playing.check_in_until:
            pulse = self.uptime.look()
            if pulse.is_silent(now):
                return now + _SILENCE_MS
            if any(until > playing.check_in_until - allowed for _, until in self.uptime.outages(pulse, now)):
                return None
        return max(playing.check_in_until, made_at + allowed)

    def _wind_up(self, tournament: Tournament) -> None:
        """End a cancelled tournament. Tables in play go on as plain matches, so cancelling cannot wipe out a loss."""
        for table in tournament.undecided:
            with suppress(*UNREADABLE):
                # Make it now, or a slow worker could make it afterwards and leave it open.
                self._match_of(tournament, table)
                if table.rulings:
                    self.end_ruled(table)
                self._cancel_if_open(table.match)
        self._write(tournament, _end)

    def _cancel_if_open(self, match_id: str) -> None:
        def cancel(draft: Draft, _: History) -> None:
            if draft.match.status is Status.OPEN:
                commands.cancel(draft, CALLED_OFF)

        on_loop(self.match_writer.run(match_id, cancel))

    def _match_of(self, tournament: Tournament, table: Table) -> History:
        """A table's match, which is made if need be.

        Its id follows from the tournament's log, so it cannot be made twice.
        """
        while (history := on_loop(self.matches.current(table.match))) is None:
            terms, seats = tournament.terms, [PLAYER_PREFIX + player for player in table.players]
            request = {"game": terms.game, "seats": seats, "clock": terms.clock, "options": terms.options}
            request["visibility"] = "private" if terms.private_pack else "public"
            strict = strict_seats(tournament, table)
            self.match_commands.arrange(table.match, request, tournament.id, strict, terms.pack_hash)
        return history


def _end(draft: TournamentDraft) -> None:
    """End a tournament. The version tells an auditor that the ledger must have this end, even if 1.1 began it."""
    draft.write("tournament_ended", version=VERSION)
