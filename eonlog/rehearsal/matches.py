"""One match under the installed code: its events run again, shown to everyone, and played on."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import orjson

from eonlog.events.exports.writing import Export
from eonlog.events.records import Event
from eonlog.games.kit import ALL, PUBLIC, Answer, Pack, Viewer
from eonlog.games.registry import Games, UnknownGame
from eonlog.projections.matches import views
from eonlog.projections.matches.exported import check_export
from eonlog.referee import commands, duties, lifecycle
from eonlog.referee.drafting import Draft, Sources
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import Refusal
from eonlog.referee.replay import apply_event, match_before
from eonlog.referee.verification.rerun import rerun
from eonlog.referee.verification.seals import member
from eonlog.referee.verification.verdict import Fault, NeedsUpgrade
from eonlog.tracebacks import explain_error

MOST_CPU_SECONDS = 120.0
"""For one match."""
_SOURCES = Sources(salt=lambda: "0" * 32)


class Kind(StrEnum):
    DIFFERS = "differs"
    RAISES = "raises"
    NOT_INSTALLED = "not_installed"


@dataclass(frozen=True)
class Failure:
    kind: Kind
    seq: int
    """If it came of playing on, the last event in the log."""
    detail: str
    playing_on: bool = False


@dataclass(frozen=True)
class Rehearsed:
    match: str
    game: str
    finished: bool
    held: bool = False
    older_rules: bool = False
    """It is bound to an older version of the rules than new matches get."""
    failure: Failure | None = None


class TooSlow(Exception):
    pass


def rehearse(export: Export, games: Games, *, with_secrets: bool = True) -> Rehearsed:
    """`CorruptLog` if the log itself is unsound. Without secrets, an error's own message is left out."""
    game_id = check_export(export)
    rehearsal = _Rehearsal(export, games, game_id, with_secrets)
    failure = rehearsal.run()
    finished, match = export.records[-1].event.get("type") == "match_ended", rehearsal.match
    older_rules = bool(match and match.terms.setup.rules < match.terms.game.rules)
    return Rehearsed(export.match, game_id, finished, bool(match and match.hold), older_rules, failure)


class _Rehearsal:
    def __init__(self, export: Export, games: Games, game_id: str, with_secrets: bool) -> None:
        self._export, self._games, self._game_id, self._with_secrets = export, games, game_id, with_secrets
        self._seq, self._doing, self._playing_on = 1, "Running the rules", False
        self.match: Match | None = None
        """After its last event, if the rules give them all."""

    def run(self) -> Failure | None:
        try:
            with _cpu_limit(MOST_CPU_SECONDS):
                return self._run()
        except UnknownGame as unknown:
            cause = self._games.broken.get(self._game_id, "")
            return Failure(Kind.NOT_INSTALLED, 1, f"{unknown} {cause}".strip())
        except Exception as error:
            return Failure(Kind.RAISES, self._seq, self._raised(self._doing, error), self._playing_on)

    def _run(self) -> Failure | None:
        export, parent = self._export, None
        game = self._games[self._game_id]
        for ancestor in export.parents:
            try:
                parent = rerun(ancestor.records, self._games, export.pack, parent)
            except Fault as fault:
                failure = self._failure_of(fault)
                where = f"It is a fork of {ancestor.match}, which fails at its event {fault.seq}."
                return replace(failure, seq=1, detail=f"{where} {failure.detail}")
        records, failure_in_rules = export.records, None
        try:
            self.match = rerun(records, self._games, export.pack, parent)
        except Fault as fault:  # A view may yet fail at an earlier event.
            records, failure_in_rules = records[: fault.seq - 1], self._failure_of(fault)
        if records:
            shown = match_before(records[0].event, game, Pack(game.pack, export.pack), parent)
            for record in records:
                self._seq, self._doing = record.seq, "Replaying it"
                apply_event(shown, record.event, record.hash, record.body)
                self._doing = "Telling it"
                telling = views.Telling(shown, record, views.roster_of(shown, {}))
                telling.to(PUBLIC)
                telling.to(ALL)
                self._show(shown)
        if self.match and not self.match.finished:
            self._play_on(self.match)
        return failure_in_rules

    def _failure_of(self, fault: Fault) -> Failure:
        if fault.__cause__:
            return Failure(Kind.RAISES, fault.seq, self._raised("Running the rules", fault.__cause__))
        return Failure(Kind.NOT_INSTALLED if isinstance(fault, NeedsUpgrade) else Kind.DIFFERS, fault.seq, fault.detail)

    def _raised(self, doing: str, error: BaseException) -> str:
        text = f"{doing} raises {explain_error(error, with_message=self._with_secrets)}."
        return text[:600].encode(errors="replace").decode()

    def _show(self, match: Match) -> None:
        self._doing = "Showing the table"
        views.describe_for_everyone(match, views.roster_of(match, {}))
        for viewer in (*map(Viewer, range(len(match.seats))), PUBLIC, ALL):
            orjson.dumps(views.describe_for_viewer(match, viewer))

    def _play_on(self, stored: Match) -> None:
        """Under the real referee, with `random` in every seat but those of bots that answer at once."""
        self._playing_on, self._doing = True, "Playing on"
        draft = Draft(stored.copy(), stored.at, _SOURCES, in_place=True)
        for number, seat in enumerate(draft.match.seats):
            if not seat.bot or duties.thinks_long(draft.match, number):
                seat.bot = "random"
        if stored.status is Status.OPEN:
            lifecycle.start_if_full(draft)
        elif stored.status is Status.PAUSED:
            commands.resume(draft, "")
        if stored.hold and stored.hold.seat is not None:
            _repeat_move(draft, stored.hold.seat, self._export.records[stored.hold.seq - 1].event)
        while not draft.match.finished:
            self._doing = f"Playing on, at event {draft.match.seq + 1},"
            draft.events.clear()
            (commands.resolve if duties.needs_resolving(draft.match) else duties.play_bot)(draft)
            if not draft.events:
                raise RuntimeError("the match waits for a seat that gives no answer")
            self._show(draft.match)


def _repeat_move(draft: Draft, seat: int, held: Event) -> None:
    """The one on which the rules raised, since a bot could well miss it."""
    move, question = member(held, "effects", 0, "secret", "answer"), draft.match.seats[seat].question
    if move and question:
        with suppress(Refusal):  # The mend, or a rewind, has made it illegal.
            commands.act(draft, seat, question.id, Answer(**move), "bot")


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """So that rules which loop for ever are named, with their line. Only the main thread can be interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: Any) -> None:
        raise TooSlow(f"it has not ended after {seconds:g} s")

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
