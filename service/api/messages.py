"""A request and a reply, in the one form that routes know, whichever server carries them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import orjson

from eonlog.pacing import paced
from eonlog.service.live.waiting import Stream
from eonlog.service.matches.access import Caller, Unauthenticated
from eonlog.service.matches.parts import NO_SECRETS, Part, parted, parts_of
from eonlog.service.wiring import Service


@dataclass(slots=True)
class Request:
    service: Service
    method: str
    headers: Mapping[str, str]
    """By their names in lower case."""
    arguments: Mapping[str, str]
    """The query as it was sent, with the first value of each name."""
    peer: str
    began_at: float = field(default_factory=perf_counter)
    token: str = field(init=False, repr=False)

    # The gate fills these in.
    id: str = ""
    address: str = ""
    """The caller's address, behind any trusted proxy."""
    counted_against: str | None = None
    """The id of the account whose rate the request counts against. This is no authentication."""
    refused_by: str | None = None
    """The name of the limit that refused the request."""

    # The route fills these in, before it calls its view.
    caller: Caller = field(default_factory=Caller)
    query: dict[str, Any] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        self.token = token.strip() if scheme.lower() == "bearer" else ""

    def authenticate(self) -> Caller:
        """Checks the token, and may be called again for as long as a stream lasts."""
        account = self.service.accounts.authenticate(self.token) if self.token else None
        if account is None and self.headers.get("authorization"):
            if reason := self.service.accounts.why_erased(self.token):
                raise Unauthenticated(f"An operator has erased this account. The reason given: {reason}")
            advice = "" if self.token else " Send `Authorization: Bearer TOKEN`."
            raise Unauthenticated(f"That token is unknown, replaced or revoked.{advice}")
        if account:
            self.service.accounts.uses.note(self.token, self.headers.get("user-agent", ""))
        return Caller(account, self.headers.get("eonlog-invite"))


@dataclass(slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes = b""
    rest: Stream | None = None
    """What follows the body. Whoever sends the reply must close it."""


def reply(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None, content_type: str = "application/json"
) -> Reply:
    """A reply of JSON, or of ready bytes.

    Dumping through marshmallow would cost eighty times as much, so it is the tests that hold replies to their schemas.
    """
    body = value if isinstance(value, bytes) else orjson.dumps(value)
    return Reply(status, {"Content-Type": content_type, **(headers or {})}, body)


def without_secrets(answer: Reply) -> Reply:
    """Mark a reply as holding no hand, invite or token, so that it may be compressed whole."""
    answer.body = parted((NO_SECRETS, answer.body))
    return answer


def parted_page(items: Iterable[bytes], cursor: str | None) -> Reply:
    """A page of items that are JSON already. They keep their parts, for compression."""
    parts: list[Part] = [(None, b'{"items":[')]
    for number, item in enumerate(items):
        (context, first), *rest = parts_of(item)
        parts += (context, b"," + first if number else first), *rest
    return reply(parted(*parts, (None, b'],"next":%b}' % orjson.dumps(cursor))))


def no_content() -> Reply:
    return Reply(204, {})


def page(items: list[Any], cursor: str | None = None) -> Reply:
    # Item by item, since one call for a large page would keep Python's lock from the event loop for milliseconds.
    return reply({"items": [orjson.Fragment(orjson.dumps(each)) for each in paced(items)], "next": cursor})


def page_of(items: list[Any], limit: int, cursor: int, describe: Callable[[Any], Any] = lambda item: item) -> Reply:
    """A page of a list that is held whole. The cursor is an offset."""
    end = cursor + limit
    return page([*map(describe, paced(items[cursor:end]))], str(end) if end < len(items) else None)


def event_stream(stream: Stream) -> Reply:
    return Reply(200, {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}, rest=stream)
