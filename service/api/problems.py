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

CODES = {
    "malformed_request": (400, "The request cannot be read, or its body is not JSON or has NaN or a lone surrogate."),
    "unauthenticated": (401, "The token does not work, or the route needs one and none was sent."),
    "forbidden": (403, "The caller has the wrong role, has no seat, is suspended, or may not see those secrets yet."),
    "not_found": (404, "There is no such thing, or the caller may not know of it."),
    "method_not_allowed": (405, "The route does not take that method. The `Allow` header lists those that it does."),
    "stale_prompt": (409, "The prompt is used, has changed or is not yours, or a signature names the wrong event."),
    "match_full": (409, "No seat, or no place in the tournament, is free."),
    "match_not_running": (409, "The match or tournament is not in a state that allows this."),
    "too_large": (413, "The body is too large. A long request line gets 414, and large headers get 431."),
    "invalid_request": (422, "A field, a query parameter or a signature is wrong, missing or unknown."),
    "illegal_action": (422, "The answer does not fit the prompt."),
    "rate_limited": (429, "The caller is over a limit. Try again after `Retry-After` seconds."),
    "internal_error": (500, "The server failed. Its log has the cause."),
    "corrupt_log": (500, "The stored log fails its checks, so the match is neither shown nor played."),
    "unavailable": (503, "The store did not answer. The request may be stored: send it again after `Retry-After`."),
}
"""The status and the meaning of each code that any route may give."""
STATUSES = {code: status for code, (status, _) in CODES.items()}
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
