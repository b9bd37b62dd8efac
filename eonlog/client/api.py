"""The API's routes, as methods."""

import math
import secrets
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, cast
from urllib.parse import quote, urljoin

from eonlog.client.bots import Bot
from eonlog.client.calls import segment as _segment
from eonlog.client.club import ClubCalls
from eonlog.client.errors import (
    BadReceipt,
    BadSetting,
    CursorExpired,
    EonlogError,
    Forbidden,
    IllegalAction,
    NotFound,
    StalePrompt,
    log,
)
from eonlog.client.moderation import ModerationCalls
from eonlog.client.receipts import Receipts
from eonlog.client.running import Player, Runner, play_match
from eonlog.client.shapes import (
    Account,
    Answer,
    Clock,
    Event,
    FeedItem,
    FeedPage,
    Frame,
    Match,
    MatchSummary,
    ProposalKind,
    Seat,
    Taken,
)
from eonlog.client.signing import Signer, SigningKey, as_stored
from eonlog.client.strict import Revealed, due_link
from eonlog.client.tournaments import TournamentCalls

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "http://127.0.0.1:8000"

MatchOrId: TypeAlias = MatchSummary | str
Eyes: TypeAlias = int | str | None
"""A seat's number, `public` or `all`. None is the caller's own."""
ClockChoice: TypeAlias = Clock | Literal["default"] | None
Beginning: TypeAlias = bool | Literal["start", "now"]
"""Where a reader of the feed begins: at the first event ever (True, or `start`), or at the next one."""
Logs: TypeAlias = Literal["matches", "all"] | None
"""`all` adds the tournaments' events and the operators' log to the feed. None is the cursor's, or `matches`."""

_RECONNECT_SECONDS = 300.0
_MOST_SIGNINGS = 4
_COMMENTS_IN_A_LULL = 3
"""A stream says nothing of a log that a restore has shortened, so after a lull `play` asks for the match again."""
_MINIMAL = {"Prefer": "return=minimal"}


class Client(ClubCalls, TournamentCalls, ModerationCalls):
    """One player, or with no token a spectator. Threads may share it.

    A request that meets a 503, a 429 or a dropped connection is sent again for `retry_for` seconds, and `on_retry` is
    told each time. Receipts are checked against `keys`, or else the service's own, and appended to `receipt_file`.
    With a `signing_key`, it joins with the public half and signs its moves.
    """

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
        self.token = _header_value("token", token)
        signing_key = (carried or None) if signing_key is None else signing_key
        self.signer = None if signing_key is None else Signer(signing_key)
        self._invite = _header_value("invite", invite)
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
        return self._match("GET", _path(match), params={"at": at, "as": as_})

    def wait(self, match: Match, seconds: float = 25) -> Match:
        """The match as soon as it has a newer event than this one, or as it is when the time is up."""
        params = {"after": match["seq"], "wait": seconds}
        return self._match("GET", _path(match), params=params, timeout=seconds + self._connection.timeout)

    def events(self, match: MatchOrId, *, after: int = 0, as_: Eyes = None) -> Iterator[Event]:
        for event in self.items(f"{_path(match)}/events", **{"after": after, "as": as_}):
            self.receipts.compare(_id(match), event)
            yield event

    def stream(
        self, match: MatchOrId, *, after: int = 0, as_: Eyes = None, retry_for: float = _RECONNECT_SECONDS
    ) -> Iterator[Frame]:
        """Each event once, in order, until the match ends. It resumes across an outage of up to `retry_for` seconds."""
        return self._frames(match, {"after": after, "as": as_}, retry_for, math.inf)

    def _frames(
        self, match: MatchOrId, position: dict[str, Any], retry_for: float, most_comments: float
    ) -> Generator[Frame, None, None]:
        path = f"{_path(match)}/stream"
        frames = self._connection.frames(path, position, self._headers(path), retry_for, most_comments=most_comments)
        for name, frame, _ in frames:
            if name == "end":
                return
            if name == "event":
                self.receipts.compare(_id(match), frame["event"])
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
        found = self._json("GET", f"{_path(match)}/advice", "action", "args", params={"at": at, "as": as_})
        return None if found["action"] is None else cast(Answer, found)

    def export(self, match: MatchOrId) -> bytes:
        """The whole log, as `eonlog verify` reads it."""
        return self._download(f"{_path(match)}/export")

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
        return self.request("GET", f"/v1/logs/{_segment(_id(match))}/stored").content

    def close_damaged(self, match: MatchOrId, reason: str = "") -> dict[str, Any]:
        """A match or a tournament leaves play and the lists, for good. The log `operators` goes on."""
        path = f"/v1/logs/{_segment(_id(match))}/close"
        return cast(dict[str, Any], self._json("POST", path, "cause", json={"reason": reason}))

    # Playing

    def create_match(
        self,
        game: str,
        seats: Sequence[str],
        *,
        options: Mapping[str, Any] | None = None,
        pack: str = "standard",
        clock: ClockChoice = "default",
        visibility: Literal["public", "private"] = "public",
        rated: bool = True,
        takebacks: bool = False,
        title: str | None = None,
    ) -> Match:
        """Each seat is `open`, `bot:LEVEL` or `player:ID`. This seats nobody: `join` next."""
        body: dict[str, Any] = {"game": game, "options": dict(options or {}), "pack": pack, "visibility": visibility}
        body |= {"rated": rated, "takebacks": takebacks, "title": title}
        return self._match("POST", "/v1/matches", json=body | _seating(seats, clock))

    def fork(
        self,
        match: MatchOrId,
        at: int,
        seats: Sequence[str],
        *,
        clock: ClockChoice = "default",
        takebacks: bool = False,
        title: str | None = None,
    ) -> Match:
        """A new match that goes on from an event of a finished one."""
        body = {"at": at, "takebacks": takebacks, "title": title} | _seating(seats, clock)
        return self._match("POST", f"{_path(match)}/forks", json=body)

    def join(
        self,
        match: MatchOrId,
        *,
        seat: int | None = None,
        invite: str | None = None,
        entropy: str | None = None,
        signed_only: bool = False,
    ) -> Match:
        """Take a seat, and add fresh entropy to the deal. Joining twice is joining once.

        With `signed_only`, the seat takes no unsigned command, and so cannot be played if the signing key is lost.
        A strict tournament's table is always joined so, and fixes the seat and the entropy.
        """
        if invite := _header_value("invite", invite):
            self._invites[_segment(_id(match))] = invite
        fields: dict[str, Any] = {"entropy": secrets.token_hex(16) if entropy is None else entropy}
        seen = self._seen(match) if self.signer else None
        if seen and "strict" in seen and self._seat_in(seen) is None:
            return self._join_strict(seen)
        if seen and seen["referee"] >= 2:
            fields |= {"public_key": self.public_key, "signed_only": signed_only}
        elif signed_only:
            raise BadSetting("`signed_only` needs a `signing_key`, and a match that is new enough for signed moves.")
        joined = self._seat_command(seen or match, "join", fields, body=fields | {"seat": seat}, always_stores=True)
        if "public_key" in fields and not self.signs_in(joined):
            log.warning("Your seat in %s does not show your key, so your moves there are not signed.", joined["id"])
        return joined

    def _join_strict(self, match: Match) -> Match:
        """The signature names the first event, which fixes the seed and the seats. It is never given for another."""
        signer, player, created = self._strict_signer(), self._player_id(), self.match(match, at=1)
        link = due_link(signer, player, created, self.tournament(created["tournament"]), self.revealed)
        fields = {"entropy": link, "public_key": signer.public_key, "signed_only": True}
        signed = signer.sign(created, player, "join", fields)
        return self._command(match, "join", fields | {"signed": signed}, always_stores=True)

    def signs_in(self, match: MatchSummary) -> bool:
        """Whether this player's seat shows this client's key."""
        seat = self._seat_in(match) if self.signer else None
        return seat is not None and seat.get("public_key") == self.public_key

    def act(self, match: Match, answer: Answer | str | None = None) -> Match:
        """Answer the prompt that `match` shows. A string is an action with no fields, and None is the default."""
        return self._answer(match, answer, None)

    def submit(self, match: Match, answer: Answer | str | None = None) -> Taken:
        """As `act`, with a short reply. It is for a caller who follows a stream, which brings the match."""
        return cast(Taken, self._answer(match, answer, _MINIMAL))

    def _answer(self, match: Match, answer: Answer | str | None, headers: Mapping[str, str] | None) -> Match:
        prompt = match["prompt"]
        if prompt is None:
            raise StalePrompt("This match shows no prompt for you. Wait for one.")
        chosen = Answer(action=answer) if isinstance(answer, str) else answer or prompt["default"]
        if chosen is None:
            raise IllegalAction("An optional prompt has no default. Choose one of its actions, or leave it.")
        fields: dict[str, Any] = {**chosen, "prompt": prompt["id"]}
        if self.signer:
            fields["args"] = as_stored(prompt, chosen)
        return self._seat_command(match, "act", fields, route="actions", always_stores=True, headers=headers)

    def leave(self, match: MatchOrId) -> None:
        """Give up a seat before the match starts. With no seat, as after a lost reply, it does nothing."""
        try:
            self._seat_command(match, "leave")
        except Forbidden:
            return

    def resign(self, match: MatchOrId) -> Match:
        return self._seat_command(match, "resign")

    def take_seat_back(self, match: MatchOrId) -> Match:
        """From the bot that stands in after three timeouts."""
        return self._seat_command(match, "return")

    def challenges(self) -> Iterator[MatchSummary]:
        """The open matches in which a reserved seat waits for this player. `join` or `decline` each."""
        return self.items("/v1/matches", status="open", reserved_for=self._player_id())

    def decline(self, match: MatchOrId) -> Match:
        return self._command(match, "decline")

    def fill(self, match: MatchOrId, bot: str) -> Match:
        """Give the free seats of a match that this player created to bots of this level."""
        return self._command(match, "fill", {"bot": bot})

    def rematch(self, match: MatchOrId) -> Match:
        """The one rematch of a finished match. This seats nobody: `join` next."""
        return self._match("POST", f"{_path(match)}/rematch", json={})

    def propose(self, match: MatchOrId, kind: ProposalKind) -> Match:
        """It takes effect when the other people at the table have accepted, and at once if there are none."""
        now = self.match(match)
        body = {"kind": kind, "after": now["seq"]}
        return self._seat_command(now, "propose", {"kind": kind}, route="proposals", body=body)

    def reply(self, match: Match, accept: bool) -> Match:
        """Accept or refuse the proposal that `match` shows. Refusing one's own withdraws it."""
        if (proposal := match["proposal"]) is None:
            raise StalePrompt("This match shows no proposal.")
        fields, route = {"proposal": proposal["id"], "accept": accept}, f"proposals/{_segment(proposal['id'])}"
        return self._seat_command(match, "reply", fields, route=route, body={"accept": accept})

    def resume(self, match: MatchOrId) -> Match:
        """End a pause that the players agreed on."""
        return self._seat_command(match, "resume")

    def play(self, match: MatchOrId, bot: Bot) -> Match:
        """Join one match, let the bot answer until it ends, and give it as it ended."""
        player, now = Player(self, bot), self.join(match)
        while now["status"] != "finished":
            frames = self._frames(now, {"after": now["seq"]}, self._connection.retry_for, _COMMENTS_IN_A_LULL)
            now = play_match(self, now, player, frames) or self.match(now)
        return now

    def run(self, bot: Bot, *, until_done: bool = False, stop: threading.Event | None = None) -> None:
        """Let the bot answer in all of this player's matches, those joined later too, through any outage.

        It returns when `stop` is set or, with `until_done`, when the player is in no unfinished match.
        """
        Runner(self, bot, stop or threading.Event()).run(until_done)

    def _seat_command(
        self,
        match: MatchOrId,
        command: str,
        fields: Mapping[str, Any] | None = None,
        *,
        route: str | None = None,
        body: Mapping[str, Any] | None = None,
        always_stores: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> Match:
        """Signed, if the seat shows this client's key or is to. `route` and `body` say where the request differs."""
        fields = fields or {}
        send = partial(self._command, match, route or command, always_stores=always_stores, headers=headers)
        body = fields if body is None else body
        if not self.signer:
            return send(body)
        seen = self._seen(match)
        if self._seat_in(seen) is None and command != "join":  # The caller's copy may be from before the join.
            seen = self.match(match)
        if not ("public_key" in fields or self.signs_in(seen)):
            return send(body)
        player = self._player_id()
        for _ in range(_MOST_SIGNINGS - 1):
            try:
                return send({**body, "signed": self.signer.sign(seen, player, command, fields)})
            except StalePrompt as stale:
                if "signed" not in stale.errors:
                    raise
            seen = self._seen_anew(seen)
        return send({**body, "signed": self.signer.sign(seen, player, command, fields)})

    def _seen(self, match: MatchOrId) -> Match:
        return cast(Match, match) if isinstance(match, dict) and "hash" in match else self.match(match)

    def _seen_anew(self, before: Match) -> Match:
        """To sign again is to endorse this history, and to give its seed the entropy that has been sent."""
        match = self.match(before)
        newest = max(self.receipts.of(match["id"]), key=lambda receipt: receipt["seq"], default=None)
        is_kept = not newest or self.match(match, at=min(newest["seq"], match["seq"]))["hash"] == newest["hash"]
        if not is_kept or match["commitment"] != before["commitment"]:
            raise BadReceipt(
                f"The history of {match['id']} contradicts what the service said before. Nothing more is signed."
            )
        return match

    def _seat_in(self, match: MatchSummary) -> Seat | None:
        """Not by `you`, since the caller's copy may have been fetched by another player."""
        player = self._player_id()
        return next((seat for seat in match["seats"] if seat["player"] and seat["player"]["id"] == player), None)

    def _player_id(self) -> str:
        if (token := self.token) not in self._player_ids:
            self._player_ids[token] = self.me()["id"]
        return self._player_ids[token]

    def _command(
        self,
        match: MatchOrId,
        name: str,
        body: Mapping[str, Any] | None = None,
        *,
        always_stores: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> Match:
        fields = ("seq",) if headers == _MINIMAL else ("id", "seq", "seats")
        reply: Match = self._json("POST", f"{_path(match)}/{name}", *fields, json=body or {}, headers=headers)
        if always_stores or "receipt" in reply:
            self.receipts.keep(_id(match), reply.get("receipt"))
        return reply

    def _match(self, method: str, path: str, **arguments: Any) -> Match:
        return cast(Match, self._json(method, path, "id", "seq", "seats", **arguments))

    def _json(self, method: str, path: str, *fields: str, **arguments: Any) -> Any:
        return self._connection.decode(self.request(method, path, **arguments).content, *fields)

    def _headers(self, path: str) -> dict[str, str]:
        invite = self._invites.get(path.removeprefix("/v1/matches/").partition("/")[0], self._invite)
        headers = {"Authorization": self.token and f"Bearer {self.token}", "Eonlog-Invite": invite}
        return {name: value for name, value in headers.items() if value}


def _header_value(name: str, value: str | None) -> str | None:
    value = (value or "").strip()
    if not (value.isascii() and value.isprintable()):
        raise BadSetting(f"That {name} holds characters that no {name} has. Copy it again.")
    return value or None


def _id(match: MatchOrId) -> str:
    return match if isinstance(match, str) else match["id"]


def _path(match: MatchOrId) -> str:
    return f"/v1/matches/{_segment(_id(match))}"


def _feed_place(cursor: str | None, start: Beginning, logs: Logs) -> dict[str, str | None]:
    return {"cursor": cursor, "from": start if isinstance(start, str) else "start" if start else "now", "logs": logs}


def _seating(seats: Sequence[str], clock: ClockChoice) -> dict[str, Any]:
    return {"seats": list(seats)} if clock == "default" else {"seats": list(seats), "clock": clock}
