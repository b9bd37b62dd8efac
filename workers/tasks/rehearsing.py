"""Rehearses a game's matches once its installed code has changed."""

import random
from collections.abc import Callable
from time import monotonic

import structlog

from eonlog.events.records import CorruptLog
from eonlog.events.store.archive import ArchiveUnavailable
from eonlog.games.registry import Games
from eonlog.rehearsal.matches import rehearse
from eonlog.rehearsal.stored import Choice, StoredMatches
from eonlog.rehearsal.verdicts import NO_CODE, Verdicts

log = structlog.get_logger()

FINISHED_A_GAME = 200
_WAIT_AT_START_MS = 2000
"""A service that has just started has clocks to credit and read models to catch up.

A new store does not wait, so that its code is on record before it has a match to rehearse.
"""
_SECONDS_A_TURN = 0.5
_CHOICE_FOR_TWINS = 50


class Rehearser:
    """Each process compares its code with the store's record once, so the one that started last has the say."""

    def __init__(self, stored: StoredMatches, verdicts: Verdicts, games: Games, now: Callable[[], int]) -> None:
        self._stored, self._verdicts, self._games, self._now = stored, verdicts, games, now
        self._started_at = now()
        self._unfinished: dict[str, str] | None = None
        """The code of each game whose rehearsal may have matches left. None until this process has compared."""

    def has_work(self) -> bool:
        if self._unfinished is None:
            return abs(self._now() - self._started_at) >= _WAIT_AT_START_MS or self._stored.is_empty()
        return bool(self._unfinished)

    def go_on(self) -> None:
        if not self.has_work():
            return
        if self._unfinished is None:
            self._unfinished = self._begin_changed()
        stop_at = monotonic() + _SECONDS_A_TURN
        while self._unfinished and monotonic() < stop_at:
            game, code = random.choice(list(self._unfinished.items()))
            if matches := self._verdicts.next_matches(game, code, _CHOICE_FOR_TWINS):
                self._rehearse(game, code, random.choice(matches))
            else:
                del self._unfinished[game]

    def _begin_changed(self) -> dict[str, str]:
        known = self._verdicts.code()
        ours = dict.fromkeys(known, NO_CODE) | self._games.fingerprints
        changed = {game: Choice(FINISHED_A_GAME) for game, code in ours.items() if known.get(game) != code}
        for listed in self._stored.listed() if changed else ():
            if listed.game and listed.game not in ours:  # It was removed before any rehearsal.
                ours[listed.game], changed[listed.game] = NO_CODE, Choice(FINISHED_A_GAME)
            if listed.game in changed:
                changed[listed.game].offer(listed)
        for game, code in ours.items():
            if game in changed:
                self._verdicts.begin(game, known.get(game, ""), code, changed[game].matches(), self._now())
            else:  # An operator may have ended or rewound them since.
                self._verdicts.try_failures_again(game, code)
        return ours

    def _rehearse(self, game: str, code: str, match: str) -> None:
        try:
            found = rehearse(self._stored.export(match), self._games, with_secrets=False)
        except (CorruptLog, ArchiveUnavailable):  # No fault of the code's, and each has an alarm of its own.
            found = None
        if found and found.failure:
            log.error("rehearsal_failed", game=game, match=match, seq=found.failure.seq, cause=found.failure.detail)
        self._verdicts.note(game, code, match, found)
