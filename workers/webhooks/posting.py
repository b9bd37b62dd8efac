"""One POST, to an address that has been checked, within one time limit. It follows no redirect and uses no proxy."""

import asyncio
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import httpcore

from eonlog.service.webhooks.addresses import Target
from eonlog.workers.webhooks.retries import Answer

_MOST_BODY_BYTES = 4096
_BODY_SECONDS = 1.0


class Undelivered(Exception):
    """Its message is shown to the player."""


def post(target: Target, headers: Mapping[str, str], body: bytes, give_up_at: float, tls: ssl.SSLContext) -> Answer:
    """`give_up_at` is by `time.monotonic`. The body of a 429 may take a second more."""
    try:
        return asyncio.run(_post(target, headers, body, give_up_at - time.monotonic(), tls))
    except (TimeoutError, httpcore.TimeoutException):
        raise Undelivered("The receiver did not answer in time.") from None
    except httpcore.ProtocolError:
        raise Undelivered("The receiver did not answer in HTTP.") from None
    except (httpcore.NetworkError, ssl.SSLError) as error:
        if any(isinstance(each, ssl.SSLError) for each in (error, *error.args)):
            raise Undelivered("The receiver's TLS or certificate cannot be trusted.") from None
        raise Undelivered("The connection was refused, or broke.") from None


async def _post(target: Target, headers: Mapping[str, str], body: bytes, seconds: float, tls: ssl.SSLContext) -> Answer:
    url = httpcore.URL(scheme=target.scheme, host=target.host, port=target.port, target=target.path)
    sent = {"Host": target.authority, "Content-Type": "application/json", "User-Agent": "Eonlog", **headers}
    async with (
        asyncio.timeout(seconds) as limit,  # One for it all, so that answering a byte at a time gains nothing.
        httpcore.AsyncConnectionPool(ssl_context=tls, network_backend=_Pinned(target, seconds)) as pool,
        pool.stream("POST", url, headers=list(sent.items()), content=body) as response,
    ):
        limit.reschedule(None)
        said = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in response.headers}
        is_refusal = response.status == HTTPStatus.TOO_MANY_REQUESTS
        return Answer(response.status, said, await _start_of_body(response) if is_refusal else b"")


async def _start_of_body(response: httpcore.Response) -> bytes:
    """A body that is slow or broken must not hide the status."""
    body = b""
    with suppress(TimeoutError, httpcore.ProtocolError, httpcore.NetworkError, ssl.SSLError):
        async with asyncio.timeout(_BODY_SECONDS):
            async for piece in response.aiter_stream():
                if len(body := body + piece) > _MOST_BODY_BYTES:
                    return b""
    return body


@dataclass
class _Pinned(httpcore.AsyncNetworkBackend):
    """Dials the checked addresses, whatever the name resolves to by now. TLS still checks the name."""

    target: Target
    seconds: float

    async def connect_tcp(self, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        *others, last = map(str, self.target.addresses)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):  # A silent one leaves time for the next.
                return await httpcore.AnyIOBackend().connect_tcp(address, self.target.port, self.seconds / 3)
        return await httpcore.AnyIOBackend().connect_tcp(last, self.target.port)
