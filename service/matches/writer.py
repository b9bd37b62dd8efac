"""The one write path. Players, workers and operators all change a match through `Writer.writing`."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from eonlog.events.records import Record
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.feed import OFFER
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.events.store.streams import Append, Store
from eonlog.pacing import see_through
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.referee import commands, signed_moves
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import NotFound, Refusal
from eonlog.service.matches import timekeeping
from eonlog.service.matches.timekeeping import Timekeeper
from eonlog.service.metrics.counting import Metrics
from eonlog.steps import LET_OTHERS_GO, Steps, finish, usually_quick

SWEEP_MS = 500
"""Workers look at what is due this often, so only sooner work needs to wake them."""

_MOST_ATTEMPTS = 100

Command: TypeAlias = Callable[[Draft, History], None]
"""It may be called more than once, so it must only draft."""


class Contended(Exception):
    """Other writers were first, again and again."""


def no_such_match() -> NotFound:
    return NotFound("There is no such match. A private one needs its invite in the Eonlog-Invite header.")


@dataclass(slots=True)
class Written:
    history: History
    match: Match
    """Just after the command."""
    records: Sequence[Record]
    """Empty if there was nothing to do."""


class Writer:
    def __init__(self, store: Store, keyring: Keyring, matches: Matches, time: Timekeeper, metrics: Metrics) -> None:
        self._store = store
        self._keyring = keyring
        self._matches = matches
        self._time = time
        self._metrics = metrics
        self._appending: dict[str, list[Callable[[], None]]] = {}
        self._changing = threading.Lock()

    def create(self, new: NewMatch, match_id: str, seed: bytes) -> bool:
        return finish(self.creating(new, match_id, seed)) is not None

    def creating(self, new: NewMatch, match_id: str, seed: bytes) -> Steps[History | None]:
        """None if that id is taken."""
        now = yield from usually_quick(self._time.now)
        draft = commands.create(new, match_id, seed, now, self._time.sources)
        if (records := (yield from self._store_draft(draft, now))) is None:
            return None
        (history := History(draft.before, ())).extend(records, draft.match)
        return history

    def run(self, match_id: str, command: Command) -> Written:
        return finish(self.writing(match_id, command))

    def writing(self, match_id: str, command: Command) -> Steps[Written]:
        """Carry out a command against the newest state."""
        # Try the cache first. If it is behind, the append fails; only refusals and no-ops need a second look.
        history = self._matches.cached(match_id)
        is_current = False
        for _ in range(_MOST_ATTEMPTS):
            if history is None:
                history, is_current = (yield from self._matches.reading(match_id)), True
                if history is None:
                    raise no_such_match()
            yield LET_OTHERS_GO
            try:
                draft, now, is_correction = yield from usually_quick(self._draft, history, command)
            except Refusal:
                if is_current:
                    raise
            else:
                if not draft.events and is_current:
                    return Written(history, draft.match, ())
                if draft.events:
                    if (records := (yield from self._append(history, draft, now))) is None:
                        yield from self._lose_race(match_id, draft)
                    elif is_correction:
                        self._metrics.count(("clock_corrections", draft.events[0].event["type"]))
                    else:
                        return Written(history, draft.match, records)
            history = None
        raise Contended(match_id)

    def once_settled(self, match_id: str, then: Callable[[], None]) -> None:
        """News of this process's own append can outrun its reply. Putting it off spares reading the event back."""
        with self._changing:
            if match_id in self._appending:
                self._appending[match_id].append(then)
                return
        then()

    def _draft(self, history: History, command: Command) -> tuple[Draft, int, bool]:
        """With the service's time, and whether the clocks must first be corrected by this draft of its own."""
        draft = self._time.draft(history.match)
        if not (is_correction := bool(draft.events)):
            command(draft, history)
        # Here, so that nothing can write an unsigned command into a `signed_only` seat.
        if draft.players_event:
            signed_moves.admit(draft.before, draft.players_event, history.records)
        return draft, self._time.now(), is_correction

    def _append(self, history: History, draft: Draft, now: int) -> Steps[list[Record] | None]:
        match_id = draft.match.terms.id
        self._appending.setdefault(match_id, [])
        try:
            if (records := (yield from self._store_draft(draft, now))) is not None:
                history.extend(records, draft.match)
                self._matches.keep(history)
            return records
        finally:
            with self._changing:
                put_off = self._appending.pop(match_id, ())
            for then in put_off:
                then()

    def _lose_race(self, match_id: str, draft: Draft) -> Steps[None]:
        self._metrics.count(("lost_races",))
        history = yield from self._matches.reading(match_id)
        if history and history.match.head == draft.before.head:
            # Nobody was first, so the stream has been tampered with. A full load will say where.
            self._matches.forget(match_id)

    def _store_draft(self, draft: Draft, now: int) -> Steps[list[Record] | None]:
        match = draft.match
        yield LET_OTHERS_GO
        records = [self._keyring.sign(sealed) for sealed in draft.events]
        clock_due, bots_due = timekeeping.clock_due(match, now), timekeeping.bots_due(match, now)
        soon = now + SWEEP_MS
        wake = [lane for lane, due in ((CLOCK_LANE, clock_due), (BOTS_LANE, bots_due)) if due and due <= soon]
        marks = [OFFER] if draft.has_offer() else []
        append = Append(match.id, draft.before.head, records, clock_due, bots_due, match.players, wake, marks)
        see_through()
        return records if (yield from self._store.appending(append)) else None
