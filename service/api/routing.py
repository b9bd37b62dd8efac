"""What every route is built from: its blueprint, the service, and the caller."""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import flask_smorest
from flask import Request, Response, current_app, request
from marshmallow import ValidationError
from webargs.flaskparser import FlaskParser

from eonlog.referee.refusals import InvalidRequest, Refusal
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import MOST_BODY_BYTES, parse_body
from eonlog.service.api.problems import UNAVAILABLE
from eonlog.service.matches.access import Caller, Unauthenticated
from eonlog.service.wiring import Service

Params = ParamSpec("Params")
View = TypeVar("View", bound=Callable[..., Any])


class _Parser(FlaskParser):
    def load_json(self, req: Request, schema: Any) -> Any:
        # One byte more than is allowed, so that a chunked body is refused rather than cut short.
        body = b""
        while len(body) <= MOST_BODY_BYTES and (chunk := req.stream.read(MOST_BODY_BYTES + 1 - len(body))):
            body += chunk
        return parse_body(body)

    def handle_error(self, error: ValidationError, *_: Any, **__: Any) -> Any:
        raise invalid(next(iter(cast(dict[str, Any], error.messages).values())))


def invalid(messages: Any) -> InvalidRequest:
    """From marshmallow's messages, flattened to one list for each dotted field name."""
    errors = dict(_flatten(messages, ()))
    return InvalidRequest(" ".join(f"{name}: {' '.join(causes)}" for name, causes in errors.items())[:1000], errors)


def _flatten(messages: Any, path: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    if isinstance(messages, Mapping):
        for name, inner in messages.items():
            yield from _flatten(inner, path if name == "_schema" else (*path, str(name)))
    else:
        yield ".".join(path) or "body", [str(message) for message in messages]


class Routes:
    """flask-smorest's blueprint, with types, and with our reading of bodies."""

    def __init__(self, name: str, description: str) -> None:
        self.blueprint = flask_smorest.Blueprint(name, __name__, description=description)
        self.blueprint.ARGUMENTS_PARSER = _Parser()

    def route(
        self,
        method: str,
        path: str,
        *,
        replies: Any,
        status: int = 200,
        content_type: str | None = None,
        body: Any = None,
        query: Any = None,
        roles: tuple[Role, ...] | None = None,
        headers: tuple[str, ...] = (),
    ) -> Callable[[View], View]:
        """The view gets the loaded `query`, then the loaded `body`, then the path's parts by name.

        `replies` is a marshmallow schema or a JSON Schema. With `roles`, the route needs a token of one of them, or of
        any role if there are none. `headers` names parameters among the OpenAPI components.
        """

        def register(view: View) -> View:
            blueprint = self.blueprint
            wrapped = blueprint.alt_response(status, schema=replies, content_type=content_type, success=True)(view)
            if body is not None:
                required = any(field.required for field in body().fields.values())
                wrapped = blueprint.arguments(body, required=required)(wrapped)
            if query is not None:
                wrapped = blueprint.arguments(query, location="query")(wrapped)
            security: list[dict[str, list[str]]] = [{"token": []}] if roles is not None else [{"token": []}, {}]
            # This list takes the place of the one that `arguments` makes, so it must name the query again.
            parameters = [*([{"in": "query", "schema": query}] if query else []), *headers]
            wrapped = blueprint.doc(operationId=view.__name__, security=security, parameters=parameters)(wrapped)
            blueprint.route(path, methods=[method])(_guarded(wrapped, roles))
            return view

        return register


def _guarded(view: Callable[Params, Response], roles: tuple[Role, ...] | None) -> Callable[Params, Response]:
    @wraps(view)
    def guard(*args: Params.args, **kwargs: Params.kwargs) -> Response:
        who = caller()  # A token that has stopped working is refused, even where none is needed.
        if roles is not None:
            who.require(*roles)
        return view(*args, **kwargs)

    return guard


def service() -> Service:
    return cast(Service, current_app.extensions["eonlog"])


def authenticate(core: Service, authorization: str | None, invite: str | None) -> Caller:
    if not authorization:
        return Caller(None, invite)
    scheme, _, token = authorization.partition(" ")
    account = core.accounts.authenticate(token.strip()) if scheme.lower() == "bearer" else None
    if account is None:
        raise Unauthenticated("That token is unknown, replaced or revoked. Send `Authorization: Bearer TOKEN`.")
    return Caller(account, invite)


def authenticator() -> Callable[[], Caller]:
    """Checks this request's token again, for as long as its stream lasts."""
    core, environ = service(), request.environ
    authorization, invite = environ.get("HTTP_AUTHORIZATION"), environ.get("HTTP_EONLOG_INVITE")
    return lambda: authenticate(core, authorization, invite)


def caller() -> Caller:
    return authenticator()()


def event_stream(frames: Iterator[bytes]) -> Response:
    """The first frame is made before the reply begins, so that a refusal is an ordinary error."""
    first = next(frames, b"")

    def until_refused() -> Iterator[bytes]:
        try:
            yield first
            yield from frames
        except (Refusal, *UNAVAILABLE):
            return  # With no `end` frame: the client asks again, and is told why.

    headers = {"X-Accel-Buffering": "no"}
    return Response(until_refused(), headers=headers, content_type="text/event-stream", direct_passthrough=True)
