"""Erasing an account.

One write deletes it and schedules sweeps of its other data, which workers finish after any crash.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from redis.exceptions import RedisError

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import ACCOUNTS
from eonlog.events.store.operators_log import Act
from eonlog.events.store.purging import purge_request
from eonlog.events.store.writer import Contended
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.projections.matches.history import History
from eonlog.referee import commands, signed_moves
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Status
from eonlog.referee.refusals import NotFound, Refusal
from eonlog.service.accounts.records import ACCOUNT_RECORDS, Account, Accounts, Role, is_staff_id
from eonlog.service.acts import Acts
from eonlog.service.club.moderation.reports import Reports
from eonlog.service.club.notices.inboxes import Inboxes
from eonlog.service.club.seeks.matchmaker import Matchmaker
from eonlog.service.club.talk import Talk
from eonlog.service.club.tournaments.commands import TournamentCommands
from eonlog.service.matches.access import Caller
from eonlog.service.matches.commands import Commands

ERASED = "account_erased"
"""The type of the effect by which an act erases an `account`."""

_DUE = ACCOUNTS.key("erasures")
"""Sorted set: `ACCOUNT SECONDS` for each sweep that is still to come, by its time."""
_SWEEPS_AFTER_SECONDS = (2, 15, 300)
"""A request that was admitted before the account was shut may still store something, so it is swept again."""


@dataclass(frozen=True)
class Erasure:
    redis: Redis
    accounts: Accounts
    acts: Acts
    matches: Commands
    tournaments: TournamentCommands
    matchmaker: Matchmaker
    reports: Reports
    talk: Talk
    inboxes: Inboxes
    now: Callable[[], int]

    def __post_init__(self) -> None:
        self.acts.on(ERASED, lambda effect, event: self._begin(effect["account"], event["data"].get("reason")))

    def begin(self, account_id: str) -> None:
        """Erase an account at its own request."""
        if is_staff_id(account_id):
            self.accounts.revoke(account_id, ERASED)
        else:
            self._begin(account_id)

    def order(self, caller: Caller, player_id: str, reason: str) -> None:
        """Erase a player at an operator's request. For a player who is erased already, it does nothing."""
        data = {"account": caller.require(Role.OPERATOR).id, "player": player_id, "reason": reason}
        if not (player_id.startswith(f"{Role.PLAYER[0]}_") and self.accounts.has_existed(player_id)):
            raise NotFound("There is no such player.")
        act = Act("player_erased", data, [{"type": ERASED, "account": player_id}])
        self.acts.perform(lambda: [act] if self.redis.hexists(ACCOUNT_RECORDS, player_id) else [])

    def _begin(self, account_id: str, reason: str | None = None) -> None:
        now = self.now()
        sweeps = [("ZADD", _DUE, now + 1000 * after, f"{account_id} {after}") for after in _SWEEPS_AFTER_SECONDS]
        if self.accounts.erase(account_id, [*sweeps, purge_request()], reason):
            # Sweep now, so that rivals need not wait. If it fails, a worker will.
            with suppress(RedisError, Contended):
                self._sweep(account_id)

    def repeat(self, account_id: str) -> bool:
        """Erase again after a restore, which may have brought back the account or only its data.

        True if the account was back.
        """
        was_back = self.accounts.erase(account_id)
        self._sweep(account_id)
        self.redis.execute_command(*purge_request())
        return was_back

    def due(self) -> list[bytes]:
        return list(self.redis.zrangebyscore(_DUE, "-inf", self.now(), 0, 1))

    def go_on(self) -> bool:
        """One sweep. True if there may be another."""
        for sweep in (due := self.due()):
            self.redis.zadd(_DUE, {sweep: self.now() + 10_000}, xx=True)  # If it fails, others go first.
            self._sweep(sweep.decode().partition(" ")[0])
            self.redis.execute_command(*purge_request())
            self.redis.zrem(_DUE, sweep)
        return bool(due)

    def _sweep(self, account_id: str) -> None:
        """Remove what an erased account has left elsewhere. Each step is safe to repeat."""
        caller = Caller(Account(account_id, Role.PLAYER, "", 0, ""))
        self.tournaments.forget(caller)
        self.matchmaker.give_up(account_id)
        self._give_up_seats(caller, account_id)
        self.matches.titles.erase(self.matches.queries.words_of(account_id))
        for keeper in (self.reports, self.talk, self.inboxes):
            keeper.forget(account_id)

    def _give_up_seats(self, caller: Caller, account_id: str) -> None:
        """Decline, leave or resign the account's unfinished matches, so that nobody waits for it."""

        def decline(draft: Draft, _: History) -> None:
            if (seat := draft.match.terms.seat_reserved_for(account_id)) is not None:
                commands.decline(draft, seat)

        def give_up(draft: Draft, seat: int) -> None:
            if draft.match.terms.referee >= signed_moves.FIRST_SIGNING_REFEREE:
                draft.authorship = signed_moves.BY_SERVICE
            (commands.leave if draft.match.status is Status.OPEN else commands.resign)(draft, seat)

        def cancel_if_empty(draft: Draft, _: History) -> None:
            if draft.match.status is Status.OPEN and caller.created(draft.match) and not draft.match.players:
                commands.cancel(draft, "Its creator's account was erased.")

        for match_id in self.matches.queries.unfinished_matches_of(account_id):
            with suppress(Refusal, *UNREADABLE):  # It has started, or is a tournament's.
                on_loop(self.matches.run(caller, match_id, decline))
            with suppress(Refusal, *UNREADABLE):  # It has just finished, is damaged, or has no seat of theirs.
                self.matches.as_seat(caller, match_id, give_up)
            with suppress(Refusal, *UNREADABLE):
                on_loop(self.matches.run(caller, match_id, cancel_if_empty))
