"""What operators can do about a player."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from eonlog.events.records import Event
from eonlog.events.store.operators_log import Act
from eonlog.events.store.packs import PackStore
from eonlog.loop import on_loop
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.referee import commands as referee
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Status
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.referee.tournaments.state import Stage
from eonlog.service.accounts.records import Account, Accounts, Role, changing, new_token
from eonlog.service.acts import Acts
from eonlog.service.club.tournaments.director import Director
from eonlog.service.club.tournaments.queries import TournamentQueries
from eonlog.service.matches.access import Caller
from eonlog.service.matches.commands import Commands
from eonlog.service.matches.queries import Queries


@dataclass(frozen=True)
class Moderator:
    accounts: Accounts
    commands: Commands
    queries: Queries
    acts: Acts
    packs: PackStore
    tournaments: TournamentQueries
    director: Director

    def __post_init__(self) -> None:
        self.acts.on("open_tournaments_closed", self._close_open_tournaments)

    def change(self, caller: Caller, player_id: str, reason: str, **changes: Any) -> Account:
        """Change a player's `name`, `suspended` or `packs`.

        The log gets no name, old or new, since it can never be erased.
        """
        self._player(player_id)
        if not changes:
            raise InvalidRequest("Send at least one of `name`, `suspended` and `packs`.")
        for game, _, name in (each.partition("/") for each in changes.get("packs", ())):
            if name not in self.packs.names(game):
                raise InvalidRequest.about("packs", f"No pack {name!r} has been added for {game!r}. Give GAME/NAME.")

        def decide() -> Iterator[Act]:
            player = self._player(player_id)
            new = {name: value for name, value in changes.items() if value != getattr(player, name)}
            if "packs" in new:
                act = _act(caller, "packs_allowed", player_id, reason, packs=new["packs"])
                yield act._replace(data=act.data | {"packs": new["packs"]})
            if "name" in new:
                self.accounts.hold_name(player_id, new["name"])
                yield _act(caller, "player_renamed", player_id, reason, name=None)
            # So a suspension from release 1.1 can get a reason.
            if changes.get("suspended") and player.suspension is None:
                act = _act(caller, "player_suspended", player_id, reason, suspended=True)
                yield act._replace(effects=[*act.effects, {"type": "open_tournaments_closed"}])
            elif "suspended" in new:
                yield _act(caller, "player_reinstated", player_id, reason, suspended=False)

        self.acts.perform(lambda: [*decide()])
        return self._player(player_id)

    def give_token(self, caller: Caller, player_id: str, reason: str) -> tuple[Account, str]:
        """Give a player a new token.

        The old tokens, recovery code and webhook stop at once, since someone else may have them.
        """

        self._mark_matches_of(caller, self._player(player_id))

        def give(secret: bytes) -> tuple[Account, str]:
            token, token_hash = new_token(secret)
            act = _act(caller, "token_given", player_id, reason, token_hash=token_hash, next_token_hash=None)
            self.acts.perform(lambda: [] if self._player(player_id).token_hash == token_hash else [act])
            return self._player(player_id), token

        return self.acts.with_secret(["player's token", caller.id, player_id, reason], give)

    def cancel_open_matches(self, caller: Caller, player_id: str, reason: str) -> list[str]:
        """Cancel the matches that the player created and that have not started. Gives their ids."""
        player, cancelled = self._player(player_id), []

        def cancel_if_open(draft: Draft, reason: str) -> None:
            if draft.match.status is Status.OPEN:
                referee.cancel(draft, reason)

        for match_id in self.queries.open_matches_by(player.id):
            with suppress(*UNREADABLE):
                if self.commands.as_operator(caller, match_id, cancel_if_open, reason).records:
                    cancelled.append(match_id)
        return cancelled

    def _mark_matches_of(self, caller: Caller, player: Account) -> None:
        """Mark a look in each of the player's unfinished matches, since whoever has their token sees their hands."""
        for match_id in self.queries.unfinished_matches_of(player.id):
            with suppress(*UNREADABLE):
                if player.id in on_loop(self.queries.find(caller, match_id)).match.players:
                    on_loop(self.queries.looks.mark(caller.require(Role.OPERATOR).id, match_id))

    def _close_open_tournaments(self, _: dict[str, Any], event: Event) -> None:
        """Cancel a suspended player's open tournaments.

        The director checks the account, so an old entry spares a reinstated one's.
        """
        player = event["data"]["player"]
        for summary in self.tournaments.all_of(player):
            if summary["creator"] == player and summary["status"] == Stage.OPEN:
                with suppress(*UNREADABLE):
                    self.director.tend(summary["id"])

    def _player(self, player_id: str) -> Account:
        account = self.accounts.get(player_id)
        if account is None or account.role is not Role.PLAYER:
            raise NotFound("There is no such player.")
        return account


def _act(caller: Caller, event_type: str, player_id: str, reason: str, **fields: Any) -> Act:
    data = {"account": caller.require(Role.OPERATOR).id, "player": player_id, "reason": reason}
    return Act(event_type, data, [changing(player_id, **fields)])
