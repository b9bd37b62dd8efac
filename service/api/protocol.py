"""uvicorn's HTTP protocol, with the limits that it lacks, and with problem documents for what it refuses.

httptools does all the parsing. This class is no public part of uvicorn, so its version has a ceiling, and
tests/service/api/test_protocol.py fails if these hooks change.
"""

import asyncio
from http import HTTPStatus
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from eonlog.service.api.held_writes import HeldWrites
from eonlog.service.api.problems import problem

_DRAIN_SECONDS = 2
_MOST_URL_BYTES = 4094
_MOST_HEADERS = 100
_MOST_HEADER_BYTES = 8190
_MOST_BYTES_BESIDE_THE_BODY = 65_536
"""The limit on a request's head, chunk framing and trailers. The parser holds a header until it ends."""

_UNREADABLE = ("malformed_request", "The request is not HTTP that this server can read.", 400)
_LONG_LINE = ("too_large", "The request's first line is too long.", 414)
_LARGE_HEADERS = ("too_large", "The request's headers are too many or too long.", 431)


class _Refused(Exception):
    """Raised to stop the parser. uvicorn then calls `send_400_response`."""


class BoundedProtocol(HttpToolsProtocol):
    _refusal = _UNREADABLE
    _is_incomplete = False
    _has_head = False
    _bytes_beside_the_body = _trailer_bytes = 0
    _head_to_repeat = b""
    _too_slow: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(HeldWrites(transport, self.loop))  # type: ignore[arg-type]
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_awaiting_request()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._bytes_beside_the_body += len(data)
        try:
            while data := self._parse(data):
                pass
        except HttpParserError:
            self.send_400_response("")
        if self._is_incomplete or self.cycle is None or self.cycle.response_complete:
            self._await_request()
        if self._bytes_beside_the_body > _MOST_BYTES_BESIDE_THE_BODY and not self.transport.is_closing():
            self._refusal = _LARGE_HEADERS
            self.send_400_response("")

    def _parse(self, data: bytes) -> bytes:
        """Parse data, and give what is left to parse.

        httptools stops after a head that asks for an upgrade. That head is then given again, without its Upgrade
        header.
        """
        try:
            self.parser.feed_data(data)
        except HttpParserUpgrade as upgrade:
            self.parser = HttpRequestParser(self)
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn sets its own.
            return self._head_to_repeat + data[upgrade.args[0] :]
        return b""

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        self._is_incomplete = True
        if len(self.url) > _MOST_URL_BYTES:
            self._refusal = _LONG_LINE
            raise _Refused

    def on_header(self, name: bytes, value: bytes) -> None:
        size = len(name) + len(value)
        if self._has_head:  # A trailer must not pass for a header. All of them together have the room of one.
            size = self._trailer_bytes = self._trailer_bytes + size
        else:
            super().on_header(name, value)
        if len(self.headers) > _MOST_HEADERS or size > _MOST_HEADER_BYTES:
            self._refusal = _LARGE_HEADERS
            raise _Refused

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._has_head = True
            super().on_headers_complete()
        elif (method := self.parser.get_method()) == b"CONNECT":
            raise _Refused
        else:
            first = b"%b %b HTTP/%b" % (method, self.url, self.parser.get_http_version().encode())
            kept = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
            self._head_to_repeat = b"\r\n".join([first, *kept, b"", b""])

    def on_body(self, body: bytes) -> None:
        self._bytes_beside_the_body -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self._has_head:
            self._is_incomplete = self._has_head = False
            self._bytes_beside_the_body = self._trailer_bytes = 0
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
    """uvicorn's settings for an app that keeps its own log, and decides for itself which proxies to trust."""
    off: dict[str, Any] = {"access_log": False, "proxy_headers": False, "server_header": False, "log_config": None}
    options |= {"ws": "none", "lifespan": "off", "interface": "asgi3", "timeout_graceful_shutdown": _DRAIN_SECONDS}
    return Config(app, http=BoundedProtocol, **off, **options)
