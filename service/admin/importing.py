"""Takes in a finished match from another installation."""

import re
from collections.abc import Iterable

import orjson

from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.store import feeds
from eonlog.events.store.streams import Append
from eonlog.projections.matches.cache import as_imported
from eonlog.projections.matches.views import summarize
from eonlog.referee.verification import verify
from eonlog.referee.verification.seals import by_id
from eonlog.service.wiring import Service

_MATCH_ID = re.compile("m_[a-z0-9]{1,40}")


class ImportRefused(Exception):
    """Nothing was stored."""


def import_match(service: Service, export: Export, public_keys: Iterable[str]) -> bool:
    """False if this very log is here already."""
    keys = by_id(public_keys)
    verdict = verify(export, service.games, keys=keys)
    if not verdict.ok or verdict.final is None:
        raise ImportRefused(verdict.explain())
    # An id goes into Redis keys, URLs and the archive's file names.
    if not _MATCH_ID.fullmatch(export.match):
        raise ImportRefused(f"{export.match!r} is not an id that a match can have here.")
    if _is_stored(service, export):
        return False
    used = {record.key for log in (export.records, *(each.records for each in export.parents)) for record in log}
    # The log comes last and at once, so an import that is cut short leaves no match behind.
    service.packs.store.keep(export.pack)
    service.matches.imports.note(export, {key: keys[key] for key in used}, service.now())
    news = {feeds.CHANGES: orjson.dumps(summarize(as_imported(verdict.final)))}
    if not service.store.append(Append(export.match, NO_EVENTS, export.records, feeds=news)):
        if _is_stored(service, export):
            return False
        raise ImportRefused(f"Redis holds a stream for {export.match} that belongs to no match.")
    noted = {"match": export.match, "hash": export.records[-1].hash, "keys": sorted(used)}
    service.operators_log.note("match_imported", noted)
    return True


def _is_stored(service: Service, export: Export) -> bool:
    tail = service.store.read(export.match, after=len(export.records))
    if tail and tail.head != export.records[-1].head:
        raise ImportRefused(f"A different match has the id {export.match} here: its last event has another hash.")
    return tail is not None
