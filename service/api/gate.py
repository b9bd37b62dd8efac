"""The one layer around the app: limits, request ids, common headers, CORS, metrics and the access log.

It is plain WSGI, and every action passes through it, so it does little and asks Redis nothing on an action's behalf.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from random import getrandbits
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import structlog

from eonlog.logs import current_request
from eonlog.service.accounts.records import Role
from eonlog.service.api.cors import PREFLIGHT_HEADERS, cors_headers
from eonlog.service.api.problems import UNAVAILABLE, problem_for
from eonlog.service.limits import RateLimited
from eonlog.service.limits.addresses import Addresses
from eonlog.service.limits.quotas import Quotas
from eonlog.service.limits.rates import RequestRates
from eonlog.service.limits.slots import Slot, Slots
from eonlog.service.metrics.counting import Metrics
from eonlog.service.wiring import Service

log = structlog.get_logger()

_ACTION_ROUTE = "/v1/matches/<match_id>/actions"
_ACTION = re.compile(r"/v1/matches/[^/]+/actions")
_CREATION = re.compile(r"/v1/matches(/[^/]+/forks)?")
_CANCELLING = re.compile(r"/v1/matches/([^/]+)/cancel")
_STREAM = re.compile(r"/v1/(me|matches/[^/]+)/stream")
_WAIT = re.compile(r"(^|&)(w|%77)(a|%61)(i|%69)(t|%74)=")
_REQUEST_ID = re.compile(r"[A-Za-z0-9._=-]{1,64}")
_UNCOUNTED = re.compile(r"/healthz|/readyz|/static/.*")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_NO_STORE = ("Cache-Control", "no-store")
_NO_SNIFF = ("X-Content-Type-Options", "nosniff")


class Gate:
    def __init__(self, app: WSGIApplication, service: Service) -> None:
        settings, factor = service.settings, service.settings.limit_factor
        self.app = app
        self.metrics = service.part(Metrics)
        self.addresses = Addresses(settings.networks("trusted_proxies"))
        self.rates = RequestRates(service.accounts, factor) if factor else None
        self.quotas = Quotas(service, factor) if factor else None
        self.slots = Slots(factor)
        self.origins = settings.origins
        self.logs_all = settings.access_log
        self.refusal_logged_at = float("-inf")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        passage = _Passage(self, environ, start_response)
        outer = current_request.set((passage.id, passage.path))
        try:
            return passage.answer()
        finally:
            current_request.reset(outer)


class _Passage:
    """One request's way through the gate."""

    __slots__ = (
        "account", "address", "began_at", "created", "environ", "gate", "id", "kind", "limit", "method", "path",
        "start_response", "status",
    )  # fmt: skip

    def __init__(self, gate: Gate, environ: WSGIEnvironment, start_response: StartResponse) -> None:
        self.began_at = perf_counter()
        self.gate, self.environ, self.start_response = gate, environ, start_response
        given = environ.get("HTTP_X_REQUEST_ID")
        self.id: str = given if given and _REQUEST_ID.fullmatch(given) else f"{getrandbits(64):016x}"
        self.address = gate.addresses.of(environ.get("REMOTE_ADDR", ""), environ.get("HTTP_X_FORWARDED_FOR"))
        # Spelled as the router will spell them, so that no other spelling slips past a limit.
        self.method: str = environ["REQUEST_METHOD"].upper()
        self.path: str = "/" + environ.get("PATH_INFO", "").lstrip("/")
        self.kind = _kind_of(self.method, self.path, environ)
        self.account: str | None = None
        self.limit: str | None = None
        self.created: str | None = None
        self.status = ""

    def answer(self) -> Iterable[bytes]:
        gate, environ = self.gate, self.environ
        try:
            authorization = environ.get("HTTP_AUTHORIZATION")
            if gate.rates and (authorization or not _UNCOUNTED.fullmatch(self.path)):
                self.account = gate.rates.admit(self.address, authorization)
            if self.kind == "write" and gate.quotas and self.method in ("POST", "PUT"):
                return self._within_quotas(gate.quotas)
            if self.kind in ("stream", "poll"):
                return self._in_a_slot()
            if gate.origins and self.method == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ:
                self.begin("204 No Content", list(PREFLIGHT_HEADERS))
                return []
            return gate.app(environ, self.begin)
        except Exception as error:
            if self.status:
                raise
            if isinstance(error, RateLimited):
                self.limit = error.limit
                gate.metrics.count(("rate_limited", error.limit))
            return problem_for(error)(environ, self.begin)

    def _within_quotas(self, quotas: Quotas) -> Iterable[bytes]:
        account, place = self.account, None
        if self.path == "/v1/players":
            quotas.count_sign_up(self.address)
        elif account and self.path.startswith("/v1/me/webhook"):  # These make the server call out.
            quotas.count_webhook_call(account)
        elif account and not account.startswith(Role.OPERATOR[0]) and _CREATION.fullmatch(self.path):
            place = quotas.reserve_match(account, self.environ.get("HTTP_IDEMPOTENCY_KEY"))
        try:
            return self.gate.app(self.environ, self.begin)
        finally:
            with suppress(*UNAVAILABLE):  # The reply stands, and the place comes back by itself.
                if account and place:
                    quotas.settle(account, place, self.created)
                elif account and self.status == "200" and (cancelled := _CANCELLING.fullmatch(self.path)):
                    quotas.settle(account, cancelled[1], None)

    def _in_a_slot(self) -> Iterable[bytes]:
        gate = self.gate
        slot = gate.slots.take(self.address, self.account, self.environ.get("gunicorn.socket"))
        stream = None
        try:
            body = gate.app(self.environ, self.begin)
            if self.kind == "stream" and self.status == "200":
                body = stream = _Stream(gate, slot, body)
            return body
        finally:
            if stream is None:
                gate.slots.free(slot)

    def begin(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
        gate, environ = self.gate, self.environ
        self.status = code = status[:3]
        added = [("X-Request-Id", self.id), _NO_SNIFF, _NO_STORE]
        for name, value in headers:
            if name == "Cache-Control":
                added = added[:2]
            elif name == "Location" and code == "201":
                self.created = value.rpartition("/")[2]
        if gate.origins:
            added += cors_headers(gate.origins, environ.get("HTTP_ORIGIN"))
        if code == "401" and gate.rates:
            gate.rates.forget(environ.get("HTTP_AUTHORIZATION", ""))
        self._record(code)
        return self.start_response(status, headers + added, exc_info)

    def _record(self, code: str) -> None:
        gate, now = self.gate, perf_counter()
        if self.kind == "action":
            route = _ACTION_ROUTE
            if code == "200":
                gate.metrics.count(("actions",))
        else:
            rule = getattr(self.environ.get("werkzeug.request"), "url_rule", None)
            route = rule.rule if rule else "other"
        method = self.method if self.method in _METHODS else "other"
        gate.metrics.count(("http_requests", route, method, code))
        gate.metrics.observe("http_request_duration_seconds", self.kind, now - self.began_at)
        if gate.logs_all or (code >= "500" and self.path != "/readyz"):
            self._log(method, route, now)
        elif self.limit and now - gate.refusal_logged_at >= 1:  # A flood of requests must not flood the log.
            gate.refusal_logged_at = now
            self._log(method, route, now)

    def _log(self, method: str, route: str, now: float) -> None:
        """The route's pattern and never the URL, in which a caller may have put anything."""
        known = {name: value for name, value in (("account", self.account), ("limit", self.limit)) if value}
        write = log.warning if self.limit or self.status >= "500" else log.info
        ms = round((now - self.began_at) * 1000, 1)
        write("request", method=method, route=route, status=int(self.status), ms=ms, address=self.address, **known)


def _kind_of(method: str, path: str, environ: WSGIEnvironment) -> str:
    if method == "POST":
        return "action" if _ACTION.fullmatch(path) else "write"
    if method not in ("GET", "HEAD", "OPTIONS"):
        return "write"
    if method != "OPTIONS":
        if _STREAM.fullmatch(path):
            return "stream"
        if _WAIT.search(environ.get("QUERY_STRING", "")):
            return "poll"
    return "read"


class _Stream:
    """A stream's body, which holds its slot until the server closes it."""

    def __init__(self, gate: Gate, slot: Slot, body: Iterable[bytes]) -> None:
        self._gate, self._slot, self._body = gate, slot, body
        self._is_open = True
        gate.metrics.streams += 1

    def __iter__(self) -> Iterator[bytes]:
        for number, chunk in enumerate(self._body):
            # A first write to a client that has gone succeeds, so a quiet stream would linger for two comments.
            if number and chunk.startswith(b":") and self._slot.client_has_gone():
                break
            yield chunk
        self.close()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._gate.metrics.streams -= 1
            self._gate.slots.free(self._slot)
            if close := getattr(self._body, "close", None):
                close()
