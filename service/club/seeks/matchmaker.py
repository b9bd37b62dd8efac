"""What players ask of the board of seeks, and the workers' part: pairing, and making each match once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from secrets import SystemRandom
from typing import Any

import structlog

from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import timestamp
from eonlog.projections.ratings.skill import Standing
from eonlog.projections.ratings.tables import Ratings
from eonlog.referee import commands
from eonlog.referee.drafting import Draft
from eonlog.referee.match import PLAYER_PREFIX, Status
from eonlog.referee.refusals import InvalidRequest, NotFound, Refusal
from eonlog.service.accounts.records import Accounts
from eonlog.service.club.seeks.board import Board, Pairing, Seek
from eonlog.service.club.seeks.grouping import Seeker, tables
from eonlog.service.ids import new_id
from eonlog.service.limits import SEEKS_MADE
from eonlog.service.limits.allowances import Allowances
from eonlog.service.matches.commands import Commands
from eonlog.service.matches.queries import Queries, game_asked_for
from eonlog.service.matches.writer import MatchWriter

log = structlog.get_logger()

JOIN_WITHIN_MS = 120_000
LIVE_JOIN_WITHIN_MS = 10_000
_NO_SHOW = "A player who was paired did not sit down."


@dataclass(frozen=True)
class Matchmaker:
    board: Board
    games: Games
    ratings: Ratings
    queries: Queries
    match_commands: Commands
    writer: MatchWriter
    accounts: Accounts
    allowances: Allowances
    now: Callable[[], int]

    def seek(self, player: str, request: dict[str, Any]) -> dict[str, Any]:
        """Look for opponents.

        Asking again keeps one's place in the queue, and never replaces a pairing that waits to be joined.
        """
        wanted = self._wanted(player, request)
        self.allowances.take("seeks", player, SEEKS_MADE, "You have looked for opponents too often.")
        has_lasted = self.board.get(player) is not None

        def edit(old: Seek | None) -> Seek:
            if old and old.match and self._waits_for(player, old.match):
                return old
            if old and has_lasted and old.terms == wanted.terms and self._keeps_place(old):
                return replace(old, match=None, live=wanted.live)
            return wanted

        return self._shown(self.board.change(player, edit)[1] or wanted)

    def look(self, player: str) -> dict[str, Any]:
        if (seek := self.board.get(player)) is None:
            raise NotFound("You are not looking for opponents, or your seek has lapsed. PUT /v1/me/seek makes one.")
        if seek.live and seek.match and self._keeps_place(seek):  # The others did not come, so the search goes on.
            paired = seek
            seek = (
                self.board.change(player, lambda now: replace(paired, match=None) if now == paired else now)[1] or seek
            )
        return self._shown(seek)

    def give_up(self, player: str) -> dict[str, Any]:
        """End a seek.

        A pairing that came first is shown, and stands unless the seek was live and the match has not started.
        """
        old, _ = self.board.change(player, lambda _: None)
        for pairing in self.board.due_pairings():
            # No worker has made the match yet, and this is the last chance to show it.
            if old and pairing.match == old.match:
                self._settle(pairing)
        if old and old.live and old.match and self.queries.matches.readable(old.match):
            self._cancel_unless_seated(old.match, [])
        return self._shown(old) if old else {"match": None}

    def tend(self) -> None:
        alike: dict[bytes, dict[str, Seek]] = defaultdict(dict)
        for seek in self.board.unpaired():
            alike[seek.terms][seek.player] = seek
        for seeks in alike.values():
            muted = {who: each.muted if each else [] for who, each in self.accounts.remembered(seeks).items()}
            seekers = [
                Seeker(who, each.skill, (self.now() - each.since) / 1000, muted[who]) for who, each in seeks.items()
            ]
            for players in tables(seekers, next(iter(seeks.values())).seats):
                SystemRandom().shuffle(players)  # Otherwise the weakest would always have the first seat.
                self._pair([seeks[player] for player in players])
        for pairing in self.board.due_pairings():
            try:
                self.board.put_off(pairing, self._settle(pairing))
            except (Refusal, *UNREADABLE) as error:  # One pairing must not hold up the others.
                log.error("pairing_dropped", match=pairing.match, cause=str(error))
                for paired in map(self.board.get, pairing.players):
                    if paired and paired.match == pairing.match:
                        self.board.drop(paired)
                self.board.put_off(pairing, None)

    def _pair(self, seeks: list[Seek]) -> None:
        barred = [
            seek
            for seek in seeks
            if (account := self.accounts.get(seek.player)) is None
            or account.suspended
            or (seek.live and self._has_begun_another(seek))
        ]
        for seek in barred:
            self.board.drop(seek)
        if not barred:
            self.board.pair(new_id("m"), seeks)

    def _settle(self, pairing: Pairing) -> int | None:
        """Make the match, or cancel it if it is still open after its time. Gives when to look again."""
        request = {"game": pairing.game, "seats": [PLAYER_PREFIX + each for each in pairing.players]}
        match = self.match_commands.arrange(pairing.match, request | {"clock": pairing.clock})
        if pairing.live and self.now() < (deadline := match.terms.created_at + LIVE_JOIN_WITHIN_MS):
            return deadline
        if self.now() < (deadline := match.terms.created_at + JOIN_WITHIN_MS):
            if pairing.live:
                self._cancel_unless_seated(pairing.match, pairing.live)
            return deadline
        self._cancel_unless_seated(pairing.match, pairing.players)
        return None

    def _cancel_unless_seated(self, match_id: str, players: Sequence[str]) -> None:
        """Cancel an open match unless all these players sit in it. With none named, it is cancelled whoever sits."""

        def cancel(draft: Draft, _: History) -> None:
            if draft.match.status is Status.OPEN and not (players and set(players) <= set(draft.match.players)):
                commands.cancel(draft, _NO_SHOW)

        on_loop(self.writer.run(match_id, cancel))

    def _keeps_place(self, seek: Seek) -> bool:
        """Whether a seek keeps its place: it is unpaired, or its player sat down at a table that never started."""
        if seek.match is None:
            return not (seek.live and self._has_begun_another(seek))
        history = self.queries.matches.readable(seek.match)
        match = history.match if history else None
        return bool(match and match.finished and match.state is None and seek.player in match.players)

    def _has_begun_another(self, seek: Seek) -> bool:
        """Whether a match of theirs has started since they began to look."""
        for _, history in self.queries.matches.all_readable(self.queries.unfinished_matches_of(seek.player)):
            if history and history.match.status is not Status.OPEN and seek.player in history.match.players:
                last_join = max(seat.joined_at for seat in history.match.seats if seat.player)
                if history.records[last_join - 1].event["at"] > seek.since:
                    return True
        return False

    def _wanted(self, player: str, request: dict[str, Any]) -> Seek:
        game = game_asked_for(self.games, request["game"])
        if request["seats"] not in game.seats:
            raise InvalidRequest.about("seats", f"{game.title} takes {min(game.seats)} to {max(game.seats)} seats.")
        clock = request.get("clock", game.clock and asdict(game.clock))
        standing = self.ratings.standings([(game.id, player)])[0] or Standing()
        return Seek(player, game.id, request["seats"], clock, standing.mu, self.now(), live=request["live"])

    def _waits_for(self, player: str, match_id: str) -> bool:
        if (history := self.queries.matches.readable(match_id)) is None:
            return any(pairing.match == match_id for pairing in self.board.due_pairings())
        return history.match.status is Status.OPEN and history.match.seat_of(player) is None

    def _shown(self, seek: Seek) -> dict[str, Any]:
        """A seek as replies show it. Its match shows once a worker has made it."""
        if seek.match and self.queries.matches.readable(seek.match) is None:
            seek = replace(seek, match=None)
        shown = {"game": seek.game, "seats": seek.seats, "clock": seek.clock, "since": timestamp(seek.since)}
        return shown | {"match": seek.match} | ({"live": True} if seek.live else {})
