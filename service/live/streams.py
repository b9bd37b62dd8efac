"""What the streams and long polls of matches send."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import orjson

from eonlog import tracing
from eonlog.games.kit import Viewer
from eonlog.loop import in_thread, try_on_loop
from eonlog.pacing import paced
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import describe_prompt
from eonlog.referee.match import Match
from eonlog.service.limits.slots import Lines
from eonlog.service.live.waiting import Frames, Stream, Waiting
from eonlog.service.live.watcher import News
from eonlog.service.matches.access import Caller
from eonlog.service.matches.parts import Part, joined, parted
from eonlog.service.matches.queries import Queries, waits_for
from eonlog.service.matches.rendering import Renderer, event_parts
from eonlog.service.matches.writer import MatchWriter

_CHECK_STORE_EVERY_SECONDS = 25.0
_END = b"event: end\ndata: {}\n\n"
_EVENT_HEAD = b'id: %d\nevent: event\ndata: {"event":'
_PROMPT_HEAD = b"event: prompt\ndata: "
_EVENTS_A_WRITE = 100
_MATCHES_A_WRITE = 8
_MOST_EVENTS_ON_LOOP = 8


@dataclass
class MatchStreams:
    waiting: Waiting
    writer: MatchWriter
    queries: Queries
    renderer: Renderer
    _catching_up: Lines = field(default_factory=Lines)

    async def wait_for_event(self, caller: Caller, match_id: str, after: int, seconds: float) -> History:
        """The match, as soon as it has an event after that one, is finished, or the time is up."""
        return await self.waiting.poll(
            match_id,
            caller,
            seconds,
            lambda: self.queries.find(caller, match_id),
            lambda history: history.match.seq > after or history.match.finished,
        )

    def events(self, authenticate: Callable[[], Caller], match_id: str, after: int, eyes: str | None) -> Stream:
        """A match's events as a stream.

        `eyes` is checked before every write, since a seat can change hands, and the mark of an operator's look can run
        out.
        """
        history: History
        noted_at: Match | None = None
        checked_at = 0.0

        async def frames_for(caller: Caller, news: News | None) -> Frames:
            nonlocal after, checked_at, history, noted_at
            if news:
                history, checked_at = await self._reach(match_id, news[match_id]), time.monotonic()
            elif news is None or time.monotonic() - checked_at > _CHECK_STORE_EVERY_SECONDS:
                checked_at = time.monotonic()
                history = await self.queries.find(caller, match_id)
            match, data = history.match, b""
            caller.require_sight(match)
            viewer = caller.viewer(match, eyes)
            # An operator's look is marked in the log only when there is something to send, so an idle stream adds no
            # marks.
            if eyes is not None and (noted_at is None or after < match.seq):
                history, match, viewer = await self.queries.looks.choose_viewer(
                    caller, history, eyes, "stream", noted_at
                )
                noted_at = match
            if after < match.seq:
                upto = min(match.seq, after + _EVENTS_A_WRITE)
                run = in_thread if upto - after > _MOST_EVENTS_ON_LOOP else try_on_loop
                data = await run(self._event_frames, history, match, after, upto, viewer)
                if tracing.tracer and news:
                    tracing.tracer.frames(match_id, after, upto)
                after = upto
            is_last = match.finished and after >= match.seq
            return Frames(joined([data, _END]) if is_last else data, after < match.seq, is_last)

        return self.waiting.stream(match_id, authenticate, frames_for)

    def prompts(self, authenticate: Callable[[], Caller], player: str) -> Stream:
        """A frame for each match that waits for the player, and another whenever its prompt is new or changes."""
        sent: dict[str, int] = {}
        """The hash of each match's last prompt."""
        unsent: News = {}
        cursor: str | None = None

        async def frames_for(caller: Caller, news: News | None) -> Frames:
            """A few matches at a time, so that a client that does not read holds little memory."""
            nonlocal cursor
            unsent.update(news or {})
            matches: list[Match] = []
            if news is None or cursor:
                async with self._catching_up.of(player):
                    matches, cursor = await in_thread(self._waiting_for, caller, None if news is None else cursor)
            for match_id in list(islice(unsent, _MATCHES_A_WRITE)):
                matches.append((await self._reach(match_id, unsent.pop(match_id))).match)
            frames = []
            for match in matches:
                if not waits_for(match, player):
                    sent.pop(match.id, None)
                    continue
                prompt = hash(orjson.dumps(describe_prompt(match, caller.require_seat(match))))
                if sent.get(match.id) != prompt:
                    sent[match.id] = prompt
                    parts = (await try_on_loop(self.renderer.match, caller, match)).parts
                    frames.append(parted((match.id, _PROMPT_HEAD), *parts, (parts[-1][0], b"\n\n")))
                    if tracing.tracer and news:
                        tracing.tracer.frames(match.id, match.seq - 1, match.seq)
            return Frames(joined(frames), has_more=bool(cursor or unsent))

        return self.waiting.stream(player, authenticate, frames_for)

    def _waiting_for(self, caller: Caller, cursor: str | None) -> tuple[list[Match], str | None]:
        """A page of the matches that wait for the caller.

        They are rendered here, in a thread, so that the loop need not.
        """
        matches, cursor = self.queries.waiting_for(caller.require().id, _MATCHES_A_WRITE, cursor)
        for match in paced(matches):
            self.renderer.match(caller, match)
        return matches, cursor

    async def _reach(self, match_id: str, seq: int) -> History:
        """The match with at least that event. However many watch it, one of them reads the store.

        News of this process's own append can arrive before Redis's reply to it, so watchers wait for a writer too.
        """
        while (history := self.writer.cached(match_id)) is None or history.match.seq < seq:
            if history := await self.writer.turns.do_or_wait(match_id, partial(self.writer.current, match_id)):
                break
        return history

    def _event_frames(self, history: History, match: Match, after: int, upto: int, viewer: Viewer) -> bytes:
        """Only the frame of the newest event has the match."""
        parts: list[Part] = []
        if earlier := history.records[after : min(upto, match.seq - 1)]:
            for told in self.renderer.events(match, earlier, viewer):
                parts += (match.id, _EVENT_HEAD % told["seq"]), *event_parts(match, told), (match.id, b"}\n\n")
        if upto == match.seq:
            event, position = self.renderer.newest(match, history.records[upto - 1], viewer)
            parts += (match.id, _EVENT_HEAD % upto), *event, (match.id, b',"match":'), *position
            parts.append((position[-1][0], b"}\n\n"))
        return parted(*parts)
