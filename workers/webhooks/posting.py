"""One POST, to an address that has been checked, within one time limit. It follows no redirect and uses no proxy."""

import asyncio
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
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
    seconds = give_up_at - time.monotonic()
    try:  # One limit for it all, so that a receiver gains nothing by answering a byte at a time.
        return asyncio.run(asyncio.wait_for(_post(target, headers, body, seconds, tls), seconds))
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
        httpcore.AsyncConnectionPool(ssl_context=tls, network_backend=_Pinned(target, seconds)) as pool,
        pool.stream("POST", url, headers=list(sent.items()), content=body) as response,
    ):
        asked = (value for name, value in response.headers if name.lower() == b"retry-after")
        return Answer(response.status, next(asked, b"").decode("latin-1"))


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
