"""Holds what is written to sockets until the event loop has run all that was ready, and then sends it together.

A reply's head and body then take one system call, and a client or a proxy is woken once for many replies.
"""

import asyncio
from typing import Any

_MOST_BYTES_HELD = 32_768
"""More than this is sent at once, so that a slow reader still holds back whoever writes."""


class HeldWrites:
    """Stands in for a connection's transport."""

    __slots__ = ("_held", "_loop", "_transport", "is_closing")

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop, self._held = transport, loop, b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._loop.call_soon(self._send)
        self._held += data
        if len(self._held) > _MOST_BYTES_HELD:
            self._send()

    def close(self) -> None:
        self._send()
        self._transport.close()

    def _send(self) -> None:
        held, self._held = self._held, b""
        if held and not self._transport.is_closing():
            self._transport.write(held)
