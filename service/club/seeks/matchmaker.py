"""What players ask of the board of seeks, and the workers' part: pairing, and making each match once."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from secrets import SystemRandom
from typing import Any

import structlog

from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import UNREADABLE, Matches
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
from eonlog.service.matches.queries import game_asked_for
from eonlog.service.matches.writer import MatchWriter

log = structlog.get_logger()

JOIN_WITHIN_MS = 120_000


@dataclass(frozen=True)
class Matchmaker:
    board: Board
    games: Games
    ratings: Ratings
    matches: Matches
    match_commands: Commands
    writer: MatchWriter
    accounts: Accounts
    allowances: Allowances
    now: Callable[[], int]

    def seek(self, player: str, request: dict[str, Any]) -> dict[str, Any]:
        """Asking again keeps one's place, and a pairing that waits to be joined stays whatever is asked for."""
        wanted = self._wanted(player, request)
        self.allowances.take("seeks", player, SEEKS_MADE, "You have looked for opponents too often.")
        is_live = self.board.get(player) is not None

        def edit(old: Seek | None) -> Seek:
            if old and old.match:
                return old if self._waits_for(player, old.match) else wanted
            return old if old and is_live and old.terms == wanted.terms else wanted

        return self._shown(self.board.change(player, edit)[1] or wanted)

    def look(self, player: str) -> dict[str, Any]:
        if (seek := self.board.get(player)) is None:
            raise NotFound("You are not looking for opponents, or your seek has lapsed. PUT /v1/me/seek makes one.")
        return self._shown(seek)

    def give_up(self, player: str) -> dict[str, Any]:
        """A pairing that came first stands, and is shown."""
        old, _ = self.board.change(player, lambda _: None)
        for pairing in self.board.due_pairings():
            if old and pairing.match == old.match:  # No worker has made it yet, and this is the last chance to tell.
                self._settle(pairing)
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
                SystemRandom().shuffle(players)  # Or the weakest would always have the first seat.
                self._pair([seeks[player] for player in players])
        for pairing in self.board.due_pairings():
            try:
                self.board.put_off(pairing, self._settle(pairing))
            except (Refusal, *UNREADABLE) as error:  # One must not hold up the others.
                log.error("pairing_dropped", match=pairing.match, cause=str(error))
                for paired in map(self.board.get, pairing.players):
                    if paired and paired.match == pairing.match:
                        self.board.drop(paired)
                self.board.put_off(pairing, None)

    def _pair(self, seeks: list[Seek]) -> None:
        barred = [seek for seek in seeks if (account := self.accounts.get(seek.player)) is None or account.suspended]
        for seek in barred:
            self.board.drop(seek)
        if not barred:
            self.board.pair(new_id("m"), seeks)

    def _settle(self, pairing: Pairing) -> int | None:
        """Make the match, or cancel it if it is still open after its time. Gives when to look again."""
        request = {"game": pairing.game, "seats": [PLAYER_PREFIX + each for each in pairing.players]}
        match = self.match_commands.arrange(pairing.match, request | {"clock": pairing.clock})
        if self.now() < (deadline := match.terms.created_at + JOIN_WITHIN_MS):
            return deadline

        def cancel_if_open(draft: Draft, _: History) -> None:
            if draft.match.status is Status.OPEN:
                commands.cancel(draft, "A player who was paired did not sit down.")

        on_loop(self.writer.run(pairing.match, cancel_if_open))
        return None

    def _wanted(self, player: str, request: dict[str, Any]) -> Seek:
        game = game_asked_for(self.games, request["game"])
        if request["seats"] not in game.seats:
            raise InvalidRequest.about("seats", f"{game.title} takes {min(game.seats)} to {max(game.seats)} seats.")
        clock = request.get("clock", game.clock and asdict(game.clock))
        standing = self.ratings.standings([(game.id, player)])[0] or Standing()
        return Seek(player, game.id, request["seats"], clock, standing.mu, self.now())

    def _waits_for(self, player: str, match_id: str) -> bool:
        if (history := self.matches.readable(match_id)) is None:
            return any(pairing.match == match_id for pairing in self.board.due_pairings())
        return history.match.status is Status.OPEN and history.match.seat_of(player) is None

    def _shown(self, seek: Seek) -> dict[str, Any]:
        """Its match shows once a worker has made it."""
        if seek.match and self.matches.readable(seek.match) is None:
            seek = replace(seek, match=None)
        shown = {"game": seek.game, "seats": seek.seats, "clock": seek.clock, "since": timestamp(seek.since)}
        return shown | {"match": seek.match}
