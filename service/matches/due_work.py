"""The work that is due in matches, as the workers do it."""

import time
from dataclasses import dataclass
from functools import partial
from random import Random

import structlog

from eonlog import tracing
from eonlog.events.records import Record
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE, EXPERTS_LANE, Schedule
from eonlog.games.kit import Answer
from eonlog.logs import fault
from eonlog.loop import in_thread, on_loop, try_on_loop
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.referee import commands, duties
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match
from eonlog.referee.refusals import Refusal
from eonlog.service.matches.timekeeping import Timekeeper, bots_due, clock_due, hold_entry
from eonlog.service.matches.writer import MatchWriter, Written
from eonlog.service.metrics.counting import Metrics

log = structlog.get_logger()

_MOST_STEPS = 20
"""After this many steps a match goes to the back of its queue, so that a table of bots holds up no other."""
_TURN_SECONDS = 0.05
"""A match also goes back after this long, so that accounts share the bots' time, however long their bots think."""


@dataclass
class DueWork:
    """Timeouts, resolutions and bots' moves. They go by the log alone, so running early or twice does no harm."""

    writer: MatchWriter
    matches: Matches
    schedule: Schedule
    metrics: Metrics
    timekeeper: Timekeeper

    async def do(self, lane: str, match_id: str) -> None:
        await (self._keep_time(match_id) if lane == CLOCK_LANE else in_thread(self._play_bots, lane, match_id))

    async def resolve(self, match_id: str, newest: list[Record]) -> None:
        """Resolve a match's phase. `newest` are the last events of its log, as the wake-up brought them."""
        due: int | None = None

        def resolve(draft: Draft, _: History) -> None:
            nonlocal due
            if duties.needs_resolving(draft.match):
                due = draft.match.at
                commands.resolve(draft)

        with tracing.work("resolve", match_id, newest[-1].seq):
            await self.matches.learn(match_id, newest)
            written = await self.writer.run(match_id, resolve)
        if written.records:
            self._count(CLOCK_LANE, written, due)

    async def _keep_time(self, match_id: str) -> None:
        due: int | None = None
        spared_until: int | None = None

        def keep_time(draft: Draft, _: History) -> None:
            nonlocal due, spared_until
            due, spared_until = duties.clock_due(draft.match), self.timekeeper.spared_until(draft)
            if spared_until is None:
                duties.keep_time(draft)

        if await try_on_loop(self.timekeeper.is_away):
            match = (await self.writer.current(match_id)).match
            if until := await try_on_loop(self.timekeeper.waits_for_return, match):
                await in_thread(self._put_off, CLOCK_LANE, match, until)
                return
        for step in range(_MOST_STEPS):
            with tracing.work("keep time", match_id):
                written = await self.writer.run(match_id, keep_time)
            next_due = clock_due(written.match)
            if not written.records:
                await in_thread(self._put_off, CLOCK_LANE, written.match, spared_until or next_due)
                return
            self._count(CLOCK_LANE, written, None if step else due)
            if next_due is None or next_due > await try_on_loop(self.timekeeper.now):
                return

    def _play_bots(self, lane: str, match_id: str) -> None:
        """Play a match's bots.

        Each thinks first and then sends its answer, like any client, so a lost race needs no new thought.
        """
        match = self._current(match_id)
        stop_at = time.monotonic() + _TURN_SECONDS
        for step in range(_MOST_STEPS):
            with tracing.work("bot move", match_id, match.seq):
                move = duties.choose_bot_move(match, partial(_ask_bot_or_default, lane))
                if move is None:
                    self._release(lane, match)
                    return
                try:
                    written = self._submit(match_id, move)
                except Refusal:
                    thought_at, match = match.head, self._current(match_id)
                    if match.head == thought_at:
                        raise
                    continue
            self._count(lane, written, None if step else match.at)
            match = written.match
            if lane == EXPERTS_LANE and not _asks_an_expert(match):  # No append takes it out of this lane.
                self._release(lane, match)
                return
            if not duties.asked_bots(match) or time.monotonic() >= stop_at:
                return

    def _release(self, lane: str, match: Match) -> None:
        """Take a match out of this lane, whose bots are done. If an expert is to move, hand it to the experts' lane."""
        if lane == BOTS_LANE and _asks_an_expert(match) and (place := bots_due(match, self.timekeeper.now())):
            self.schedule.hand_to_experts(match.id, match.head, place)
        else:
            self._put_off(lane, match, None)

    def _put_off(self, lane: str, match: Match, until: int | None) -> None:
        self.schedule.put_off(lane, match.id, match.head, until, hold_entry(match))

    def _submit(self, match_id: str, move: duties.BotMove) -> Written:
        return on_loop(self.writer.run(match_id, lambda draft, _: move.play(draft)))

    def _current(self, match_id: str) -> Match:
        return on_loop(self.writer.current(match_id)).match

    def _count(self, lane: str, written: Written, due: int | None) -> None:
        """Update the metrics.

        `due` is None for steps that follow at once: they waited for no timer, and would flatter lateness.
        """
        if due is not None:
            self.metrics.observe("timer_lateness_seconds", lane, max(0, written.match.at - due) / 1000)
        for record in written.records:
            self.metrics.count(("worker_events", record.event["type"]))


def _asks_an_expert(match: Match) -> bool:
    return any(duties.thinks_long(match, seat) for seat in duties.asked_bots(match))


def _ask_bot_or_default(lane: str, match: Match, seat: int, random: Random) -> Answer | None:
    if duties.thinks_long(match, seat) != (lane == EXPERTS_LANE):
        return None
    try:
        return duties.ask_bot(match, seat, random)
    except Exception as error:  # A faulty bot should spoil its own game, not stop the match.
        log.error("bot_failed", match=match.id, seat=seat, **fault(error))
        prompt = match.prompt(seat)
        return prompt.default if prompt else None
