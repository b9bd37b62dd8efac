"""Takes in a finished match from another installation."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from eonlog.events.exports.imports import Imports
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.store.operators_log import Act
from eonlog.events.store.packs import PackStore
from eonlog.events.store.streams import Append, Store
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.referee.verification import verify
from eonlog.referee.verification.seals import by_id
from eonlog.service.acts import Acts

_MATCH_ID = re.compile("m_[a-z0-9]{1,40}")


class ImportRefused(Exception):
    """Nothing was stored."""


@dataclass(frozen=True)
class Importer:
    store: Store
    imports: Imports
    packs: PackStore
    games: Games
    acts: Acts
    now: Callable[[], int]

    def import_match(self, export: Export, public_keys: Iterable[str]) -> bool:
        """Verify and store a match. False if this very log is here already."""
        keys = by_id(public_keys)
        verdict = verify(export, self.games, keys=keys)
        if not verdict.ok or verdict.final is None:
            raise ImportRefused(verdict.explain())
        # An id goes into Redis keys, URLs and the archive's file names.
        if not _MATCH_ID.fullmatch(export.match):
            raise ImportRefused(f"{export.match!r} is not an id that a match can have here.")
        if self._is_stored(export):
            self.acts.catch_up()  # The first attempt may have been cut short.
            return False
        used = {record.key for log in (export.records, *(each.records for each in export.parents)) for record in log}
        # The log comes last and at once, so an import that is cut short leaves no match behind.
        self.packs.keep(export.pack)
        self.imports.note(export, {key: keys[key] for key in used}, self.now())
        noted = {"match": export.match, "hash": export.records[-1].hash, "keys": sorted(used)}
        with self.acts.in_another_log() as label:
            labels = [*(record.event["type"] for record in export.records), label(Act("match_imported", noted))]
            is_new = on_loop(self.store.append(Append(export.match, NO_EVENTS, export.records, labels=labels)))
        if not (is_new or self._is_stored(export)):
            raise ImportRefused(f"Redis holds a stream for {export.match} that belongs to no match.")
        return is_new

    def _is_stored(self, export: Export) -> bool:
        head = self.store.head(export.match)
        if head not in (NO_EVENTS, export.records[-1].head):
            raise ImportRefused(f"A different match has the id {export.match} here: its last event has another hash.")
        return head != NO_EVENTS
