"""The witness's one route, as an ASGI app. No thread waits for a caller, so a slow one holds up nobody."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

import uvicorn

from eonlog.auditor.witness.cosigner import Cosigner, Reply
from eonlog.service.api.protocol import config_for

MOST_BYTES = 2**16
_BODY_SECONDS = 10

Receive = Callable[[], Awaitable[Any]]


class WitnessApp:
    def __init__(self, cosigner: Cosigner) -> None:
        self._cosigner = cosigner

    async def __call__(self, scope: Any, receive: Receive, send: Callable[[Any], Awaitable[None]]) -> None:
        reply = await self._answer(scope["method"], scope["path"], receive)
        body = reply.text.encode()
        headers = {"content-type": reply.content_type, "content-length": str(len(body))}
        headers |= {"allow": "POST"} if reply.status == HTTPStatus.METHOD_NOT_ALLOWED else {}
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": int(reply.status), "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, method: str, path: str, receive: Receive) -> Reply:
        if path != "/add-checkpoint":
            return Reply(HTTPStatus.NOT_FOUND, "This is a witness. It has one route: POST /add-checkpoint.\n")
        if method != "POST":
            return Reply(HTTPStatus.METHOD_NOT_ALLOWED, "Use POST.\n")
        body, has_more = b"", True
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while has_more and len(body) <= MOST_BYTES:
                    message = await receive()
                    body, has_more = body + message.get("body", b""), message.get("more_body", False)
        except TimeoutError:
            return Reply(HTTPStatus.REQUEST_TIMEOUT, f"The body did not come within {_BODY_SECONDS} s.\n")
        if len(body) > MOST_BYTES:
            return Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The body is over {MOST_BYTES // 1024} KiB.\n")
        return await asyncio.to_thread(self._cosigner.add_checkpoint, body)


def serve_witness(cosigner: Cosigner, listening: socket.socket) -> None:
    uvicorn.Server(config_for(WitnessApp(cosigner))).run([listening])
