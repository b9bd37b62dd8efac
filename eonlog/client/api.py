"""The client, with the commands that it gives at a match."""

import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias, cast

from eonlog.client.bots import Bot
from eonlog.client.calls import segment as _segment
from eonlog.client.errors import (
    BadReceipt,
    BadSetting,
    Forbidden,
    IllegalAction,
    StalePrompt,
    log,
)
from eonlog.client.running import Player, Runner, play_match
from eonlog.client.session import MatchOrId, Session, header_value, id_of, path_of
from eonlog.client.shapes import (
    Answer,
    Clock,
    Match,
    MatchSummary,
    ProposalKind,
    Seat,
    Taken,
)
from eonlog.client.signing import as_stored
from eonlog.client.strict import due_link

ClockChoice: TypeAlias = Clock | Literal["default"] | None

_MOST_SIGNINGS = 4
_COMMENTS_IN_A_LULL = 3
"""A stream says nothing of a log that a restore has shortened, so after a lull `play` asks for the match again."""
_MINIMAL = {"Prefer": "return=minimal"}


class Client(Session):
    """One player, or with no token a spectator. Threads may share it.

    A request that meets a 503, a 429 or a dropped connection is sent again for `retry_for` seconds, and `on_retry` is
    told each time. Receipts are checked against `keys`, or else the service's own, and appended to `receipt_file`.
    With a `signing_key`, it joins with the public half and signs its moves.
    """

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
        return self._match("POST", f"{path_of(match)}/forks", json=body)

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
        if invite := header_value("invite", invite):
            self._invites[_segment(id_of(match))] = invite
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

    def rematch(self, match: MatchOrId, *, anew: bool = False) -> Match:
        """A finished match's rematch; with `anew`, another if it was declined. This seats nobody: `join` next."""
        return self._match("POST", f"{path_of(match)}/rematch", json={"anew": True} if anew else {})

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
        reply: Match = self._json("POST", f"{path_of(match)}/{name}", *fields, json=body or {}, headers=headers)
        if always_stores or "receipt" in reply:
            self.receipts.keep(id_of(match), reply.get("receipt"))
        return reply


def _seating(seats: Sequence[str], clock: ClockChoice) -> dict[str, Any]:
    return {"seats": list(seats)} if clock == "default" else {"seats": list(seats), "clock": clock}
