"""A client's connection and account, and all that it reads."""

import math
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, cast
from urllib.parse import quote, urljoin

from eonlog.client.calls import segment as _segment
from eonlog.client.club import ClubCalls
from eonlog.client.errors import (
    BadReceipt,
    BadSetting,
    CursorExpired,
    EonlogError,
    NotFound,
)
from eonlog.client.moderation import ModerationCalls
from eonlog.client.receipts import Receipts
from eonlog.client.shapes import (
    Account,
    Answer,
    Event,
    FeedItem,
    FeedPage,
    Frame,
    Match,
    MatchSummary,
)
from eonlog.client.signing import Signer, SigningKey
from eonlog.client.strict import Revealed
from eonlog.client.tournaments import TournamentCalls

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "http://127.0.0.1:8000"

MatchOrId: TypeAlias = MatchSummary | str
Eyes: TypeAlias = int | str | None
"""A seat's number, `public` or `all`. None is the caller's own."""
Beginning: TypeAlias = bool | Literal["start", "now"]
"""Where a reader of the feed begins: at the first event ever (True, or `start`), or at the next one."""
Logs: TypeAlias = Literal["matches", "all"] | None
"""`all` adds the tournaments' events and the operators' log to the feed. None is the cursor's, or `matches`."""

_RECONNECT_SECONDS = 300.0


class Session(ClubCalls, TournamentCalls, ModerationCalls):
    def __init__(
        self,
        url: str = DEFAULT_URL,
        token: str | None = None,
        *,
        invite: str | None = None,
        receipt_file: str | Path | None = None,
        keys: Iterable[str] | None = None,
        retry_for: float = 120,
        timeout: float = 30,
        on_retry: Callable[[EonlogError], None] | None = None,
        transport: "httpx.BaseTransport | None" = None,
        signing_key: SigningKey | None = None,
    ) -> None:
        from eonlog.client.connection import Connection  # Here, so that commands which read a file load no httpx.

        # A key that is copied from the account page has the signing key after a dot. That part is never sent.
        token, _, carried = (token or "").partition(".")
        self.token = header_value("token", token)
        signing_key = (carried or None) if signing_key is None else signing_key
        self.signer = None if signing_key is None else Signer(signing_key)
        self._invite = header_value("invite", invite)
        self._invites: dict[str, str] = {}
        self._player_ids: dict[str | None, str] = {}
        self.receipts = Receipts(self.public_keys, keys, Path(receipt_file) if receipt_file else None)
        self.revealed = Revealed()
        self._connection = Connection(url, retry_for=retry_for, timeout=timeout, on_retry=on_retry, transport=transport)
        self.url = self._connection.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def public_key(self) -> str | None:
        """The public half of `signing_key`, in base64."""
        return self.signer.public_key if self.signer else None

    # Any route

    def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> "httpx.Response":
        """Parameters that are None are left out."""
        return self._connection.request(method, path, params, json, {**self._headers(path), **(headers or {})}, timeout)

    def get(self, path: str, **params: Any) -> Any:
        return self._json("GET", path, params=params)

    def items(self, path: str, **params: Any) -> Iterator[Any]:
        """Every item of a list, page after page."""
        while True:
            page = self._json("GET", path, "items", "next", params=params)
            yield from page["items"]
            if page["next"] is None:
                return
            params["cursor"] = page["next"]

    # The service and the player

    def public_keys(self) -> list[str]:
        """Every key that has signed events, in base64."""
        page = self._json("GET", "/v1/keys", "items", params={"limit": 1000})
        try:
            return [key["public_key"] for key in page["items"]]
        except (KeyError, TypeError):
            raise self._connection.stranger() from None

    def games(self) -> list[dict[str, Any]]:
        return list(self.items("/v1/games"))

    def game(self, game: str) -> dict[str, Any]:
        return cast(dict[str, Any], self._json("GET", f"/v1/games/{_segment(game)}", "id", "seats"))

    def sign_up(self, name: str, *, invitation: str | None = None) -> Account:
        """Become a new player. Keep `token`: the service shows it only this once."""
        body = {"name": name} | ({"invitation": invitation} if invitation else {})
        account: Account = self._json("POST", "/v1/players", "id", "token", json=body)
        self.token = account["token"]
        return account

    def sign_in(
        self,
        id_token: str | None = None,
        *,
        external_id: str | None = None,
        name: str | None = None,
        invitation: str | None = None,
        link_to: str | None = None,
    ) -> Account:
        """With the provider's `id_token`, become its player, who is made on first use.

        A trusted backend gives its own `external_id` instead. It keeps its token, and finds the player's in the reply.
        """
        terms = {"id_token": id_token, "external_id": external_id, "name": name, "invitation": invitation}
        body = {key: value for key, value in (terms | {"link_to": link_to}).items() if value is not None}
        # A token that has been ended would be refused, and that is just when a player signs in again.
        headers = {"Authorization": ""} if id_token else {}
        account: Account = self._json("POST", "/v1/sign-in", "id", "token", json=body, headers=headers)
        if id_token:
            self.token = account["token"]
        return account

    def me(self) -> Account:
        return cast(Account, self._json("GET", "/v1/me", "id", "name"))

    def set_webhook(
        self, url: str, events: Sequence[str] | None = None, *, format: str | None = None
    ) -> dict[str, Any]:
        """The reply holds a new `secret`, which is shown only this once. `format`: `discord`, `slack` or `ntfy`."""
        body: dict[str, Any] = {"url": url} if events is None else {"url": url, "events": list(events)}
        if format:
            body |= {"format": format, "site": urljoin(self.url, "/").removesuffix("/")}
        return cast(dict[str, Any], self._json("PUT", "/v1/me/webhook", "secret", json=body))

    # Reading matches

    def matches(
        self,
        *,
        game: str | None = None,
        status: str | None = None,
        player: str | None = None,
        ended_since: datetime | None = None,
        ended_until: datetime | None = None,
    ) -> Iterator[MatchSummary]:
        """Newest first; with a span, the last to end first. A time without a zone is in UTC."""
        span = {"ended_since": ended_since, "ended_until": ended_until}
        times = {name: time.isoformat() for name, time in span.items() if time}
        return self.items("/v1/matches", game=game, status=status, player=player, **times)

    def match(self, match: MatchOrId, *, at: int | None = None, as_: Eyes = None) -> Match:
        return self._match("GET", path_of(match), params={"at": at, "as": as_})

    def wait(self, match: Match, seconds: float = 25) -> Match:
        """The match as soon as it has a newer event than this one, or as it is when the time is up."""
        params = {"after": match["seq"], "wait": seconds}
        return self._match("GET", path_of(match), params=params, timeout=seconds + self._connection.timeout)

    def events(self, match: MatchOrId, *, after: int = 0, as_: Eyes = None) -> Iterator[Event]:
        for event in self.items(f"{path_of(match)}/events", **{"after": after, "as": as_}):
            self.receipts.compare(id_of(match), event)
            yield event

    def stream(
        self, match: MatchOrId, *, after: int = 0, as_: Eyes = None, retry_for: float = _RECONNECT_SECONDS
    ) -> Iterator[Frame]:
        """Each event once, in order, until the match ends. It resumes across an outage of up to `retry_for` seconds."""
        last: Event | None = None

        def require_last() -> None:
            """A service that was restored during the outage would skip the events that replace the lost ones."""
            if last is None:
                return
            page = self._json("GET", f"{path_of(match)}/events", "items", params={"after": last["seq"] - 1, "limit": 1})
            if [event["hash"] for event in page["items"]] != [last["hash"]]:
                raise BadReceipt(
                    f"The service no longer has event {last['seq']} as it sent it. Was it restored from a backup?"
                )

        for frame in self._frames(match, {"after": after, "as": as_}, retry_for, on_open=require_last):
            last = frame["event"]
            yield frame

    def _frames(
        self,
        match: MatchOrId,
        position: dict[str, Any],
        retry_for: float,
        most_comments: float = math.inf,
        on_open: Callable[[], None] | None = None,
    ) -> Generator[Frame, None, None]:
        path = f"{path_of(match)}/stream"
        frames = self._connection.frames(path, position, self._headers(path), retry_for, None, most_comments, on_open)
        for name, frame, _ in frames:
            if name == "end":
                return
            if name == "event":
                self.receipts.compare(id_of(match), frame["event"])
                position["after"] = frame["event"]["seq"]
                yield frame

    def prompts(self) -> Iterator[Match]:
        """The matches that wait for this player now."""
        return self.items("/v1/me/prompts")

    def follow_prompts(
        self, *, retry_for: float = _RECONNECT_SECONDS, stop: threading.Event | None = None
    ) -> Iterator[Match]:
        """The matches that wait for this player, as they come to. After an outage, all that still wait come again."""
        for name, match, _ in self._connection.frames("/v1/me/stream", {}, self._headers(""), retry_for, stop):
            if name == "prompt":
                yield match

    def advice(self, match: MatchOrId, *, at: int | None = None, as_: int | None = None) -> Answer | None:
        """What `expert` would play, or None if it would leave an optional prompt alone."""
        found = self._json("GET", f"{path_of(match)}/advice", "action", "args", params={"at": at, "as": as_})
        return None if found["action"] is None else cast(Answer, found)

    def export(self, match: MatchOrId) -> bytes:
        """The whole log, as `eonlog verify` reads it."""
        return self._download(f"{path_of(match)}/export")

    def _download(self, path: str) -> bytes:
        response = self.request("GET", path)
        self._connection.decode(response.content.partition(b"\n")[0], "format")
        return response.content

    # The feed of every match's events, for operators and auditors

    def feed(
        self,
        *,
        cursor: str | None = None,
        start: Beginning = False,
        logs: Logs = None,
        limit: int | None = None,
        wait: float = 0,
    ) -> FeedPage:
        """The next page. `start` applies if there is no cursor. With `wait`, it waits that long for an item."""
        params = {**_feed_place(cursor, start, logs), "limit": limit, "wait": wait or None}
        timeout = wait + self._connection.timeout
        page = self._json("GET", "/v1/feed", "items", "cursor", "caught_up", params=params, timeout=timeout)
        return cast(FeedPage, page)

    def follow_events(
        self,
        cursor: str | None = None,
        start: Beginning = False,
        *,
        logs: Logs = None,
        on_cursor: Callable[[str, bool], None] | None = None,
        retry_for: float = _RECONNECT_SECONDS,
        stop: threading.Event | None = None,
    ) -> Iterator[FeedItem]:
        """Each item with its `cursor`, as it comes, across outages of up to `retry_for` seconds.

        Between items, and while there are none, `on_cursor` is given the newest cursor and whether it is caught up.
        """
        place = _feed_place(cursor, start, logs)
        frames = self._connection.frames("/v1/feed/stream", place, self._headers(""), retry_for, stop)
        for name, data, frame_id in frames:
            if name == "expired":
                raise CursorExpired(data["detail"], status=410)
            place["cursor"] = frame_id
            if name == "event":
                yield data | {"cursor": frame_id}
            elif name == "cursor" and on_cursor:
                on_cursor(data["cursor"], data["caught_up"])

    # Plug-ins' read models

    def read_model(self, name: str, key: str) -> Any:
        """One row's value. `NotFound` if there is no such key."""
        path = f"/v1/read-models/{_segment(name)}/{quote(key, safe='', errors='replace')}"
        if key in ("", ".", ".."):  # These would name another route.
            raise NotFound(f"{key!r} is not a key.")
        return self._json("GET", path, "value")["value"]

    def read_model_rows(self, name: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """Each key that begins with `prefix`, in order, with its value."""
        return ((row["key"], row["value"]) for row in self.items(f"/v1/read-models/{_segment(name)}", prefix=prefix))

    # Damaged logs, for the staff

    def damaged_matches(self) -> list[dict[str, Any]]:
        return list(self._json("GET", "/v1/status", "damaged")["damaged"])

    def stored_log(self, match: MatchOrId) -> bytes:
        """Exactly as the service stores it, damaged or not. An archived log comes as its gzip file."""
        return self.request("GET", f"/v1/logs/{_segment(id_of(match))}/stored").content

    def close_damaged(self, match: MatchOrId, reason: str = "") -> dict[str, Any]:
        """A match or a tournament leaves play and the lists, for good. The log `operators` goes on."""
        path = f"/v1/logs/{_segment(id_of(match))}/close"
        return cast(dict[str, Any], self._json("POST", path, "cause", json={"reason": reason}))

    def _match(self, method: str, path: str, **arguments: Any) -> Match:
        return cast(Match, self._json(method, path, "id", "seq", "seats", **arguments))

    def _json(self, method: str, path: str, *fields: str, **arguments: Any) -> Any:
        return self._connection.decode(self.request(method, path, **arguments).content, *fields)

    def _headers(self, path: str) -> dict[str, str]:
        invite = self._invites.get(path.removeprefix("/v1/matches/").partition("/")[0], self._invite)
        headers = {"Authorization": self.token and f"Bearer {self.token}", "Eonlog-Invite": invite}
        return {name: value for name, value in headers.items() if value}


def header_value(name: str, value: str | None) -> str | None:
    value = (value or "").strip()
    if not (value.isascii() and value.isprintable()):
        raise BadSetting(f"That {name} holds characters that no {name} has. Copy it again.")
    return value or None


def id_of(match: MatchOrId) -> str:
    return match if isinstance(match, str) else match["id"]


def path_of(match: MatchOrId) -> str:
    return f"/v1/matches/{_segment(id_of(match))}"


def _feed_place(cursor: str | None, start: Beginning, logs: Logs) -> dict[str, str | None]:
    return {"cursor": cursor, "from": start if isinstance(start, str) else "start" if start else "now", "logs": logs}
