"""How a route is declared, and what is done for it before its view is called."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, TypeVar

from marshmallow import EXCLUDE, RAISE, Schema, ValidationError

from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import parse_body
from eonlog.service.api.messages import Request

View = TypeVar("View", bound=Callable[..., Any])

EVENT_STREAM = "text/event-stream"


class Limit(Enum):
    NONE = "Counted only if it carries a token"
    RATE = "Counted against the caller's rate of requests"
    SLOT = "Also holds one of the caller's slots while it streams, or waits because of `wait`"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    view: Callable[..., Any]
    """The function that answers. It gets the `Request`, and the path's parts by name, and gives a `Reply`.

    The event loop runs the views that are `async`: play, and routes that wait. Any other runs in a thread, and may also
    give a Flask response.
    """
    replies: Any = None
    """The JSON Schema of a successful reply."""
    problems: Mapping[int, Any] = field(default_factory=dict)
    """By status, the JSON Schemas of errors whose codes no other route has."""
    status: int = 200
    content_type: str = "application/json"
    or_as: str | None = None
    """Another content type for the same bytes, which `Accept` may ask for."""
    body: type[Schema] | None = None
    query: type[Schema] | None = None
    roles: tuple[Role, ...] | None = None
    """The roles of which the token must have one. An empty tuple takes any token, and None needs none."""
    limit: Limit = Limit.RATE
    headers: tuple[str, ...] = ()
    """The request headers that it reads, by their names among the OpenAPI components."""
    documented: bool = True
    is_action: bool = False
    """It answers a prompt. Such requests are counted apart, and heavy work gives way to them."""
    while_suspended: bool = False
    """A suspended account may call it, although it is no read."""
    for_backends: bool = False
    """A trusted backend's token may call it. Every other route refuses one."""

    def __post_init__(self) -> None:
        assert self.runs_on_loop or self.limit is not Limit.SLOT, f"{self.path} waits, so its view must be async"

    @cached_property
    def runs_on_loop(self) -> bool:
        return inspect.iscoroutinefunction(self.view)

    def kind(self, request: Request) -> str:
        """The kind under which the metrics count a request."""
        if self.method != "GET":
            return "action" if self.is_action else "write"
        if self.limit is not Limit.SLOT:
            return "read"
        return "stream" if self.content_type == EVENT_STREAM else "poll" if "wait" in request.arguments else "read"

    def prepare(self, request: Request, body: bytes) -> None:
        """Check the caller, and load the query and the body."""
        request.caller = request.authenticate()  # A token that has stopped working is refused, even if none is needed.
        if (account := request.caller.account) and account.role is Role.SIGN_IN and not self.for_backends:
            raise Forbidden("This token can only sign people in, by POST /v1/sign-in.")
        if self.roles is not None:
            request.caller.require(*self.roles)
        if account and self.method != "GET" and not self.while_suspended:
            account.require_good_standing()
        if self.query or request.arguments:
            request.query = _load(self._query_schema, request.arguments)
        if self._body_schema:
            request.body = _load(self._body_schema, parse_body(body))

    @cached_property
    def _query_schema(self) -> Schema:
        """Under /v1/, unknown parameters are refused, so that a misspelt filter is noticed.

        Pages and probes ignore them.
        """
        return (self.query or Schema)(unknown=RAISE if self.path.startswith("/v1/") else EXCLUDE)

    @cached_property
    def _body_schema(self) -> Schema | None:
        return self.body(unknown=RAISE) if self.body else None


@dataclass
class Routes:
    """One module's routes, which share a tag in the OpenAPI file."""

    name: str
    description: str
    declared: list[Route] = field(default_factory=list)

    def route(self, method: str, path: str, **terms: Any) -> Callable[[View], View]:
        """`terms` are the other fields of `Route`."""

        def declare(view: View) -> View:
            self.declared.append(Route(method, path, view, **terms))
            return view

        return declare


def _load(schema: Schema, given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(given)
    except ValidationError as error:
        errors = dict(_flatten(error.messages, ()))
        detail = " ".join(f"{name}: {' '.join(causes)}" for name, causes in errors.items())
        raise InvalidRequest(detail[:1000], errors) from None
    return loaded


def _flatten(messages: Any, path: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """One list of marshmallow's messages for each dotted field name."""
    if isinstance(messages, Mapping):
        for name, inner in messages.items():
            yield from _flatten(inner, path if name == "_schema" else (*path, str(name)))
    else:
        yield ".".join(path) or "body", [str(message) for message in messages]
