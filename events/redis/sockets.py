"""redis-py's connections, made to follow a failover behind one address, share their TLS context, and be awaited.

This uses three of its private names: `_connect`, `_wrap_socket_with_ssl` and `_sock`.
"""

import asyncio
import ssl
import threading
from dataclasses import dataclass
from pathlib import Path
from socket import socket
from typing import Any

import redis
from redis.exceptions import ConnectionError, MasterDownError, ReadOnlyError, TimeoutError
from redis.sentinel import SentinelManagedConnection

from eonlog.loop import settle, until_settled

_WAIT_FOR_CONTEXT_SECONDS = 1.0
_TLS_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")


class Demoted(ConnectionError):
    """The server is a replica. The address may by now lead to the primary that took its place."""


@dataclass
class Failovers:
    """How many failovers a pool has seen.

    When one connection meets a failover, all reconnect, even those that only read.
    """

    seen: int = 0


class _Plain(redis.connection.AbstractConnection):
    def __init__(self, failovers: Failovers, **options: Any) -> None:
        super().__init__(**options)
        self._failovers = failovers
        self._connected_after = failovers.seen

    def _connect(self) -> Any:
        self._connected_after = self._failovers.seen
        return super()._connect()  # type: ignore[no-untyped-call,safe-super]

    def can_read(self, timeout: float = 0) -> bool:
        """Also raises `Demoted` after a failover.

        A pool calls this before lending a connection, and reconnects on an error. Subscribers call it too.
        """
        if self.is_connected and self._connected_after != self._failovers.seen:
            self.disconnect()  # type: ignore[no-untyped-call]
            raise Demoted("The server of this connection is no longer the primary.")
        return super().can_read(timeout)

    def read_response(self, *args: Any, **options: Any) -> Any:
        try:
            return super().read_response(*args, **options)
        except (ReadOnlyError, MasterDownError):
            self._failovers.seen = max(self._failovers.seen, self._connected_after + 1)
            self.disconnect()  # type: ignore[no-untyped-call]
            raise Demoted("This Redis is a replica, and takes no writes.") from None


class SharingSSLConnection(redis.SSLConnection):
    """Shares one TLS context. redis-py would load all the system's certificates again for each connection."""

    _contexts: dict[str, tuple[list[int], ssl.SSLContext]] = {}  # noqa: RUF012 (one for the whole process)
    _making = threading.Lock()

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._tls = {name: value for name, value in sorted(options.items()) if name.startswith("ssl_")}

    def _wrap_socket_with_ssl(self, sock: socket) -> ssl.SSLSocket:
        # A renewed certificate is picked up by the next connection.
        name = repr(self._tls)
        versions = [Path(self._tls[each]).stat().st_mtime_ns for each in _TLS_FILES if self._tls.get(each)]
        # The lock's holder may be waiting for a silent server, so do not wait for long.
        has_turn = self._making.acquire(timeout=_WAIT_FOR_CONTEXT_SECONDS)
        try:
            made_from, context = self._contexts.get(name, (None, None))
            if context is None or made_from != versions or "ocsp" in name:  # redis-py checks OCSP as it wraps.
                wrapped: ssl.SSLSocket = super()._wrap_socket_with_ssl(sock)  # type: ignore[no-untyped-call]
                self._contexts[name] = versions, wrapped.context
                return wrapped
        finally:
            if has_turn:
                self._making.release()
        return context.wrap_socket(sock, server_hostname=self.host)


class SentinelSSLConnection(SentinelManagedConnection, SharingSSLConnection):
    """Behind Sentinel, redis-py follows a failover by itself."""


class _Connection(_Plain, redis.Connection):
    pass


class _SSLConnection(_Plain, SharingSSLConnection):
    pass


class _UnixConnection(_Plain, redis.UnixDomainSocketConnection):
    pass


async def read_reply(connection: Any, seconds: float, **options: Any) -> Any:
    """The connection's next reply. The event loop keeps running while it waits, even if the reply comes in pieces."""
    loop = asyncio.get_running_loop()
    give_up_at, may_have_come = loop.time() + seconds, connection.can_read()
    while True:
        if may_have_come:
            try:
                return connection.read_response(timeout=0, disconnect_on_error=False, **options)
            except TimeoutError:
                if loop.time() >= give_up_at:
                    raise
        may_have_come = True
        descriptor, readable = connection._sock.fileno(), loop.create_future()
        loop.add_reader(descriptor, settle, readable)
        try:
            await until_settled(readable, give_up_at - loop.time())
        finally:
            loop.remove_reader(descriptor)


def following_failovers(options: dict[str, Any]) -> dict[str, Any]:
    """A pool's options, with our kind of connection in place of redis-py's."""
    ours = {None: _Connection, redis.SSLConnection: _SSLConnection, redis.UnixDomainSocketConnection: _UnixConnection}
    return options | {"connection_class": ours[options.get("connection_class")], "failovers": Failovers()}
