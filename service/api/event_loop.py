"""The ASGI app. The event loop answers actions, streams and long polls, and gives all else to Flask's threads."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack, aclosing
from functools import lru_cache
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, quote

from a2wsgi import WSGIMiddleware
from werkzeug.exceptions import HTTPException

from eonlog.loop import in_thread, try_on_loop
from eonlog.service.api.app import App
from eonlog.service.api.bodies import MOST_BODY_BYTES
from eonlog.service.api.compression import MOST_BYTES_ON_LOOP, compress_stream, gzipped, negotiate, worth_compressing
from eonlog.service.api.messages import Reply, Request
from eonlog.service.api.routing import Route

Message: TypeAlias = dict[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]

_THREADS = 32
_PATHS_REMEMBERED = 4096
_ASCII = bytes(range(128))


class LoopApp:
    def __init__(self, app: App) -> None:
        self._app = app
        self._urls = app.url_map.bind("")
        self._find = lru_cache(_PATHS_REMEMBERED)(self._look_up)
        self._in_threads: Any = WSGIMiddleware(app, workers=_THREADS)  # type: ignore[arg-type]

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = _headers_of(scope["headers"])
        query = quote(scope["query_string"], safe=_ASCII) if scope["query_string"] else ""
        # Read the body here for every route, so that a slow sender holds no thread.
        body = await _read_body(headers, receive)
        if body is None:
            return
        route, parts = self._find(scope["method"], scope["path"])
        peer = scope["client"][0] if scope.get("client") else ""
        if route is None or not route.runs_on_loop:
            await self._give_to_flask(scope, peer, headers, query, body, send)
            return
        arguments = dict(reversed(parse_qsl(query, keep_blank_values=True))) if query else {}
        request = Request(self._app.service, scope["method"], headers, arguments, peer)
        if route.kind(request) not in ("stream", "poll"):
            await self._respond(request, route, parts, body, send)
            return
        hung_up: Any = asyncio.ensure_future(receive())  # After the body, the next message says that the client left.
        task: Any = asyncio.current_task()
        hung_up.add_done_callback(cancel := lambda _: task.cancel())
        try:
            await self._respond(request, route, parts, body, send)
        except asyncio.CancelledError:
            if not hung_up.done():
                raise
        finally:
            hung_up.remove_done_callback(cancel)
            hung_up.cancel()

    def _look_up(self, method: str, path: str) -> tuple[Route | None, Any]:
        """The route and the parts of its path. No route for a wrong path or method, or OPTIONS: Flask answers those."""
        try:
            endpoint, parts = self._urls.match(path, method)
        except HTTPException:
            return None, {}
        return None if method == "OPTIONS" else self._app.routes.get(endpoint), parts

    async def _respond(self, request: Request, route: Route, parts: Any, body: bytes, send: Send) -> None:
        gate = self._app.gate
        gate.identify(request, parts)
        reply = await try_on_loop(gate.admit, request, route) or await gate.await_view(request, route, parts, body)
        gate.stamp(request, route, route.path, reply.status, reply.headers)
        if reply.rest is None:
            if (whole := worth_compressing(request, reply.body)) and negotiate(request, reply.headers):
                reply.body = await in_thread(gzipped, whole) if len(whole) > MOST_BYTES_ON_LOOP else gzipped(whole)
            await _send_whole(send, reply)
            return
        if negotiate(request, reply.headers):
            await compress_stream(reply)
        async with aclosing(reply.rest) as stream:
            await send(_start(reply))
            chunk: bytes | None = reply.body
            reply.body = b""
            while chunk is not None and request.method != "HEAD":
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                del chunk  # Otherwise every idle stream would keep its last frame.
                chunk = await anext(stream, None)
        await send({"type": "http.response.body"})

    async def _give_to_flask(
        self, scope: Message, peer: str, headers: dict[str, str], query: str, body: bytes, send: Send
    ) -> None:
        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def end_turn_and_send(message: Message) -> None:
            turn.close()  # A client that reads slowly must not hold up its neighbours.
            await send(message)

        headers.pop("transfer-encoding", None)
        headers["content-length"] = str(len(body))
        scope = scope | {"headers": _encoded(headers), "query_string": query.encode()}
        with ExitStack() as turn:
            if line := self._app.gate.line_for_threads(peer, headers):
                await line.acquire()
                turn.callback(line.release)
            await self._in_threads(scope, receive, end_turn_and_send)


def _headers_of(sent: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in sent:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        if "_" not in name:  # Under WSGI, X_Forwarded_For would pass for the header that a proxy sets.
            headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


async def _read_body(headers: dict[str, str], receive: Receive) -> bytes | None:
    """The body, up to one byte more than is allowed, for the route to refuse. None if the client has gone."""
    if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
        return bytes(MOST_BODY_BYTES + 1)
    body = b""
    while (message := await receive())["type"] == "http.request":
        body += bytes(message.get("body", b""))
        if len(body) > MOST_BODY_BYTES or not message.get("more_body"):
            return body[: MOST_BODY_BYTES + 1]
    return None


def _encoded(headers: dict[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers.items()]


def _start(reply: Reply) -> Message:
    return {"type": "http.response.start", "status": reply.status, "headers": _encoded(reply.headers)}


async def _send_whole(send: Send, reply: Reply) -> None:
    reply.headers["Content-Length"] = str(len(reply.body))
    await send(_start(reply))
    await send({"type": "http.response.body", "body": reply.body})
