"""Checks the stored logs of unfinished matches in turn. A process that has a match cached would never see an edit."""

from contextlib import suppress
from itertools import islice

from eonlog.events.records import CorruptLog
from eonlog.projections.match_index import MatchIndex, Search, place_of
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.service.matches.queries import UNFINISHED

_EVENTS_A_TURN = 2000
_MATCHES_AT_ONCE = 25
_EVERY_MATCH = ("public", "private")


class Patrol:
    def __init__(self, matches: Matches, index: MatchIndex) -> None:
        self._matches = matches
        self._index = index
        self._place: str | None = None
        self._allowance = 0
        self._last_retried = ""

    def has_work(self) -> bool:
        return any(self._index.search(Search(_EVERY_MATCH, statuses=UNFINISHED), 1)) or bool(
            self._matches.damage.found()
        )

    def go_on(self) -> None:
        self._retry_one()
        # A long log is paid for by the turns that follow it.
        self._allowance = min(_EVENTS_A_TURN, self._allowance + _EVENTS_A_TURN)
        search = Search(_EVERY_MATCH, statuses=UNFINISHED, before=self._place)
        summaries = list(islice(self._index.search(search, _MATCHES_AT_ONCE), _MATCHES_AT_ONCE))
        for summary in summaries:
            if self._allowance <= 0:
                return
            self._place = place_of(summary)
            with suppress(CorruptLog):  # It is noted as damaged.
                self._allowance -= self._matches.inspect(summary["id"])
        if len(summaries) < _MATCHES_AT_ONCE:
            self._place = None

    def _retry_one(self) -> None:
        """A log may have been mended, as by putting its file back into the archive."""
        damage = self._matches.damage
        if known := sorted(damage.found()):
            self._last_retried = match_id = next((each for each in known if each > self._last_retried), known[0])
            with suppress(*UNREADABLE):
                if damage.is_closed(match_id) or self._matches.load(match_id):
                    damage.clear(match_id)
