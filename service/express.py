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

_LINE = re.compile(rb"POST (/v1/matches/[a-z0-9_]{1,40}/actions) HTTP/1\.1\r\n")
_HEADERS = re.compile(rb"(?:[A-Za-z0-9-]{1,64}: [ -~]{1,1024}\r\n){1,40}\r\n")
_NOT_PLAIN = frozenset({"HTTP_TRANSFER_ENCODING", "HTTP_EXPECT", "HTTP_UPGRADE"})
_MOST_HEADER_BYTES = 4096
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
    line = _LINE.match(data)
    if line is None:
        return None, data
    start = data.find(b"\r\n\r\n", 0, _MOST_HEADER_BYTES) + 4
    environ = _environ_of(data[line.end() : start])
    if environ is None:
        return None, data
    end = start + int(environ["CONTENT_LENGTH"])
    while len(data) < end:
        if not (more := read_more()):
            return None, data
        data += more
    return environ | {"PATH_INFO": line[1].decode(), "wsgi.input": BytesIO(data[start:end])}, data[end:]


@lru_cache(maxsize=2048)
def _environ_of(header_lines: bytes) -> dict[str, Any] | None:
    """None unless they are plain. A client sends the same few again and again."""
    if not _HEADERS.fullmatch(header_lines):
        return None
    lines = [line.split(": ", 1) for line in header_lines[:-2].decode().splitlines()]
    headers = {_environ_key(name): value.strip() for name, value in lines}
    length = headers.pop("HTTP_CONTENT_LENGTH", "")
    is_plain = (
        len(headers) + 1 == len(lines)
        and length.isdigit()
        and len(length) < 7
        and int(length) <= MOST_BODY_BYTES
        and _NOT_PLAIN.isdisjoint(headers)
        and "HTTP_HOST" in headers
        and headers.get("HTTP_CONNECTION", "keep-alive").lower() == "keep-alive"
    )
    return {**_ENVIRON, **headers, "CONTENT_LENGTH": length} if is_plain else None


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
