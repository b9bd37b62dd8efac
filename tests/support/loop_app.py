"""The event loop's app behind a WSGI front, so that the API's tests drive it as they drive Flask."""

import asyncio
from contextvars import Context
from http import HTTPStatus

from werkzeug.datastructures import EnvironHeaders
from werkzeug.wsgi import ClosingIterator

from eonlog.loop import on_loop
from eonlog.service.api.event_loop import LoopApp

_UNDER_WAY = set()
"""The loop holds its tasks weakly, and a test may drop a stream without closing it."""


def through_the_loop(app):
    loop_app = LoopApp(app)

    def front(environ, start_response):
        exchange = _Exchange(loop_app, environ)
        start = on_loop(exchange.next_message())
        headers = [(name.decode(), value.decode()) for name, value in start["headers"]]
        start_response(f"{start['status']} {HTTPStatus(start['status']).phrase}", headers)
        if "content-length" in map(str.lower, dict(headers)):  # At once, since most tests close no response.
            return [*exchange.chunks()]
        return ClosingIterator(exchange.chunks(), lambda: on_loop(exchange.hang_up()))

    return front


class _Exchange:
    """The app goes on only when the test asks for the next chunk, as it does under WSGI."""

    def __init__(self, app, environ):
        self._app, self._task = app, None
        self._scope = {
            "type": "http",
            "http_version": "1.1",
            "method": environ["REQUEST_METHOD"],
            "path": environ["PATH_INFO"].encode("latin-1").decode(errors="replace"),
            "query_string": environ["QUERY_STRING"].encode("latin-1"),
            "headers": [(name.lower().encode(), value.encode()) for name, value in EnvironHeaders(environ)],
            "client": (environ.get("REMOTE_ADDR", "127.0.0.1"), 1),
        }
        self._received, self._asked, self._has_gone = asyncio.Queue(), asyncio.Queue(), False
        self._received.put_nowait({"type": "http.request", "body": environ["wsgi.input"].read()})

    async def next_message(self):
        answer = asyncio.get_running_loop().create_future()
        self._asked.put_nowait(answer)
        if self._task is None:
            _UNDER_WAY.add(task := asyncio.create_task(self._run(), context=Context()))
            task.add_done_callback(_UNDER_WAY.discard)
            self._task = task
        await asyncio.wait([answer, self._task], return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else self._task.result()

    def chunks(self):
        while message := on_loop(self.next_message()):
            if message.get("body"):
                yield message["body"]

    async def hang_up(self):
        self._has_gone = True
        self._received.put_nowait({"type": "http.disconnect"})
        self._asked.put_nowait(None)
        await self._task

    async def _run(self):
        self._answer = await self._asked.get()
        await self._app(self._scope, self._received.get, self._send)

    async def _send(self, message):
        if not self._has_gone:
            self._answer.set_result(message)
            if message["type"] == "http.response.start" or message.get("more_body"):
                self._answer = await self._asked.get()
