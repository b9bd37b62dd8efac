"""What `expert` would play. A request asks in the store and waits there, and a worker does the thinking."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import orjson
import structlog

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.schedule import EXPERTS_LANE
from eonlog.logs import fault
from eonlog.loop import in_thread, on_loop
from eonlog.pacing import count_as_heavy
from eonlog.projections.matches.cache import Matches
from eonlog.referee import duties
from eonlog.referee.match import Match
from eonlog.referee.refusals import Forbidden, InvalidRequest, Refusal, StalePrompt
from eonlog.service import limits
from eonlog.service.limits.allowances import Allowances
from eonlog.service.matches.access import Caller, parse_viewer
from eonlog.service.matches.queries import Queries, position

log = structlog.get_logger()

ADVICE_TASK = "advice"

_SPACE = redis_keys.Space("advice")
_ASKED = _SPACE.key("asked")
"""Sorted set: `MATCH SEQ SEAT`, by when it was asked."""
_KEPT_SECONDS = 600
_FAILURE_KEPT_SECONDS = 5
_FAILED = b"failed"
_PATIENCE_SECONDS = 20
"""How long a request waits for advice. It is within a client's default timeout."""
_TURN_SECONDS = 0.5
"""How long a worker gives advice before the experts' own moves get a turn."""
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.01, 0.1


class NoAdviser(Refusal):
    code = "unavailable"
    retry_after = 5


class AdviceFailed(Refusal):
    code = "internal_error"


@dataclass(frozen=True)
class Advice:
    redis: Redis
    matches: Matches
    queries: Queries
    allowances: Allowances
    heartbeats: Heartbeats
    now: Callable[[], int]

    async def ask(self, caller: Caller, address: str, match_id: str, at: int | None, eyes: str | None) -> bytes:
        """The advice, as JSON. It waits on the event loop, and so holds no thread."""
        count_as_heavy()
        history = await self.queries.find(caller, match_id)
        seat = _advised_seat(caller, history.match, eyes)
        detail = "You have asked for too much advice."
        await in_thread(self.allowances.take, "advice", caller.id or address, limits.ADVICE, detail)
        match = history.match if at is None else (await in_thread(position, history, at))
        if match.seats[seat].question is None:
            raise StalePrompt(f"Seat {seat} has no prompt after event {match.seq}.")
        found = await in_thread(self._find_or_ask, match, seat)
        give_up_at, seconds = time.monotonic() + _PATIENCE_SECONDS, _FIRST_PAUSE_SECONDS
        while found is None:
            if time.monotonic() >= give_up_at:
                raise NoAdviser("The workers are too busy to give advice now.")
            await asyncio.sleep(seconds)
            seconds = min(seconds * 1.3, _LONGEST_PAUSE_SECONDS)
            found = await in_thread(self._find, match, seat)
        if found == _FAILED:
            raise AdviceFailed("The bot failed in this position. Tell an operator, whose log has the cause.")
        return found

    def is_asked(self) -> bool:
        return bool(self.redis.exists(_ASKED))

    def answer_some(self) -> None:
        """The workers' task: answer the oldest requests. If the process dies, the caller is told to ask again."""
        stop_at = time.monotonic() + _TURN_SECONDS
        self.redis.zremrangebyscore(_ASKED, "-inf", self.now() - _PATIENCE_SECONDS * 1000)
        while time.monotonic() < stop_at and (oldest := self.redis.zrange(_ASKED, 0, 0)):
            if self.redis.zrem(_ASKED, *oldest):  # False if another worker took it.
                match_id, seq, seat = oldest[0].decode().split()
                if history := on_loop(self.matches.current(match_id)):
                    self._answer(position(history, int(seq)), int(seat))

    def _answer(self, match: Match, seat: int) -> None:
        if self._find(match, seat):
            return
        try:
            # Not from the match's seed, which the seat does not know.
            answer = duties.advise(match, seat, Random(f"advice {match.seq} {seat}"))
        except Exception as error:
            log.error("bot_failed", match=match.id, seat=seat, **fault(error))
            self.redis.set(_key(match, seat), _FAILED, ex=_FAILURE_KEPT_SECONDS)
        else:
            described = answer.describe() if answer else {"action": None, "args": {}}
            self.redis.set(_key(match, seat), orjson.dumps(described), ex=_KEPT_SECONDS)

    def _find(self, match: Match, seat: int) -> bytes | None:
        found: bytes | None = self.redis.get(_key(match, seat))
        return found

    def _find_or_ask(self, match: Match, seat: int) -> bytes | None:
        if found := self._find(match, seat):
            return found
        if not any(worker["lane"] == EXPERTS_LANE for worker in self.heartbeats.alive(self.now())):
            raise NoAdviser("No worker is alive to give advice. Start one with `eonlog worker`.")
        self.redis.zadd(_ASKED, {f"{match.id} {match.seq} {seat}": self.now()}, nx=True)
        self.redis.publish(redis_keys.wake_channel(EXPERTS_LANE), ADVICE_TASK)
        return None


def _advised_seat(caller: Caller, match: Match, eyes: str | None) -> int:
    """The seat to advise, if the caller may ask. `match` is at its newest event, whichever position is asked about."""
    own = match.seat_of(caller.id)
    seat = own if eyes is None else parse_viewer(eyes, len(match.seats)).seat
    if not match.finished:
        if seat is None or seat != own:
            raise Forbidden("Until the match is finished, you get advice only for your own seat.")
        if match.rated or any(each.player for number, each in enumerate(match.seats) if number != own):
            raise Forbidden("Until the match is finished, advice is only for an unrated match against bots alone.")
    if seat is None:
        raise InvalidRequest.about("as", f"Give a seat from 0 to {len(match.seats) - 1}.")
    return seat


def _key(match: Match, seat: int) -> str:
    """String: the answer as JSON, for a while."""
    return _SPACE.key(match.hash, str(seat))
