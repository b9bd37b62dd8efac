"""What operators can do about a player. Each change is in the operators' log before it is made."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from eonlog.events.store.operators_log import OperatorsLog
from eonlog.events.store.packs import PackStore
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.referee import commands as referee
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Status
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.records import Account, Accounts, Role, new_token
from eonlog.service.matches.access import Caller
from eonlog.service.matches.commands import Commands
from eonlog.service.matches.queries import Queries


@dataclass(frozen=True)
class Moderator:
    accounts: Accounts
    commands: Commands
    queries: Queries
    operators_log: OperatorsLog
    packs: PackStore

    def find(self, name: str) -> list[Account]:
        """The players with that id, or with that text in their name in any case. Newest first."""
        wanted = _folded(name)
        found = {each.id: each for each in self.accounts.of_role(Role.PLAYER)}
        fitting = (each for each in found.values() if each.id == wanted or wanted in _folded(each.name))
        return sorted(fitting, key=lambda each: (each.created_at, each.id), reverse=True)

    def change(self, caller: Caller, player_id: str, reason: str, **changes: Any) -> Account:
        """`name`, `suspended` and `packs`. The log has neither name, since it can never be erased."""
        player = self._player(player_id)
        if not changes:
            raise InvalidRequest("Send at least one of `name`, `suspended` and `packs`.")
        for game, _, name in (each.partition("/") for each in changes.get("packs", ())):
            if name not in self.packs.names(game):
                raise InvalidRequest.about("packs", f"No pack {name!r} has been added for {game!r}. Give GAME/NAME.")
        if changes.get("packs", player.packs) != player.packs:
            self._note(caller, "packs_allowed", player, reason, packs=changes["packs"])
        if changes.get("name", player.name) != player.name:
            self._note(caller, "player_renamed", player, reason)
        if changes.get("suspended", player.suspended) != player.suspended:
            self._note(caller, "player_suspended" if changes["suspended"] else "player_reinstated", player, reason)
        return self.accounts.change(player.id, lambda old: replace(old, **changes)) or self._player(player_id)

    def give_token(self, caller: Caller, player_id: str, reason: str) -> tuple[Account, str]:
        """The old token, the recovery code and the webhook stop working at once, since someone else may have them."""
        player, (token, token_hash) = self._player(player_id), new_token()
        self._note(caller, "token_given", player, reason)

        def start_afresh(old: Account) -> Account:
            return replace(old.without_ways_in(), token_hash=token_hash, next_token_hash=None)

        return self.accounts.change(player.id, start_afresh) or self._player(player_id), token

    def cancel_open_matches(self, caller: Caller, player_id: str, reason: str) -> list[str]:
        """Those that the player created, and that have not started."""
        player, cancelled = self._player(player_id), []

        def cancel_if_open(draft: Draft, reason: str) -> None:
            if draft.match.status is Status.OPEN:
                referee.cancel(draft, reason)

        for match_id in self.queries.open_matches_by(player.id):
            with suppress(*UNREADABLE):
                if self.commands.as_operator(caller, match_id, cancel_if_open, reason).records:
                    cancelled.append(match_id)
        return cancelled

    def _player(self, player_id: str) -> Account:
        account = self.accounts.get(player_id)
        if account is None or account.role is not Role.PLAYER:
            raise NotFound("There is no such player.")
        return account

    def _note(self, caller: Caller, event_type: str, player: Account, reason: str, **more: Any) -> None:
        noted = {"account": caller.require(Role.OPERATOR).id, "player": player.id, "reason": reason, **more}
        self.operators_log.note(event_type, noted)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
