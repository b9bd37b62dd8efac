"""A closed club admits only those who bring an operator's invitation."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from eonlog.events.redis.connection import Command, Redis
from eonlog.events.redis.redis_keys import ACCOUNTS
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.referee.refusals import NotFound
from eonlog.service.accounts import codes
from eonlog.service.accounts.records import Account
from eonlog.service.ids import new_id

INVITATIONS = ACCOUNTS.key("invitations")
"""Hash: by the hash of the code."""

_DAY_MS = 24 * 3600 * 1000


@dataclass(frozen=True)
class Invitation:
    id: str
    created_at: int
    expires_at: int
    uses_left: int


@dataclass(frozen=True)
class Invitations:
    redis: Redis
    operators_log: OperatorsLog
    now: Callable[[], int]

    def create(self, operator: Account, uses: int, days: int, reason: str) -> tuple[Invitation, str]:
        code, now = codes.new_code(), self.now()
        invitation = Invitation(new_id("i"), now, now + days * _DAY_MS, uses)
        noted = {"account": operator.id, "invitation": invitation.id, "uses": uses, "reason": reason}
        self.operators_log.note("invitation_created", noted)
        self.redis.hset(INVITATIONS, codes.hash_of(code), msgspec.json.encode(invitation))
        return invitation, code

    def usable(self) -> list[Invitation]:
        """Newest first."""
        return sorted(self._usable().values(), key=lambda each: (each.created_at, each.id), reverse=True)

    def revoke(self, operator: Account, invitation_id: str) -> None:
        field = next((field for field, each in self._usable().items() if each.id == invitation_id), None)
        if field is None:
            raise NotFound("There is no such invitation. It may be spent, expired or revoked.")
        self.operators_log.note("invitation_revoked", {"account": operator.id, "invitation": invitation_id})
        self.redis.hdel(INVITATIONS, field)

    def _usable(self) -> dict[bytes, Invitation]:
        """It drops those that have expired."""
        stored = {field: _parse(row) for field, row in self.redis.hscan_iter(INVITATIONS, count=1000)}
        usable = {field: each for field, each in stored.items() if each.expires_at > self.now()}
        if expired := stored.keys() - usable.keys():
            self.redis.hdel(INVITATIONS, *expired)
        return usable

    def spending(self, code: str | None) -> list[Command]:
        """What takes one use, unless the invitation changes first. Nothing if the code does not work."""
        field = codes.hash_of(code or "")
        row = self.redis.hget(INVITATIONS, field)
        if not row or (invitation := _parse(row)).expires_at <= self.now():
            return []
        left = replace(invitation, uses_left=invitation.uses_left - 1)
        write: Command = ("HSET", INVITATIONS, field, msgspec.json.encode(left))
        return [("EXPECT", INVITATIONS, field, row), write if left.uses_left else ("HDEL", INVITATIONS, field)]


def _parse(row: bytes) -> Invitation:
    return msgspec.json.decode(row, type=Invitation)
