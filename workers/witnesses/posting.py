"""One POST to a witness, within one time limit. It follows no redirect and uses no proxy."""

import asyncio
import ssl
from functools import cache

SECONDS = 10.0
_MOST_BYTES = 2**16

_tls = cache(ssl.create_default_context)


class Unreachable(Exception):
    """Its message is a sentence about the witness."""


def post(url: str, body: bytes, seconds: float = SECONDS) -> tuple[int, bytes]:
    """The reply's status, and the start of its body."""
    try:  # httpx's own limits are for each read, so a reply that came a byte at a time would never end.
        return asyncio.run(asyncio.wait_for(_post(url, body), seconds))
    except TimeoutError:
        raise Unreachable(f"It did not answer within {seconds:g} s.") from None


async def _post(url: str, body: bytes) -> tuple[int, bytes]:
    import httpx  # Here, so that the other lanes, and a service with no witness, start without it.

    headers = {"Content-Type": "text/plain; charset=utf-8", "User-Agent": "Eonlog", "Accept-Encoding": "identity"}
    try:
        async with (
            httpx.AsyncClient(verify=_tls(), timeout=None, trust_env=False) as client,
            client.stream("POST", url, headers=headers, content=body) as response,
        ):
            received = b""
            async for chunk in response.aiter_raw():
                if len(received := received + chunk) > _MOST_BYTES:
                    break
            return response.status_code, received[:_MOST_BYTES]
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(f"It cannot be reached: {str(error)[:200].rstrip('.') or type(error).__name__}.") from None
