"""The one write path. Players, workers and operators all change a match through `Writer.run`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import orjson

from eonlog.events.locks import BriefLock
from eonlog.events.records import Record
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store import feeds
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.events.store.streams import Append, Store
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import summarize
from eonlog.referee import commands, duties
from eonlog.referee.drafting import Draft, Sources
from eonlog.referee.match import Match
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import NotFound, Refusal

SWEEP_MS = 500
"""Workers look at what is due this often, so only sooner work needs to wake them."""

_MOST_ATTEMPTS = 100
_ROUTINE_EVENTS = frozenset({"action_taken", "phase_resolved", "deadline_extended"})
"""These never change a match's status or seats."""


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
    def __init__(
        self, store: Store, keyring: Keyring, matches: Matches, now: Callable[[], int], sources: Sources
    ) -> None:
        self._store = store
        self._keyring = keyring
        self._matches = matches
        self._now = now
        self._sources = sources
        self._appending: dict[str, list[Callable[[], None]]] = {}
        self._changing = BriefLock()
        self.on_lost_race: Callable[[], None] = lambda: None

    def create(self, new_match: NewMatch, match_id: str, seed: bytes) -> bool:
        """False if that id is taken."""
        return self._store_draft(commands.create(new_match, match_id, seed, self._now(), self._sources)) is not None

    def run(self, match_id: str, command: Callable[[Draft, History], None]) -> Written:
        """Carry out a command against the newest state. It may be called more than once, so it must only draft."""
        # Try the cache first. If it is behind, the append fails; only refusals and no-ops need a second look.
        history = self._matches.cached(match_id)
        is_current = False
        for _ in range(_MOST_ATTEMPTS):
            if history is None:
                history, is_current = self._matches.current(match_id), True
                if history is None:
                    raise no_such_match()
            draft = Draft(history.match, self._now(), self._sources)
            try:
                command(draft, history)
            except Refusal:
                if is_current:
                    raise
            else:
                if not draft.events and is_current:
                    return Written(history, draft.match, ())
                if draft.events:
                    if (records := self._append(history, draft)) is not None:
                        return Written(history, draft.match, records)
                    self._lose_race(match_id, draft)
            history = None
        raise Contended(match_id)

    def once_settled(self, match_id: str, then: Callable[[], None]) -> None:
        """News of this process's own append can outrun its reply. Putting it off spares reading the event back."""
        with self._changing:
            if match_id in self._appending:
                self._appending[match_id].append(then)
                return
        then()

    def _append(self, history: History, draft: Draft) -> list[Record] | None:
        match_id = draft.match.terms.id
        self._appending.setdefault(match_id, [])
        try:
            if (records := self._store_draft(draft)) is not None:
                history.extend(records, draft.match)
                self._matches.keep(history)
            return records
        finally:
            with self._changing:
                put_off = self._appending.pop(match_id, ())
            for then in put_off:
                then()

    def _lose_race(self, match_id: str, draft: Draft) -> None:
        self.on_lost_race()
        history = self._matches.current(match_id)
        if history and history.match.head == draft.before.head:
            # Nobody was first, so the stream has been tampered with. A full load will say where.
            self._matches.forget(match_id)

    def _store_draft(self, draft: Draft) -> list[Record] | None:
        match = draft.match
        records = [self._keyring.sign(sealed) for sealed in draft.events]
        clock_due, bots_due = due_times(match)
        soon = draft.now + SWEEP_MS
        wake = [lane for lane, due in ((CLOCK_LANE, clock_due), (BOTS_LANE, bots_due)) if due and due <= soon]
        append = Append(match.id, draft.before.head, records, clock_due, bots_due, _news(draft), match.players, wake)
        return records if self._store.append(append) else None


def due_times(match: Match) -> tuple[int | None, int | None]:
    """When the clock's lane and the bots' lane are next needed."""
    return duties.clock_due(match), match.at if duties.asked_bots(match) else None


def _news(draft: Draft) -> dict[str, bytes]:
    match, news = draft.match, {}
    if any(sealed.event["type"] not in _ROUTINE_EVENTS for sealed in draft.events):
        news[feeds.CHANGES] = orjson.dumps(summarize(match))
    prompts = [
        {"player": seat.player, "seat": number, "id": seat.question.id, "deadline": match.deadline(number)}
        for number, seat in enumerate(match.seats)
        if seat.question and seat.question.awaited and not seat.bot and _needs_telling(draft, number)
    ]
    if prompts:
        news[feeds.TURNS] = orjson.dumps(
            {"match": match.id, "game": match.terms.game.id, "seq": match.seq, "prompts": prompts}
        )
    return news


def _needs_telling(draft: Draft, number: int) -> bool:
    """Whether a seat that is waited for has a prompt that its player cannot be expected to know of."""
    before, question, event = draft.before.seats[number], draft.match.seats[number].question, draft.events[0].event
    if before.bot or not (before.question and before.question.awaited) or event["type"] == "match_resumed":
        return True
    has_just_moved = event["type"] == "action_taken" and event["seat"] == number
    return question is not None and question.id != before.question.id and not has_just_moved
