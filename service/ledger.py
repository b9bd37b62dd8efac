"""Enters finished matches in the ledger."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

import structlog

from eonlog.events.ledger.entries import Entry, Ledger
from eonlog.events.ledger.notary import Notary, SignedBefore
from eonlog.events.records import CorruptLog, chained
from eonlog.events.redis import redis_keys
from eonlog.events.store import feeds
from eonlog.projections.match_index import Summary
from eonlog.projections.matches.views import summarize
from eonlog.projections.ratings.results import result_of
from eonlog.service.admin.rebuilding import UNREADABLE
from eonlog.service.wiring import Service

log = structlog.get_logger()


class Bookkeeper:
    """Use it as `service.part(Bookkeeper)`."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self.ledger = Ledger(service.redis)
        self.follower = feeds.Follower(service.redis, feeds.CHANGES, redis_keys.LEDGER)
        signed_before = SignedBefore(service.settings.data_folder / "checkpoints")
        self.notary = Notary(
            self.ledger, service.keyring, service.operators_log, service.replicas.confirm, signed_before
        )

    def is_behind(self) -> bool:
        return self.follower.is_behind() or self.notary.is_behind()

    def follow(self) -> bool:
        """True if there may be more. The position moves last: a batch that comes again adds nothing."""
        batches = self.follower.unread()
        self._enter([summary["id"] for batch in batches for summary in batch.entries if _belongs(summary)])
        for batch in batches:
            self.follower.commit(batch, [])
        return sum(len(batch.entries) for batch in batches) >= 100

    def add_missing(self, advance: Callable[[], None] = lambda: None) -> None:
        """Enter the finished matches that the feed did not bring. Those that it has stay where they are."""
        missing = []
        for match_id in self._service.store.match_ids():
            if self.ledger.indexes([match_id]) == [None] and self._is_finished_here(match_id):
                missing.append(match_id)
            advance()
        self._enter(missing)

    def note(self) -> str:
        """The newest checkpoint. A new ledger has one too, before any worker has run."""
        return self.ledger.note() or self.notary.sign()

    def _is_finished_here(self, match_id: str) -> bool:
        try:
            history = self._service.matches.load(match_id)
        except UNREADABLE:  # `rebuild` reports these.
            return False
        return history is not None and _belongs(summarize(history.match))

    def _enter(self, match_ids: Sequence[str]) -> None:
        entries = []
        for match_id, index in zip(match_ids, self.ledger.indexes(match_ids), strict=True):
            if index is None:
                try:
                    entries.append(self._entry_from_log(match_id))
                except UNREADABLE as error:  # It must not hold up the others. `eonlog audit` finds it missing.
                    log.error("ledger_refused_match", match=match_id, cause=str(error))
        # A leaf is for good, so no failover may take the end of its log away.
        for partition in {redis_keys.partition_of(entry.match) for entry in entries}:
            self._service.replicas.confirm(redis_keys.heads(partition))
        self.ledger.append(sorted(entries, key=lambda entry: (entry.result["ended_at"], entry.match)))
        if self.notary.is_behind():
            self.notary.sign()

    def _entry_from_log(self, match_id: str) -> Entry:
        """The feed only names the match: anyone who can write to Redis can write to the feed."""
        tail = self._service.store.read(match_id)
        records = tail.records if tail else []
        if tail and tail.archived and (history := self._service.matches.load(match_id)):
            records = history.records
        events = [event for _, event in chained(match_id, records)]
        if not events or events[-1].get("type") != "match_ended":
            raise CorruptLog(match_id, len(events) + 1, "it is said to be finished, and has no end")
        end = records[-1]
        if not self._service.keyring.has_signed(match_id, end):
            raise CorruptLog(match_id, end.seq, "it is not signed by a key in the keyring")
        return Entry(match_id, end.seq, end.hash, asdict(result_of(events)))


def _belongs(summary: Summary) -> bool:
    return summary.get("status") == "finished" and not summary.get("imported")


def start_new_origin(service: Service, reason: str = "restored") -> str:
    """For a restore: the old origin may have signed leaves that the backup lacks. Gives the new origin."""
    service.redis.delete(redis_keys.LEDGER.positions)  # They are places in another Redis's feeds.
    books = service.part(Bookkeeper)
    books.ledger.drop_rows_beyond_head()
    return books.notary.start_new_origin(reason)


def mark_unrated(service: Service, match_ids: Iterable[str]) -> None:
    """For a restore: these unfinished matches may have been played on, and their secrets shown."""
    service.part(Bookkeeper).ledger.mark_unrated(match_ids)
