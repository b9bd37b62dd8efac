"""The Flask app, which serves every route over WSGI, each request in its own thread."""

import pkgutil
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

import flask
import orjson
from flask import Flask, Response, g
from flask_swagger_ui import get_swaggerui_blueprint

from eonlog.loop import on_loop
from eonlog.service.api import routes
from eonlog.service.api.bodies import MOST_BODY_BYTES
from eonlog.service.api.compression import (
    FEWEST_BYTES,
    compress_stream,
    gzipped,
    gzipped_file,
    is_for_anyone,
    negotiate,
    worth_compressing,
)
from eonlog.service.api.gate import Gate
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.openapi import describe_api
from eonlog.service.api.problems import problem_for
from eonlog.service.api.routes.web import page_for_lost_visitor
from eonlog.service.api.routing import Route
from eonlog.service.wiring import Service

GROUPS = [import_module(f"{routes.__name__}.{each.name}").routes for each in pkgutil.iter_modules(routes.__path__)]
_TEXTS = ("text/", "application/json", "application/x-ndjson", "application/javascript", "image/svg+xml")


class App(Flask):
    """The app's URL map is the only place that knows the routes' paths. The event loop asks it too."""

    def __init__(self, service: Service) -> None:
        super().__init__("eonlog", static_folder=None)
        self.service = service
        self.gate = Gate(service.settings, service.metrics, service.accounts.owner_of)
        self.routes: dict[str, Route] = {}
        """By endpoint."""
        self.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES + 1
        self.url_map.merge_slashes = False
        self.before_request(self._admit)
        self.after_request(self._stamp)
        self.register_error_handler(Exception, lambda error: _response(problem_for(error)))
        self.register_error_handler(404, lambda error: _response(page_for_lost_visitor() or problem_for(error)))

        described = cache(lambda: orjson.dumps(describe_api(GROUPS, service.games)))
        for route in (route for group in GROUPS for route in group.declared):
            self._add(route)
        self._add(Route("GET", "/openapi.json", lambda _: reply(described())))
        docs = {"app_name": "Eonlog API", "validatorUrl": None}
        self.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", config=docs))
        self.add_url_rule("/docs", "swagger_ui.show")

    def _add(self, route: Route) -> None:
        endpoint = f"{route.method} {route.path}"
        self.routes[endpoint] = route
        self.add_url_rule(route.path, endpoint, partial(self._answer, route), methods=[route.method])

    def _admit(self) -> Response | None:
        sent = flask.request
        headers = {name.lower(): value for name, value in sent.headers.items()}
        g.request = Request(self.service, sent.method, headers, sent.args.to_dict(), sent.remote_addr or "")
        self.gate.identify(g.request, sent.view_args or {})
        refusal = self.gate.admit(g.request, self.routes.get(sent.endpoint or ""))
        return _response(refusal) if refusal else None

    def _answer(self, route: Route, /, **parts: Any) -> Response:
        body = _read_body() if route.body else b""
        if route.runs_on_loop:
            g.reply = on_loop(self.gate.await_view(g.request, route, parts, body))
        else:
            g.reply = self.gate.call_view(g.request, route, parts, body)
        return _response(g.reply)

    def _stamp(self, response: Response) -> Response:
        sent = flask.request
        route, rule = self.routes.get(sent.endpoint or ""), sent.url_rule.rule if sent.url_rule else None
        self.gate.stamp(g.request, route, rule, response.status_code, response.headers)
        if response.content_type and response.content_type.startswith(_TEXTS):
            _compress(g.request, g.get("reply"), response)
        return response


def _compress(request: Request, answer: Reply | Response | None, response: Response) -> None:
    if not isinstance(answer, Reply):
        _compress_file(request, response)
    elif answer.rest:
        if negotiate(request, response.headers):
            on_loop(compress_stream(answer))
    elif (whole := worth_compressing(request, answer.body)) and negotiate(request, response.headers):
        response.set_data(gzipped(whole))


def _compress_file(request: Request, response: Response) -> None:
    """Compress a static file, unless a range is asked for. The compressed bytes differ, so their ETag is weak."""
    is_large = (response.content_length or 0) >= FEWEST_BYTES
    if (
        response.status_code in (200, 304)
        and is_large
        and is_for_anyone(request)
        and negotiate(request, response.headers)
    ):
        response.headers.remove("Accept-Ranges")
        if tag := response.get_etag()[0]:
            response.set_etag(tag, weak=True)
        if response.status_code == 200:
            response.direct_passthrough = False
            response.set_data(gzipped_file(response.get_data()))


def _read_body() -> bytes:
    """The body, up to one byte more than is allowed, so that a chunked body is refused rather than cut short."""
    if (flask.request.content_length or 0) > MOST_BODY_BYTES:
        return bytes(MOST_BODY_BYTES + 1)
    body, stream = b"", flask.request.stream
    while len(body) <= MOST_BODY_BYTES and (chunk := stream.read(MOST_BODY_BYTES + 1 - len(body))):
        body += chunk
    return body


def _response(answer: Reply | Response) -> Response:
    if isinstance(answer, Response):
        return answer
    # A WSGI server takes nothing but plain bytes.
    response = Response(_chunks(answer) if answer.rest else bytes(answer.body), answer.status, answer.headers)
    if answer.rest:
        response.call_on_close(lambda: answer.rest and on_loop(answer.rest.aclose()))
    if "Content-Type" not in answer.headers:
        del response.headers["Content-Type"]
    return response


def _chunks(answer: Reply) -> Iterator[bytes]:
    assert answer.rest
    chunk: bytes | None = answer.body
    answer.body = b""
    while chunk is not None:
        yield bytes(chunk)
        chunk = on_loop(anext(answer.rest, None))
