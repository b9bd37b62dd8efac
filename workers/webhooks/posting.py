"""One POST, to an address that has been checked, within one time limit. It follows no redirect and uses no proxy."""

import ssl
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import httpcore

from eonlog.service.webhooks.addresses import Target


class Undelivered(Exception):
    """Its message is shown to the player."""


class Answer(NamedTuple):
    status: int
    retry_after: str = ""


def post(target: Target, headers: Mapping[str, str], body: bytes, give_up_at: float, tls: ssl.SSLContext) -> Answer:
    """The reply's body is never read. `give_up_at` is by `time.monotonic`."""
    url = httpcore.URL(scheme=target.scheme, host=target.host, port=target.port, target=target.path)
    sent = {"Host": target.authority, "Content-Type": "application/json", "User-Agent": "Eonlog", **headers}
    try:
        with (
            httpcore.ConnectionPool(ssl_context=tls, network_backend=_Pinned(target, give_up_at)) as pool,
            pool.stream("POST", url, headers=list(sent.items()), content=body) as response,
        ):
            asked = (value for name, value in response.headers if name.lower() == b"retry-after")
            return Answer(response.status, next(asked, b"").decode("latin-1"))
    except httpcore.TimeoutException:
        raise Undelivered("The receiver did not answer in time.") from None
    except httpcore.ProtocolError:
        raise Undelivered("The receiver did not answer in HTTP.") from None
    except httpcore.NetworkError as error:
        if error.args and isinstance(error.args[0], ssl.SSLError):
            raise Undelivered("The receiver's TLS or certificate cannot be trusted.") from None
        raise Undelivered("The connection was refused, or broke.") from None


def _left(give_up_at: float) -> float:
    if (seconds := give_up_at - time.monotonic()) <= 0:
        raise httpcore.ReadTimeout
    return seconds


class _Pinned(httpcore.NetworkBackend):
    """Dials the checked addresses, whatever the name resolves to by now. TLS still checks the name."""

    def __init__(self, target: Target, give_up_at: float) -> None:
        self._target = target
        self._give_up_at = give_up_at

    def connect_tcp(self, *_: Any, **__: Any) -> httpcore.NetworkStream:
        untried = list(self._target.addresses)
        while True:
            share = _left(self._give_up_at) / min(len(untried), 3)  # A silent address leaves time for the next.
            try:
                stream = httpcore.SyncBackend().connect_tcp(str(untried.pop(0)), self._target.port, share)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                if not untried:
                    raise
            else:
                return _Timed(stream, self._give_up_at)


class _Timed(httpcore.NetworkStream):
    """Each step gets only the time that is left, so a receiver gains nothing by answering a byte at a time."""

    def __init__(self, stream: httpcore.NetworkStream, give_up_at: float) -> None:
        self._stream = stream
        self._give_up_at = give_up_at

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _left(self._give_up_at))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _left(self._give_up_at))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Timed(self._stream.start_tls(ssl_context, server_hostname, _left(self._give_up_at)), self._give_up_at)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
