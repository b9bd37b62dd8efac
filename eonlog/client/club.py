"""The routes of seeks, talk, notices and the agenda, as methods."""

from collections.abc import Iterator
from typing import Any, Literal, NotRequired, TypedDict, cast

from eonlog.client.calls import Calls, segment
from eonlog.client.shapes import Clock, MatchSummary, Player

_WAIT_SECONDS = 20
"""Within a client's default timeout."""


class Message(TypedDict):
    seq: int
    player: Player
    seat: int
    at: str
    text: str


class Notice(TypedDict):
    type: str
    game: str
    at: str
    match: NotRequired[str]
    tournament: NotRequired[str]


class NoticePage(TypedDict):
    items: list[Notice]
    cursor: str


class AgendaItem(TypedDict):
    id: str
    type: str
    match: str
    game: str
    players: list[Player]
    until: str | None
    kind: NotRequired[str]
    tournament: NotRequired[str]
    title: NotRequired[str | None]
    round: NotRequired[int]


class ClubCalls(Calls):
    def seek(
        self, game: str, seats: int = 2, *, clock: Clock | Literal["default"] | None = "default", live: bool = False
    ) -> str:
        """Wait for opponents, and give the id of the match. This seats nobody: `join` within two minutes.

        A `live` seek is not paired once this call has ended, and must `join` within 10 seconds.
        """
        body = {"game": game, "seats": seats} | ({} if clock == "default" else {"clock": clock})
        body |= {"live": True} if live else {}
        found = self._json("PUT", "/v1/me/seek", "match", json=body)
        while found["match"] is None:
            found = self._poll("/v1/me/seek", "match", _WAIT_SECONDS)
        return cast(str, found["match"])

    def stop_seeking(self) -> str | None:
        """The id of the match, if the player was paired first."""
        return cast(str | None, self._json("DELETE", "/v1/me/seek", "match")["match"])

    def say(self, match: MatchSummary | str, text: str) -> Message:
        return cast(Message, self._json("POST", _messages(match), "seq", json={"text": text}))

    def messages(self, match: MatchSummary | str, *, after: int = 0, follow: bool = False) -> Iterator[Message]:
        """The match's talk so far and, with `follow`, all that is said later."""
        while True:
            page = self._poll(_messages(match), "items", _WAIT_SECONDS * follow, after=after)
            yield from page["items"]
            after = page["after"]
            if not (page["items"] or follow):
                return

    def mute(self, player: str, muted: bool = True) -> list[str]:
        """Gives all who are muted."""
        method, body = ("PUT", dict[str, Any]()) if muted else ("DELETE", None)
        return cast(list[str], self._json(method, f"/v1/me/mutes/{segment(player)}", "muted", json=body)["muted"])

    def notices(self, cursor: str | None = None, *, wait: float = 0) -> NoticePage:
        """Those after the cursor, or all that are kept."""
        return cast(NoticePage, self._poll("/v1/me/notices", "cursor", wait, cursor=cursor))

    def follow_notices(self, cursor: str | None = None) -> Iterator[Notice]:
        while True:
            page = self.notices(cursor, wait=_WAIT_SECONDS)
            yield from page["items"]
            cursor = page["cursor"]

    def agenda(self) -> list[AgendaItem]:
        """All that waits for this player, the most pressing first."""
        return cast(list[AgendaItem], self._json("GET", "/v1/me/agenda", "items")["items"])

    def mark_as_read(self, item: AgendaItem | str) -> list[AgendaItem]:
        """Take a `message` or a `refused` off the agenda. Gives the agenda as it is then."""
        path = f"/v1/me/agenda/{segment(item if isinstance(item, str) else item['id'])}"
        return cast(list[AgendaItem], self._json("DELETE", path, "items")["items"])

    def _poll(self, path: str, field: str, wait: float, **params: Any) -> Any:
        return self._json("GET", path, field, params=params | {"wait": wait}, timeout=wait + _WAIT_SECONDS)


def _messages(match: MatchSummary | str) -> str:
    return f"/v1/matches/{segment(match if isinstance(match, str) else match['id'])}/messages"
