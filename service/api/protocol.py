"""uvicorn's HTTP protocol, with the limits that it lacks, and with problem documents for what it refuses.

httptools does all the parsing. This class is no public part of uvicorn, so its version has a ceiling, and
tests/service/api/test_protocol.py fails if these hooks change.
"""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from eonlog.service.api.held_writes import HeldWrites
from eonlog.service.api.problems import problem

_DRAIN_SECONDS = 2
_MOST_URL_BYTES = 4094
_MOST_HEADERS = 100
_MOST_HEADER_BYTES = 8190
_MOST_HEAD_BYTES = _MOST_URL_BYTES + _MOST_HEADERS * (_MOST_HEADER_BYTES + 4)

_UNREADABLE = ("malformed_request", "The request is not HTTP that this server can read.", 400)
_LONG_LINE = ("too_large", "The request's first line is too long.", 414)
_LARGE_HEADERS = ("too_large", "The request's headers are too many or too long.", 431)


class _Refused(Exception):
    """It stops the parser, and uvicorn then asks for a 400."""


class BoundedProtocol(HttpToolsProtocol):
    _refusal = _UNREADABLE
    _head_bytes: int | None = None
    """While a request's headers are incomplete."""
    _is_incomplete = False
    _too_slow: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(HeldWrites(transport, self.loop))  # type: ignore[arg-type]
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_awaiting_request()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._is_incomplete or self.cycle is None or self.cycle.response_complete:
            self._await_request()
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > _MOST_HEAD_BYTES:  # The parser holds on to a header until it ends.
                self._refusal = _LARGE_HEADERS
                self.send_400_response("")

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        self._head_bytes, self._is_incomplete = self._head_bytes or 0, True
        if len(self.url) > _MOST_URL_BYTES:
            self._refusal = _LONG_LINE
            raise _Refused

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        if len(self.headers) > _MOST_HEADERS or any(len(a) + len(b) > _MOST_HEADER_BYTES for a, b in self.headers):
            self._refusal = _LARGE_HEADERS
            raise _Refused
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._is_incomplete = False
        self._stop_awaiting_request()
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        code, detail, status = self._refusal
        reply = problem(code, detail, status=status)
        headers = reply.headers | {"Connection": "close", "Content-Length": len(reply.body)}
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", *(f"{name}: {headers[name]}" for name in headers)]
        self.transport.write("\r\n".join([*lines, "", ""]).encode() + reply.body)
        self.transport.close()

    def _await_request(self) -> None:
        self._too_slow = self._too_slow or self.loop.call_later(self.timeout_keep_alive, self.transport.close)

    def _stop_awaiting_request(self) -> None:
        if self._too_slow:
            self._too_slow.cancel()
            self._too_slow = None


def config_for(app: Any, **options: Any) -> Config:
    """For an app that keeps its own log, and decides for itself which proxies to trust."""
    off: dict[str, Any] = {"access_log": False, "proxy_headers": False, "server_header": False, "log_config": None}
    options |= {"ws": "none", "lifespan": "off", "interface": "asgi3", "timeout_graceful_shutdown": _DRAIN_SECONDS}
    return Config(app, http=BoundedProtocol, **off, **options)
