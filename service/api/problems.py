"""Errors, as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import structlog
from redis.exceptions import NoPermissionError, OutOfMemoryError, RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from eonlog.events.records import CorruptLog
from eonlog.events.redis.replicas import NotReplicated
from eonlog.events.redis.sockets import Demoted
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.archive import ArchiveUnavailable
from eonlog.events.store.damage import ClosedMatch
from eonlog.events.store.writer import Contended
from eonlog.games.registry import UnknownGame
from eonlog.logs import fault
from eonlog.referee.refusals import Refusal
from eonlog.referee.replay import Unreplayable
from eonlog.service.api.bodies import MOST_BODY_BYTES
from eonlog.service.api.messages import Reply, reply

log = structlog.get_logger()

STATUSES = {
    "malformed_request": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "stale_prompt": 409,
    "match_full": 409,
    "match_not_running": 409,
    "too_large": 413,
    "invalid_request": 422,
    "illegal_action": 422,
    "rate_limited": 429,
    "internal_error": 500,
    "corrupt_log": 500,
    "unavailable": 503,
}
UNAVAILABLE = (RedisError, Contended, KeyringError)

_OUTAGES = (
    (OutOfMemoryError, "The store is full. Tell an operator."),
    (NoPermissionError, "The store refuses this server's user. Tell an operator."),
    (KeyringError, "This server cannot read its keyring. Tell an operator."),
    (Demoted, "The store is changing its primary."),
    (NotReplicated, "The store's replicas do not answer."),
    (ArchiveUnavailable, "The archive, which has this match, cannot be reached."),
    (Contended, "Too many are writing to this match at once."),
)

_HTTP_ERRORS = {
    404: ("not_found", "There is no such route. /docs lists them."),
    405: ("method_not_allowed", "This route does not take that method. The Allow header lists those that it does."),
    413: ("too_large", f"A request's body may have {MOST_BODY_BYTES} bytes at most."),
}


def problem(
    code: str,
    detail: str,
    errors: Mapping[str, Any] | None = None,
    retry_after: int = 1,
    status: int | None = None,
    **more: Any,
) -> Reply:
    status = status or STATUSES[code]
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    if errors:
        body["errors"] = errors
    response = reply(body | more, status, content_type="application/problem+json")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        response.headers["Retry-After"] = str(retry_after)
    return response


def cause_of_outage(error: Exception) -> str:
    cause = next((cause for kind, cause in _OUTAGES if isinstance(error, kind)), "The store cannot be reached.")
    return f"{cause} {error.advice}".strip() if isinstance(error, NotReplicated) else cause


def problem_for(error: Exception) -> Reply:
    if isinstance(error, Refusal):
        return problem(error.code, str(error), error.errors, getattr(error, "retry_after", 1))
    if isinstance(error, HTTPException):
        response = problem(*_HTTP_ERRORS.get(error.code or 0, ("malformed_request", "The request cannot be read.")))
        if isinstance(error, MethodNotAllowed):
            response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
        return response
    if isinstance(error, UNAVAILABLE):
        log.warning("store_unavailable", error=type(error).__name__)
        return problem("unavailable", f"{cause_of_outage(error)} What you sent may be stored; it is safe to resend.")
    if isinstance(error, UnknownGame | Unreplayable):
        log.error("match_unreadable", cause=str(error))
        return problem("unavailable", "This server does not have the rules that this match needs.", retry_after=60)
    if isinstance(error, ClosedMatch):
        return problem("not_found", str(error), closed=True)
    if isinstance(error, CorruptLog):
        log.error("corrupt_log", match=error.match, seq=error.seq, cause=str(error))
        return problem("corrupt_log", f"{error} It cannot be played or shown. Tell an operator.")
    log.error("request_failed", **fault(error))
    return problem("internal_error", "The server failed. Tell an operator, whose log has the cause.")
