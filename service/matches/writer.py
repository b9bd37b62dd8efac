"""How a match is written to. Players, workers and operators all change one through `MatchWriter.run`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import structlog

from eonlog.events.records import Record
from eonlog.events.redis import redis_keys
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.feed import FORK, OFFER_TO
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.events.store.streams import Append, Store, pack_records
from eonlog.events.store.writer import Change, Writer
from eonlog.logs import fault
from eonlog.loop import try_on_loop
from eonlog.pacing import exempt_from_limit
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.referee import commands, duties, holds, lifecycle, looks, signed_moves
from eonlog.referee.drafting import Draft, offered_players
from eonlog.referee.match import Match
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import MatchNotRunning, NotFound, Refusal
from eonlog.service.matches import timekeeping
from eonlog.service.matches.timekeeping import Timekeeper
from eonlog.service.metrics.counting import Metrics

log = structlog.get_logger()

SWEEP_MS = 500
"""Workers look at what is due this often, so only sooner work needs to wake them."""
_MOST_EVENTS_IN_A_WAKE_UP = 32

Command: TypeAlias = Callable[[Draft, History], None]
"""Adds events to a draft. It may be called more than once, so it must store nothing."""


@dataclass(frozen=True)
class Looking:
    """The command that marks an operator's look. It moves no clock: crediting an outage is left to the next command."""

    account: str

    def __call__(self, draft: Draft, _: History) -> None:
        looks.mark(draft, self.account)


def no_such_match() -> NotFound:
    return NotFound("There is no such match. A private one needs its invite in the Eonlog-Invite header.")


@dataclass(slots=True)
class Written:
    history: History
    match: Match
    """The match just after the command."""
    records: Sequence[Record]
    """Empty if there was nothing to do."""


class MatchWriter(Writer[History, Command, Written]):
    refusals = (Refusal,)

    def __init__(self, store: Store, keyring: Keyring, matches: Matches, time: Timekeeper, metrics: Metrics) -> None:
        super().__init__(store)
        self._keyring = keyring
        self._matches = matches
        self._time = time
        self._metrics = metrics

    async def create(self, new: NewMatch, match_id: str, seed: bytes) -> History | None:
        """Store a new match. None if that id is taken."""
        now = await try_on_loop(self._time.now)
        draft = commands.announce(new, match_id, seed, now, self._time.sources)
        crash = holds.run_or_hold(draft, partial(lifecycle.start_if_full, draft))
        history = History(draft.before, ())
        append = self._append_of(history, draft, now)
        return self._keep(history, draft, append, crash).history if await self.store.append(append) else None

    def rehearse(self) -> None:
        """Raises what an action would meet now: a `KeyringError`, or one of Redis's."""
        self._keyring.refresh()
        self.store.rehearse()

    def cached(self, stream: str) -> History | None:
        return self._matches.cached(stream)

    async def current(self, stream: str) -> History:
        history = await self._matches.current(stream)
        if history is None:
            raise no_such_match()
        return history

    async def draft(self, state: History, command: Command) -> Change[Written]:
        return await try_on_loop(self._draft, state, command)

    async def lost_race(self, append: Append) -> None:
        self._metrics.count(("lost_races",))
        history = await self._matches.current(append.stream)
        if history and history.match.head == append.after:
            # Nobody was first, so the stream has been tampered with. A full load will say where.
            self._matches.forget(append.stream)

    def _draft(self, history: History, command: Command) -> Change[Written]:
        draft = self._time.draft(history.match, with_credit=type(command) is not Looking)
        corrects_clocks = bool(draft.events)
        crash = None if corrects_clocks else holds.run_or_hold(draft, partial(command, draft, history))
        if not draft.events:
            return Change(None, partial(Written, history, draft.match, ()))
        # Check the signature here, so that no command can write an unsigned event into a `signed_only` seat.
        if draft.players_event:
            signed_moves.admit(draft.before, draft.players_event, history.records)
        append = self._append_of(history, draft, self._time.now())
        if corrects_clocks:
            return Change(append, partial(self._keep_correction, history, draft, append))
        return Change(append, partial(self._keep, history, draft, append, crash))

    def _keep(self, history: History, draft: Draft, append: Append, crash: Exception | None = None) -> Written:
        history.extend(append.records, draft.match)
        self._matches.keep(history)
        if crash and (failed := draft.failed):
            what = "match_held" if draft.match.hold else "match_unscored"
            log.error(what, match=append.stream, during=failed.event_type, seat=failed.seat, **fault(crash))
            if failed.event_type == "action_taken":
                raise MatchNotRunning(f"Your move was not played. {lifecycle.HELD}")
        return Written(history, draft.match, append.records)

    def _keep_correction(self, history: History, draft: Draft, append: Append) -> None:
        self._keep(history, draft, append)
        self._metrics.count(("clock_corrections", draft.events[0].event["type"]))

    def _append_of(self, history: History, draft: Draft, now: int) -> Append:
        match, events = draft.match, [sealed.event for sealed in draft.events]
        records = [self._keyring.sign(sealed) for sealed in draft.events]
        if len(match.looks) > len(draft.before.looks):  # A look wakes no worker, and no stream but the match's own.
            return Append(match.id, draft.before.head, records, keeps_schedule=True)
        clock_due, bots_due = timekeeping.clock_due(match, now), timekeeping.bots_due(match, now)
        due = {CLOCK_LANE: clock_due, BOTS_LANE: bots_due}
        wake_ups: list[tuple[str, str | bytes]] = []
        if duties.needs_resolving(match):
            del due[CLOCK_LANE]
            phase = _since_last_resolution(history.records[: draft.before.seq], records)
            wake_ups.append((redis_keys.RESOLUTIONS_CHANNEL, pack_records(match.id, phase)))
        for lane, at in due.items():
            if at and at <= now + SWEEP_MS:
                wake_ups.append((redis_keys.wake_channel(lane), str(redis_keys.partition_of(match.id))))
        labels = [event["type"] for event in events] + draft.labels
        labels += (OFFER_TO + player for player in offered_players(draft.before, match, events))
        if not draft.before.seq and match.terms.parent:
            labels.append(FORK)
        exempt_from_limit()
        hold = timekeeping.hold_entry(match)
        return Append(
            match.id, draft.before.head, records, clock_due, bots_due, match.players, wake_ups, labels, hold=hold
        )


def _since_last_resolution(stored: Sequence[Record], new: list[Record]) -> list[Record]:
    """The events since the last resolution, which the clock's worker lacks.

    Of a long phase only `new`: it reads the rest.
    """
    recent = stored[-_MOST_EVENTS_IN_A_WAKE_UP:]
    for at in reversed(range(len(recent))):
        if b'"type":"phase_resolved"' in recent[at].body[-64:]:
            return [*recent[at + 1 :], *new]
    return [*recent, *new] if len(recent) == len(stored) else new
