"""What every request passes through: limits, request ids, common headers, CORS, metrics and the access log.

Every action comes this way, so it does little, and asks Redis nothing on an action's behalf.
"""

import asyncio
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, aclosing, contextmanager, suppress
from random import getrandbits
from time import perf_counter, thread_time
from typing import Any

import structlog

from eonlog import tracing
from eonlog.logs import current_request
from eonlog.loop import try_on_loop
from eonlog.pacing import Work, current_work, pacer
from eonlog.referee.refusals import Refusal
from eonlog.service import limits
from eonlog.service.accounts.records import is_staff_id
from eonlog.service.api.cors import PREFLIGHT_HEADERS, cors_headers
from eonlog.service.api.messages import Reply, Request
from eonlog.service.api.problems import UNAVAILABLE, problem_for
from eonlog.service.api.routing import Limit, Route
from eonlog.service.limits import RateLimited, caller_address, is_local
from eonlog.service.limits.addresses import Addresses
from eonlog.service.limits.rates import RequestRates
from eonlog.service.limits.slots import Lines, Slots
from eonlog.service.live.waiting import Stream
from eonlog.service.metrics.counting import Metrics
from eonlog.settings import Settings

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[A-Za-z0-9._=-]{1,64}")
_PROXY_HEADERS = frozenset({"x-forwarded-for", "forwarded", "x-real-ip", "x-forwarded-proto", "via"})
_HANG_UP_SECONDS = 0.05
_MOST_IN_A_USUAL_PAGE = 200
_READS = frozenset({"GET", "HEAD", "OPTIONS"})
_METHODS = _READS | {"POST", "PUT", "PATCH", "DELETE"}


class Gate:
    def __init__(self, settings: Settings, metrics: Metrics, owner_of: Callable[[str], str | None]) -> None:
        factor = settings.limit_factor
        self.rates = RequestRates(owner_of, factor) if factor else None
        self._metrics = metrics
        self._addresses = Addresses(settings.networks("trusted_proxies"))
        self._slots = Slots(
            "streams", "streams and long polls open", limits.STREAMS_BY_ACCOUNT, limits.STREAMS_BY_ADDRESS, factor
        )
        self.heavy = Slots(
            "heavy", "heavy requests under way", limits.HEAVY_BY_ACCOUNT, limits.HEAVY_BY_ADDRESS, factor
        )
        self._lines = Lines()
        self._origins = settings.origins
        self._logs_all = settings.access_log
        self._refusal_logged_at = float("-inf")

    def identify(self, request: Request, parts: Mapping[str, Any]) -> None:
        given = request.headers.get("x-request-id")
        request.id = given if given and _REQUEST_ID.fullmatch(given) else f"{getrandbits(64):016x}"
        request.address = self._addresses.of(request.peer, request.headers.get("x-forwarded-for"))
        caller_address.set(request.address)
        is_local.set(self._is_local(request.peer, request.headers))
        current_request.set((request.id, parts.get("match_id", "")))
        if tracing.tracer:
            tracing.tracer.begin_request(request.headers.get("traceparent", ""), is_trusted=is_local.get())

    def line_for_threads(self, peer: str, headers: Mapping[str, str]) -> asyncio.Semaphore | None:
        if self.rates is None or self._is_local(peer, headers):
            return None
        return self._lines.of(self._addresses.of(peer, headers.get("x-forwarded-for")))

    def _is_local(self, peer: str, headers: Mapping[str, str]) -> bool:
        return self._addresses.is_on_this_host(peer) and _PROXY_HEADERS.isdisjoint(headers)

    def admit(self, request: Request, route: Route | None) -> Reply | None:
        """Count a request against the limits.

        Gives a reply if it goes no further: a refusal, or the answer to a preflight.
        """
        try:
            if self.rates and (route is None or route.limit is not Limit.NONE or request.headers.get("authorization")):
                request.counted_against = self.rates.admit(request.address, request.token)
        except Exception as error:
            return self._refuse(request, error)
        if self._origins and request.method == "OPTIONS" and "access-control-request-method" in request.headers:
            return Reply(204, dict(PREFLIGHT_HEADERS))
        return None

    def call_view(self, request: Request, route: Route, parts: Mapping[str, Any], body: bytes) -> Any:
        """The reply of a view that blocks, or its error as a problem."""
        try:
            with self._counting_work(request, route, thread_time) as work:
                route.prepare(request, body)
                work.is_bulky = "limit" in request.arguments and request.query.get("limit", 0) > _MOST_IN_A_USUAL_PAGE
                return route.view(request, **parts)
        except Exception as error:
            return self._refuse(request, error)

    async def await_view(self, request: Request, route: Route, parts: Mapping[str, Any], body: bytes) -> Reply:
        """The reply of a view that is `async`, or its error as a problem."""
        try:
            kind = route.kind(request)
            if kind == "action":
                pacer.note_action()
                return await _answer(request, route, parts, body)
            with self._counting_work(request, route), ExitStack() as held:
                if kind in ("stream", "poll"):
                    await self._take_slot(request, held)
                reply = await _answer(request, route, parts, body)
                if reply.rest:
                    # The first frames are made before the reply begins, so that a refusal is an ordinary error.
                    reply.body = await anext(reply.rest, b"")
                    reply.rest = self._until_refused(reply.rest, held.pop_all())
                    await anext(reply.rest)
                return reply
        except Exception as error:
            return self._refuse(request, error)

    def stamp(self, request: Request, route: Route | None, rule: str | None, status: int, headers: Any) -> None:
        """Add the common headers to a reply's, and count it. `rule` is the pattern of its URL."""
        headers["X-Request-Id"], headers["X-Content-Type-Options"] = request.id, "nosniff"
        headers.setdefault("Cache-Control", "no-store")
        if self._origins:
            headers.update(cors_headers(self._origins, request.headers.get("origin")))
        if status == 401 and self.rates:
            self.rates.forget(request.token)
        self._record(request, route, rule or "other", status)
        current_request.set(None)

    @contextmanager
    def _counting_work(
        self, request: Request, route: Route, cpu_time: Callable[[], float] = lambda: 0
    ) -> Iterator[Work]:
        """Charge a request's work to its caller.

        One that turns out to be heavy also holds a slot until its reply begins.

        It is charged its thread's `cpu_time`. One on the loop has no thread, and is charged its slices of paced work.
        """
        is_free = is_local.get() or route.limit is Limit.NONE or is_staff_id(request.counted_against)
        rates, began = None if is_free else self.rates, cpu_time()
        if rates:
            rates.admit_work(request.address, request.counted_against)
        with ExitStack() as held:
            work = Work(lambda: held.enter_context(self.heavy.holding(request.address, request.counted_against)))
            current_work.set(work)
            try:
                yield work
            finally:
                work.admit_heavy = None  # A thread may work on for a client that has hung up.
                current_work.set(None)
                if rates:
                    rates.charge_work(request.address, request.counted_against, max(cpu_time() - began, work.seconds))

    async def _take_slot(self, request: Request, held: ExitStack) -> None:
        try:
            held.enter_context(self._slots.holding(request.address, request.counted_against))
        except RateLimited:  # A client that hangs up and asks again can outrun the freeing of its slot.
            await asyncio.sleep(_HANG_UP_SECONDS)
            held.enter_context(self._slots.holding(request.address, request.counted_against))

    def _refuse(self, request: Request, error: Exception) -> Reply:
        if isinstance(error, RateLimited):
            request.refused_by = error.limit
            self._metrics.count(("rate_limited", error.limit))
        return problem_for(error)

    async def _until_refused(self, stream: Stream, held: ExitStack) -> Stream:
        """Pass a stream on until it is refused.

        It then ends with no `end` frame, so the client asks again and is told why.
        """
        with held, suppress(Refusal, *UNAVAILABLE):
            self._metrics.count_streams(1)
            held.callback(self._metrics.count_streams, -1)
            async with aclosing(stream):
                # The caller takes this at once, since closing a generator that has not started frees nothing.
                yield b""
                async for chunk in stream:
                    yield chunk
                    del chunk  # Otherwise every idle stream would keep its last frame.

    def _record(self, request: Request, route: Route | None, rule: str, status: int) -> None:
        now, method = perf_counter(), request.method if request.method in _METHODS else "other"
        kind = route.kind(request) if route and method != "OPTIONS" else "read" if method in _READS else "write"
        if kind == "action" and status == 200:
            self._metrics.count(("actions",))
        self._metrics.count(("http_requests", rule, method, str(status)))
        self._metrics.observe("http_request_duration_seconds", kind, now - request.began_at)
        if tracing.tracer:
            is_limited = not request.refused_by and (route is None or route.limit is not Limit.NONE)
            tracing.tracer.end_request(method, rule, status, is_limited)
        is_probe = route is not None and route.limit is Limit.NONE and status == 503
        if self._logs_all or (status >= 500 and not is_probe):
            _log(request, method, rule, status, now)
        elif request.refused_by and now - self._refusal_logged_at >= 1:  # A flood of requests must not flood the log.
            self._refusal_logged_at = now
            _log(request, method, rule, status, now)


async def _answer(request: Request, route: Route, parts: Mapping[str, Any], body: bytes) -> Reply:
    await try_on_loop(route.prepare, request, body)
    reply: Reply = await route.view(request, **parts)
    return reply


def _log(request: Request, method: str, rule: str, status: int, now: float) -> None:
    """Log a request, with the route's pattern and never the URL, in which a caller may have put anything."""
    known = {"account": request.counted_against, "limit": request.refused_by}
    write = log.warning if request.refused_by or status >= 500 else log.info
    write(
        "request",
        method=method,
        route=rule,
        status=status,
        ms=round((now - request.began_at) * 1000, 1),
        address=request.address,
        **{name: value for name, value in known.items() if value},
    )
