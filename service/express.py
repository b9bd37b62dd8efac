"""Reads plain action requests straight off a kept-alive connection, and answers each with one write.

gunicorn's own way through a request costs as much as the rest of an action. This takes only what fits one strict
pattern, and calls the same WSGI app; every other request is put back for gunicorn to parse.
"""

import re
import sys
import time
from collections.abc import Callable
from email.utils import formatdate
from functools import lru_cache
from io import BytesIO
from typing import Any
from wsgiref.types import WSGIApplication

from eonlog.service.api.bodies import MOST_BODY_BYTES

_HEAD = re.compile(
    rb"POST (/v1/matches/[a-z0-9_]{1,40}/actions) HTTP/1\.1\r\n((?:[A-Za-z0-9-]{1,64}: [ -~]{1,1024}\r\n){1,40})\r\n"
)
_NOT_PLAIN = frozenset({"HTTP_TRANSFER_ENCODING", "HTTP_EXPECT", "HTTP_UPGRADE"})
_ENVIRON = {
    "REQUEST_METHOD": "POST",
    "SCRIPT_NAME": "",
    "QUERY_STRING": "",
    "SERVER_NAME": "eonlog",
    "SERVER_PORT": "0",
    "SERVER_PROTOCOL": "HTTP/1.1",
    "wsgi.version": (1, 0),
    "wsgi.url_scheme": "http",
    "wsgi.errors": sys.stderr,
    "wsgi.multithread": True,
    "wsgi.multiprocess": True,
    "wsgi.run_once": False,
}


def read_action(data: bytes, read_more: Callable[[], bytes]) -> tuple[dict[str, Any] | None, bytes]:
    """The WSGI environ of the request that `data` starts with, if it is a plain action; and the bytes left unused."""
    found = _HEAD.match(data)
    if found is None:
        return None, data
    lines = [line.split(": ", 1) for line in found[2].decode().splitlines()]
    headers = {_environ_key(name): value.strip() for name, value in lines}
    length = headers.pop("HTTP_CONTENT_LENGTH", "")
    if (
        len(headers) + 1 != len(lines)
        or not (length.isdigit() and len(length) < 7 and int(length) <= MOST_BODY_BYTES)
        or not _NOT_PLAIN.isdisjoint(headers)
        or "HTTP_HOST" not in headers
        or headers.get("HTTP_CONNECTION", "keep-alive").lower() != "keep-alive"
    ):
        return None, data
    end = found.end() + int(length)
    while len(data) < end:
        if not (more := read_more()):
            return None, data
        data += more
    request = {"PATH_INFO": found[1].decode(), "CONTENT_LENGTH": length, "wsgi.input": BytesIO(data[found.end() : end])}
    return {**_ENVIRON, **headers, **request}, data[end:]


def answer(app: WSGIApplication, environ: dict[str, Any]) -> bytes:
    """The whole reply. The app gives every reply to an action its Content-Length."""
    head: list[str] = []

    def start_response(status: str, headers: list[tuple[str, str]], _: Any = None, /) -> Any:
        head[:] = f"HTTP/1.1 {status}", _date(int(time.time())), *map(": ".join, headers), "\r\n"

    chunks = app(environ, start_response)
    try:
        body = b"".join(chunks)
    finally:
        if close := getattr(chunks, "close", None):
            close()
    return "\r\n".join(head).encode("latin-1") + body


@lru_cache(maxsize=256)
def _environ_key(header: str) -> str:
    return "HTTP_" + header.upper().replace("-", "_")


@lru_cache(maxsize=1)
def _date(second: int) -> str:
    return f"Date: {formatdate(second, usegmt=True)}"
