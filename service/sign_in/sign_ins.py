"""Signs a proved identity in to its account, and links identities to accounts."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256

import msgspec

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import ACCOUNTS
from eonlog.referee.refusals import Forbidden, InvalidRequest, NotFound, Unauthenticated
from eonlog.service.accounts.identities import ACCOUNT_IDENTITIES, Identity
from eonlog.service.accounts.records import ACCOUNT_RECORDS, Account, Accounts, Role
from eonlog.service.accounts.sign_ups import SignUps
from eonlog.service.ids import new_id

MOST_IDENTITIES = 10
_REPEATABLE_FOR_MS = 600_000
"""How long a used id token works again, so that a request whose reply was lost can be repeated.

It works only from the same address, so that a leaked id token is no way in.
"""


@dataclass(frozen=True)
class IdToken:
    """An id token that has passed every check."""

    issuer: str
    subject: str
    names: list[str]
    digest: str
    seconds_left: int


class _Unlinked(Exception):
    pass


@dataclass(frozen=True)
class SignIns:
    redis: Redis
    accounts: Accounts
    sign_ups: SignUps
    issuer: str | None
    now: Callable[[], int]

    def by_id_token(self, token: IdToken, name: str, address: str, invitation: str | None) -> tuple[Account, str]:
        identity = self._proved_by(token, address)
        return self._sign_in(identity, lambda: self.sign_ups.with_identity(identity, name, address, invitation))

    def by_backend(self, external_id: str, name: str, players_token: str | None) -> tuple[Account, str]:
        """Sign in by a trusted backend's id.

        With a player's token, the id is first linked to that player, or confirmed.
        """
        identity = self._identity(None, external_id)
        if players_token is not None:
            player = self.accounts.authenticate(players_token)
            if player is None or player.role is not Role.PLAYER:
                raise InvalidRequest.about("link_to", "That is no player's token.")
            self._link(player, identity)
        return self._sign_in(identity, lambda: self.sign_ups.vouched_for(identity, name))

    def link(self, player: Account, token: IdToken, address: str) -> Identity:
        return self._link(player, self._proved_by(token, address))

    def unlink(self, player: Account, identity_id: str) -> None:
        def without(old: Account) -> Account:
            kept = [each for each in old.identities if each.id != identity_id]
            if kept == old.identities:
                raise NotFound("Your account has no such identity.")
            had, has = (any(each.issuer == self.issuer for each in some) for some in (old.identities, kept))
            # Otherwise one person could make any number of accounts.
            if self.sign_ups.admits == "oidc" and had and not has:
                raise Forbidden("An account here keeps an identity of the provider. Link another first.")
            return replace(old, identities=kept)

        self.accounts.change_own(player, without)

    def _sign_in(self, identity: Identity, sign_up: Callable[[], tuple[Account, str] | None]) -> tuple[Account, str]:
        def check(account: Account) -> None:
            if (linked := account.identity(identity.key)) is None:
                raise _Unlinked
            if not linked.confirmed:
                raise Forbidden(
                    "This account's token has been replaced since this identity was linked, so it must be confirmed "
                    "again. Link it once more with the new token, or ask an operator for a token."
                )

        while True:
            owner = self._owner_of(identity)
            with suppress(_Unlinked):
                if signed_in := self.accounts.add_token(owner, check) if owner else sign_up():
                    return signed_in

    def _link(self, player: Account, identity: Identity) -> Identity:
        def with_it(old: Account) -> Account:
            old.require_good_standing()
            if self._owner_of(identity) not in (None, old.id):
                raise Forbidden("That identity belongs to another account here. Unlink it there, or erase that one.")
            if linked := old.identity(identity.key):
                confirmed = [replace(each, confirmed=True) if each is linked else each for each in old.identities]
                return replace(old, identities=confirmed)
            if len(old.identities) >= MOST_IDENTITIES:
                raise Forbidden(f"An account may have {MOST_IDENTITIES} identities. Unlink one first.")
            return replace(old, identities=[*old.identities, identity])

        return self.accounts.change_own(player, with_it).identity(identity.key) or identity

    def _owner_of(self, identity: Identity) -> str | None:
        key = identity.key
        while owner := self.redis.hget(ACCOUNT_IDENTITIES, key):
            row = self.redis.hget(ACCOUNT_RECORDS, owner) or b""
            if row and (account := msgspec.json.decode(row, type=Account)).identity(key):
                return account.id
            # Drop the stale entry. Erasing a damaged record leaves one, as it cannot tell which identities the record
            # had.
            forget: list[Command] = [("EXPECT", ACCOUNT_RECORDS, owner, row), ("HDEL", ACCOUNT_IDENTITIES, key)]
            write_if(self.redis, ACCOUNT_IDENTITIES, key, owner, forget)
        return None

    def _proved_by(self, token: IdToken, address: str) -> Identity:
        note, sender = ACCOUNTS.key("id-token", token.digest), sha256(f"{token.digest} {address}".encode()).hexdigest()
        noting: list[Command] = [("HSET", note, "by", sender, "at", self.now()), ("EXPIRE", note, token.seconds_left)]
        if not write_if(self.redis, note, "by", "", noting):
            by, at = self.redis.hmget(note, ["by", "at"])
            if by != sender.encode() or self.now() - int(at or 0) > _REPEATABLE_FOR_MS:
                raise Unauthenticated("That id token has been used already. Get a new one from the provider.")
        return self._identity(token.issuer, token.subject)

    def _identity(self, issuer: str | None, subject: str) -> Identity:
        return Identity(new_id("l"), issuer, subject, self.now())
