"""Signing up. The account, its invitation's use and the note of its Idempotency-Key are one write."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import orjson

from eonlog.events.redis.connection import Command, Redis
from eonlog.events.redis.redis_keys import ACCOUNTS
from eonlog.events.signing.keyring import Keyring
from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.service.accounts.identities import ACCOUNT_IDENTITIES, Identity
from eonlog.service.accounts.invitations import Invitations
from eonlog.service.accounts.records import Account, Accounts, Role, new_token
from eonlog.service.limits import SIGN_UPS
from eonlog.service.limits.allowances import Allowances

_REPEATABLE_FOR_SECONDS = 600
"""How long a sign-up can be repeated.

A repeat must come from the same address, since it gets the token, and its key may be easy to guess.
"""


@dataclass(frozen=True)
class SignUps:
    redis: Redis
    accounts: Accounts
    invitations: Invitations
    allowances: Allowances
    keyring: Keyring
    admits: str
    """`open`, `invite` or `oidc`."""

    def sign_up(
        self, name: str, address: str, invitation: str | None, by: Account | None, idempotency_key: str | None
    ) -> tuple[Account, str]:
        """Create a player, and give the account and its token. An operator can always sign someone up."""
        admits = "open" if by and by.role is Role.OPERATOR else self.admits
        if admits == "oidc":
            raise Forbidden("Signing up here is through a provider. Send its id token to POST /v1/sign-in.")
        self._count(address)
        needs_invitation = admits == "invite"
        note = ACCOUNTS.key("sign-up", sha256(orjson.dumps([address, idempotency_key])).hexdigest())
        while True:
            # Read the invitation before the note, or a repeat of this request could spend the last use in between.
            commands: list[Command] = self.invitations.spending(invitation) if needs_invitation else []
            if idempotency_key and (first_salt := self.redis.hget(note, "salt")):
                return self._repeat(first_salt, name)
            if needs_invitation and not commands:
                raise _not_invited(invitation)
            salt = secrets.token_bytes(32)
            if idempotency_key:
                noting: list[Command] = [("HSET", note, "salt", salt), ("EXPIRE", note, _REPEATABLE_FOR_SECONDS)]
                commands = [("EXPECT", note, "salt", ""), *commands, *noting]
            token, token_hash = self._token(salt)
            if account := self.accounts.add_player(name, token_hash, commands):
                if needs_invitation:
                    self.invitations.revocations.file_new()
                return account, token

    def with_identity(
        self, identity: Identity, name: str, address: str, invitation: str | None
    ) -> tuple[Account, str] | None:
        """Sign up an identity. None if the caller must try again, as when the identity has just got an account."""
        self._count(address)
        if self.admits != "invite":
            return self.vouched_for(identity, name)
        if not (spending := self.invitations.spending(invitation)):
            # A concurrent request for this identity spent the last use.
            if self.redis.hexists(ACCOUNT_IDENTITIES, identity.key):
                return None
            raise _not_invited(invitation)
        made = self.vouched_for(identity, name, spending)
        self.invitations.revocations.file_new()
        return made

    def vouched_for(
        self, identity: Identity, name: str, along_with: Sequence[Command] = ()
    ) -> tuple[Account, str] | None:
        """As `with_identity`, for someone who needs no invitation and is not counted."""
        token, token_hash = new_token()
        account = self.accounts.add_player(name, token_hash, along_with, identity)
        return (account, token) if account else None

    def _count(self, address: str) -> None:
        self.allowances.take("sign_ups", address, SIGN_UPS, "Your address has signed up too many players.")

    def _repeat(self, salt: bytes, name: str) -> tuple[Account, str]:
        token, _ = self._token(salt)
        account = self.accounts.authenticate(token)
        if account is None or account.name != name:
            raise InvalidRequest.about("Idempotency-Key", "This key was used for a different player. Send a new one.")
        return account, token

    def _token(self, salt: bytes) -> tuple[str, str]:
        """The token for a salt, and its hash.

        Making it takes the signing key, so the salt in Redis gives no token away.
        """
        return new_token(sha256(self.keyring.signing_key.sign(b"eonlog-sign-up/1\n" + salt).encode()).digest())


def _not_invited(code: str | None) -> Forbidden:
    cause = "That invitation is unknown, spent or expired." if code else "Signing up here takes an invitation."
    return Forbidden(f"{cause} Ask an operator for one.", {"invitation": [cause]})
