"""Server-Sent Events and long polls."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakValueDictionary

import orjson

from eonlog.games.kit import Viewer
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import describe_prompt
from eonlog.referee.match import Match
from eonlog.service.live.listener import Listener
from eonlog.service.matches import queries, rendering
from eonlog.service.matches.access import Caller
from eonlog.service.matches.writer import no_such_match
from eonlog.service.wiring import Service

COMMENT_EVERY_SECONDS = 10.0
_CHECK_STORE_EVERY_SECONDS = 25.0
_COMMENT = b": waiting\n\n"
_END = b"event: end\ndata: {}\n\n"
_EVENT_FRAME = b'id: %d\nevent: event\ndata: {"event":%b}\n\n'
_NEWEST_FRAME = b'id: %d\nevent: event\ndata: {"event":%b,"match":%b}\n\n'
_EVENTS_A_WRITE = 100

_catching_up: WeakValueDictionary[str, Any] = WeakValueDictionary()


def reach(service: Service, match_id: str, seq: int) -> History:
    """The match with at least that event. However many watch it, one of them reads the store."""
    history = service.matches.cached(match_id)
    if history is None or history.match.seq < seq:
        with _catching_up.setdefault(match_id, threading.Semaphore()):
            history = service.matches.cached(match_id)
            if history is None or history.match.seq < seq:
                history = service.matches.current(match_id)
    if history is None:
        raise no_such_match()
    return history


def wait_for_event(service: Service, caller: Caller, match_id: str, after: int, seconds: float) -> History:
    """The match, as soon as it has an event after that one, is finished, or the time is up."""
    listener, give_up_at = service.part(Listener), time.monotonic() + seconds
    with listener.watch(match_id, caller.id) as watcher:
        while True:
            history = queries.find(service, caller, match_id)
            left = give_up_at - time.monotonic()
            if history.match.seq > after or history.match.finished or left <= 0 or listener.closing:
                return history
            watcher.wait(left)


def match_frames(
    service: Service, authenticate: Callable[[], Caller], match_id: str, after: int, eyes: str | None
) -> Iterator[bytes]:
    """The token and `eyes` are checked before every write: the one can be revoked, and a seat can change hands."""
    listener = service.part(Listener)
    with listener.watch(match_id, authenticate().id) as watcher:
        history = queries.find(service, authenticate(), match_id)
        checked_at = comment_at = time.monotonic()
        edition = None
        while not listener.closing:
            if after >= history.match.seq and not history.match.finished and time.monotonic() < comment_at:
                if news := watcher.doze(comment_at):
                    history = reach(service, match_id, news[match_id])
                elif watcher.missed_news or time.monotonic() - checked_at > _CHECK_STORE_EVERY_SECONDS:
                    watcher.missed_news, checked_at = False, time.monotonic()
                    history = queries.find(service, authenticate(), match_id)
            if edition != (edition := service.accounts.edition()):
                caller = authenticate()
            match = history.match
            caller.require_sight(match)
            viewer = caller.viewer(match, eyes)
            if time.monotonic() >= comment_at:
                comment_at = time.monotonic() + COMMENT_EVERY_SECONDS
                yield _COMMENT
            elif after >= match.seq and match.finished:
                yield _END
                return
            if after < match.seq:
                upto = min(match.seq, after + _EVENTS_A_WRITE)
                yield _frames(service, history, match, after, upto, viewer)
                after = upto


def _frames(service: Service, history: History, match: Match, after: int, upto: int, viewer: Viewer) -> bytes:
    """Only the frame of the newest event has the match."""
    frames = b""
    if earlier := history.records[after : min(upto, match.seq - 1)]:
        events = rendering.events(service, match, earlier, viewer)
        frames = b"".join(_EVENT_FRAME % (event["seq"], orjson.dumps(event)) for event in events)
    if upto == match.seq:
        frames += _NEWEST_FRAME % (upto, *rendering.newest_json(service, match, history.records[upto - 1], viewer))
    return frames


def prompt_frames(service: Service, authenticate: Callable[[], Caller]) -> Iterator[bytes]:
    """A frame for each match that waits for the caller, and another whenever one does anew or its prompt changes."""
    listener, player = service.part(Listener), authenticate().require().id
    sent: dict[str, object] = {}
    with listener.watch(player, player) as watcher:
        matches, comment_at = queries.waiting_for(service, player), time.monotonic()
        while not listener.closing:
            caller, frames = authenticate(), []
            for match in matches:
                if not queries.waits_for(match, player):
                    sent.pop(match.id, None)
                elif (prompt := describe_prompt(match, caller.require_seat(match))) != sent.get(match.id):
                    sent[match.id] = prompt
                    frames.append(b"event: prompt\ndata: %b\n\n" % rendering.match_json(service, caller, match))
            if time.monotonic() >= comment_at:
                comment_at = time.monotonic() + COMMENT_EVERY_SECONDS
                frames.append(_COMMENT)
            if frames:
                yield b"".join(frames)
            news = watcher.doze(comment_at)
            matches = [reach(service, match_id, seq).match for match_id, seq in news.items()]
            if watcher.missed_news:
                watcher.missed_news = False
                matches += queries.waiting_for(service, player)
