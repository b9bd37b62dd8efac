"""Enters finished matches and tournaments, and the rulings after a tournament's end, in the ledger."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict

import structlog

from eonlog.events.ledger.entries import Entry, Ledger
from eonlog.events.ledger.notary import Notary
from eonlog.events.records import CorruptLog, chained
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.feed import MIGRATED, Note
from eonlog.projections.matches.cache import Matches
from eonlog.projections.projection import Copy, Source
from eonlog.projections.ratings.results import result_of, with_conduct
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.tournaments.evidence import in_ledger
from eonlog.referee.tournaments.state import RULING_TYPES, is_tournament

log = structlog.get_logger()

_FROM_THE_END_ON = ("tournament_ended", *RULING_TYPES)


class LedgerIntake:
    """Follows the feed into the ledger. The ledger takes each match once, so a batch that comes again adds nothing."""

    name = "ledger"
    space = redis_keys.LEDGER
    keys: Sequence[str] | None = ()

    def __init__(
        self,
        feed: Source[Note],
        matches: Matches,
        tournaments: TournamentLogs,
        keyring: Keyring,
        ledger: Ledger,
        notary: Notary,
        confirm: Callable[[str], object],
    ) -> None:
        self.follows = feed
        self._matches = matches
        self._keyring = keyring
        self._tournaments = tournaments
        self._ledger = ledger
        self._notary = notary
        self._confirm = confirm

    def fold(self, items: list[Note], into: Copy) -> Iterable[Command]:
        notes = {
            each.stream: each for each in items if redis_keys.is_match(each.stream) and each.may_have("match_ended")
        }
        ended = list(notes)
        entries = []
        for match_id, index in zip(ended, self._ledger.indexes(ended), strict=True):
            try:
                if index is None and (entry := self._entry_from_log(match_id, notes[match_id])):
                    entries.append(entry)
            except CorruptLog as error:
                # One damaged match must not hold up the others. `eonlog audit` finds it missing.
                log.error("ledger_refused_match", match=match_id, cause=str(error))
                self._matches.damage.note(match_id, error)
        entries.sort(key=lambda entry: (entry.result["ended_at"], entry.match))
        entries += self._tournament_entries([each for each in items if is_tournament(each.stream)])
        # A leaf can never be removed, so first wait until the replicas have the end of its log.
        for partition in {redis_keys.partition_of(entry.match) for entry in entries}:
            self._confirm(redis_keys.heads(partition))
        self._ledger.append(entries)
        if ended or entries:
            self._notary.sign_if_behind()
        return ()

    def _tournament_entries(self, notes: list[Note]) -> Iterator[Entry]:
        """The entries for the ends and later rulings of these notes' tournaments, in the ledger already or not."""
        for tournament_id in sorted({note.stream for note in notes if any(map(note.may_have, _FROM_THE_END_ON))}):
            try:
                export = self._tournaments.export(tournament_id)
            except ClosedMatch:
                continue
            except CorruptLog as error:
                log.error("ledger_refused_match", match=tournament_id, cause=str(error))
                continue
            for place, each in enumerate(in_ledger(export.records) if export else ()):
                yield Entry(tournament_id, each.seq, each.hash, {"ended_at": each.event["at"], "is_ruling": place > 0})

    def _entry_from_log(self, match_id: str, note: Note) -> Entry | None:
        """A match's entry for the ledger. None unless the match has finished, and was played here."""
        tail = self._matches.stored(match_id)
        events = [event for _, event in chained(match_id, tail.records)] if tail and not tail.closed else []
        if tail is None or not events or events[-1].get("type") != "match_ended":
            return None
        end = tail.records[-1]
        if self._matches.imports.foreign_keys(match_id, end.head) is not None:
            return None
        if not self._keyring.has_signed(match_id, end):
            raise CorruptLog(match_id, end.seq, "it is not signed by a key in the keyring")
        result = result_of(events)
        ended_under_release_1 = note.may_have(MIGRATED) and "referee" not in events[0]["data"]
        return Entry(
            match_id, end.seq, end.hash, asdict(result if ended_under_release_1 else with_conduct(result, events))
        )
