"""Serves a well-formed action without Flask, whose routing and parsing cost more than the action itself."""

import re
from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from eonlog.games.kit import Answer
from eonlog.service.api.bodies import MOST_BODY_BYTES, parse_body
from eonlog.service.api.routing import authenticate
from eonlog.service.matches import rendering
from eonlog.service.matches.answers import answer_prompt
from eonlog.service.wiring import Service

_ACTION = re.compile(r"/v1/matches/([a-z0-9_]+)/actions")


class ActionShortcut:
    """Whatever is out of the ordinary goes on to the route, which says what is wrong. Refusals are raised, for the
    gate to put into words."""

    def __init__(self, app: WSGIApplication, service: Service) -> None:
        self._app = app
        self._service = service

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        found = environ["REQUEST_METHOD"] == "POST" and _ACTION.fullmatch(environ.get("PATH_INFO", ""))
        length = environ.get("CONTENT_LENGTH", "")
        if not (found and length.isascii() and length.isdigit() and len(length) < 7 and int(length) <= MOST_BODY_BYTES):
            return self._app(environ, start_response)
        caller = authenticate(self._service, environ.get("HTTP_AUTHORIZATION"), environ.get("HTTP_EONLOG_INVITE"))
        caller.require()
        sent = environ["wsgi.input"].read(int(length))
        body = parse_body(sent)
        prompt, action, args = body.pop("prompt", None), body.pop("action", None), body.pop("args", {})
        if body or type(prompt) is not str or type(action) is not str or type(args) is not dict:
            environ["wsgi.input"] = BytesIO(sent)
            return self._app(environ, start_response)
        match, record = answer_prompt(self._service, caller, found[1], prompt, Answer(action, args))
        reply = rendering.match_json(self._service, caller, match, receipt_of=record)
        start_response("200 OK", [("Content-Type", "application/json"), ("Content-Length", str(len(reply)))])
        return [reply]
