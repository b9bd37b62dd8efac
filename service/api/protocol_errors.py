"""Problem documents and JSON logs for what gunicorn refuses before the app sees it."""

import logging
from http import HTTPStatus
from socket import socket

import orjson
from gunicorn import util

_TOO_LARGE = {414: "The request's first line is too long.", 431: "The request's headers are too many or too long."}


def adopt_gunicorn_errors() -> None:
    """For gunicorn's `on_starting` hook."""
    util.write_error = _write_problem  # It has no hook for its error page.
    errors = logging.getLogger("gunicorn.error")
    errors.handlers.clear()
    errors.propagate = True


def _write_problem(connection: socket, status: int, _reason: str, _cause: str) -> None:
    if status in _TOO_LARGE:
        code, detail = "too_large", _TOO_LARGE[status]
    elif status == HTTPStatus.INTERNAL_SERVER_ERROR:
        code, detail = "internal_error", "The server failed. Tell an operator, whose log has the cause."
    else:
        status, code, detail = 400, "malformed_request", "The request is not HTTP that this server can read."
    title = HTTPStatus(status).phrase
    body = orjson.dumps({"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail})
    head = (
        f"HTTP/1.1 {status} {title}\r\nConnection: close\r\n"
        f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    util.write_nonblock(connection, head.encode() + body)
