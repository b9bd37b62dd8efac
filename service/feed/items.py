"""Turns a note into items. A note is not trusted: items come from the checked log, as a spectator sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson
import structlog
from redis.exceptions import RedisError

from eonlog.events.records import CorruptLog, Record
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.archive import Archive, MissingFile
from eonlog.events.store.feed import Note
from eonlog.logs import fault
from eonlog.loop import on_loop
from eonlog.pacing import paced
from eonlog.projections.match_index import MatchIndex
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.other_logs import OtherLogs, item_of
from eonlog.referee.refusals import Refusal
from eonlog.service.matches.rendering import Renderer

log = structlog.get_logger()

MOST_EVENTS_OPEN = 50_000


class Unreadable(Exception):
    """A log cannot be shown. `code` is the one that the match's own routes answer with."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class _OpenMatch(NamedTuple):
    history: History
    seq: int
    """The position whose seats and timeouts `render` knows."""
    start_of_item: bytes
    render: Callable[[Record], bytes]


@dataclass
class OpenMatches:
    """What one page keeps of its matches for their next notes, since most notes have a single event."""

    by_id: dict[str, _OpenMatch] = field(default_factory=dict)
    _events: int = 0

    def add(self, match_id: str, opened: _OpenMatch) -> None:
        if self._events > MOST_EVENTS_OPEN:
            self.by_id, self._events = {}, 0
        self.by_id[match_id] = opened
        self._events += opened.seq


@dataclass(frozen=True)
class Items:
    matches: Matches
    renderer: Renderer
    index: MatchIndex
    archive: Archive
    other_logs: OtherLogs

    def of(self, note: Note, after: int, most: int, opened: OpenMatches) -> list[tuple[int, bytes]]:
        """The note's first events after that `seq`, as JSON, each with its own `seq`."""
        try:
            if not is_match(note.stream):
                return self._of_another_log(note, after, most)
            known = opened.by_id.get(note.stream)
            if known is None or known.seq < note.seq or not _has(known.history, note):
                opened.add(note.stream, known := self._open(note))
            history, _, start, render = known
            records = paced(history.records[after : min(note.seq, after + most)])
            return [(record.seq, b'%b,"event":%b}' % (start, render(record))) for record in records]
        except (RedisError, KeyringError, OSError, Refusal):  # These errors pass, so the reader should ask again.
            raise
        except CorruptLog as error:
            if isinstance(error, MissingFile):
                self.archive.require_some_file()
            raise Unreadable("corrupt_log", str(error)) from error
        except UNREADABLE as error:
            raise Unreadable("unavailable", "This server does not have the rules that this match needs.") from error
        except Exception as error:  # One match must not stop every reader.
            raise Unreadable("internal_error", "The match cannot be replayed. The log has the cause.") from error

    def report(self, match_id: str, unreadable: Unreadable) -> bytes:
        log.error("match_unreadable", match=match_id, **fault(unreadable.__cause__ or unreadable))
        error = {"code": unreadable.code, "detail": str(unreadable)}
        if not is_match(match_id):
            return orjson.dumps({"log": match_id, "event": None, "error": error})
        (summary,) = self.index.summaries([match_id])
        return orjson.dumps({"match": match_id, "game": summary and summary["game"], "event": None, "error": error})

    def _of_another_log(self, note: Note, after: int, most: int) -> list[tuple[int, bytes]]:
        found = self.other_logs.read(note.stream, after, note.seq, most)
        if len(found) < most and after < note.seq and not (found and found[-1].seq == note.seq):
            raise CorruptLog(note.stream, note.seq, "the log does not have what was appended to it")
        return [
            (each.seq, self.report(note.stream, Unreadable("corrupt_log", str(each))))
            if isinstance(each, CorruptLog)
            else (each.seq, orjson.dumps(item_of(note.stream, each)))
            for each in found
        ]

    def _open(self, note: Note) -> _OpenMatch:
        match = (history := self._history_with(note)).match
        start = orjson.dumps({"match": match.terms.id, "game": match.terms.game.id})[:-1]
        return _OpenMatch(history, match.seq, start, self.renderer.for_the_feed(match))

    def _history_with(self, note: Note) -> History:
        """The match, with the note's events.

        The process that served an action has them cached, and asks Redis for nothing.
        """
        history = self.matches.cached(note.stream)
        if history is None:
            if history := self.matches.load(note.stream):
                self.matches.keep(history)
        elif not _has(history, note):
            history = on_loop(self.matches.current(note.stream))
        if history is None or not _has(history, note):
            raise CorruptLog(note.stream, note.seq, "the log does not have what was appended to it")
        return history


def _has(history: History, note: Note) -> bool:
    return 0 < note.seq <= history.match.seq and history.records[note.seq - 1].hash.startswith(note.hash)
