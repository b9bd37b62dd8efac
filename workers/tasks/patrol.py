"""Checks stored logs in turn. One that is served from a cache or a read model could otherwise be edited unseen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from eonlog.events.records import CorruptLog
from eonlog.events.redis.redis_keys import OPERATORS_LOG, PARTITIONS, is_match
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.streams import ARCHIVED
from eonlog.projections.match_index import MatchIndex, Search
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.tournaments.standings import Standings
from eonlog.service.matches.queries import UNFINISHED

_EVENTS_A_TURN = 2000
"""Of unfinished matches. Every other round gets a quarter as many."""
_LOGS_A_TURN = 25
_REST_MS = 10_000
"""Between those other rounds, so that an idle service is mostly left in peace."""
_UNFINISHED = Search(("public", "private"), statuses=UNFINISHED)


@dataclass
class _Round:
    """One kind of log, checked a piece at a time and then again from the start."""

    begin: Callable[[], Iterator[int]]
    """After each step, it gives how many events that has read."""
    events_a_turn: int
    rest_ms: int = 0
    _steps: Iterator[int] | None = None
    _allowance: int = 0
    _ended_at: int = 0

    def is_due(self, now: int) -> bool:
        return self._steps is not None or abs(now - self._ended_at) >= self.rest_ms

    def go_on(self, now: int) -> None:
        self._steps = self._steps or self.begin()
        # A long log is paid for by the turns that follow it.
        self._allowance = min(self.events_a_turn, self._allowance + self.events_a_turn)
        while self._allowance > 0:
            if (events := next(self._steps, None)) is None:
                self._steps, self._ended_at = None, now
                return
            self._allowance -= events


class Patrol:
    def __init__(
        self,
        matches: Matches,
        index: MatchIndex,
        standings: Standings,
        operators_check: OperatorsCheck,
        now: Callable[[], int],
    ) -> None:
        self._matches = matches
        self._damage = matches.damage
        self._store = operators_check.store
        self._index = index
        self._operators_check = operators_check
        self._now = now
        self._of_matches = _Round(self._check_matches, _EVENTS_A_TURN)
        quarter = _EVENTS_A_TURN // 4
        self._of_others = [
            _Round(lambda: self._check_unarchived(quarter), quarter, _REST_MS),
            _Round(lambda: self._check(standings.ids(), quarter), quarter, _REST_MS),
            _Round(self._check_operators_log, quarter, _REST_MS),
        ]
        self._last_retried = ""

    def has_work(self) -> bool:
        is_round_due = any(each.is_due(self._now()) for each in self._of_others)
        return is_round_due or any(self._index.search(_UNFINISHED, 1)) or bool(self._damage.found())

    def go_on(self) -> None:
        self._retry_one()
        for each in (self._of_matches, *self._of_others):
            if each.is_due(now := self._now()):
                each.go_on(now)

    def _check_matches(self) -> Iterator[int]:
        return self._check((each["id"] for each in self._index.search(_UNFINISHED, _LOGS_A_TURN)), _EVENTS_A_TURN)

    def _check_unarchived(self, events_a_turn: int) -> Iterator[int]:
        for match_id, head in self._store.heads(PARTITIONS):
            yield from [1] if head.endswith(f":{ARCHIVED}") else self._check([match_id], events_a_turn)

    def _check(self, streams: Iterable[str], events_a_turn: int) -> Iterator[int]:
        for stream in streams:
            events = 0
            with suppress(CorruptLog):  # It is noted as damaged.
                events = self._matches.inspect(stream)
            yield max(events, events_a_turn // _LOGS_A_TURN)

    def _check_operators_log(self) -> Iterator[int]:
        was_damaged = self._damage.cause_in(OPERATORS_LOG)
        with suppress(CorruptLog):
            yield from (1 for _ in self._operators_check.inspection())
            if was_damaged:
                self._damage.clear(OPERATORS_LOG)

    def _retry_one(self) -> None:
        """A log may have been mended, as by putting its file back into the archive."""
        if known := sorted(self._damage.found().keys() - {OPERATORS_LOG}):
            self._last_retried = stream = next((each for each in known if each > self._last_retried), known[0])
            read = self._matches.load if is_match(stream) else self._matches.inspect
            with suppress(*UNREADABLE):
                if self._damage.is_closed(stream) or read(stream):
                    self._damage.clear(stream)
