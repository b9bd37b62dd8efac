"""Invitations, for a closed club that admits only those who bring one from an operator."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import msgspec

from eonlog.events.records import Event
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import TABLES
from eonlog.events.store.operators_log import Act
from eonlog.referee.refusals import NotFound
from eonlog.service.accounts import codes
from eonlog.service.accounts.records import Account
from eonlog.service.accounts.revocations import REVOCATIONS, Revocation, Revocations
from eonlog.service.acts import Acts
from eonlog.service.ids import id_from

INVITATIONS = TABLES["invitations"]
"""Hash: each invitation, by the hash of its code."""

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
    acts: Acts
    revocations: Revocations
    now: Callable[[], int]

    def __post_init__(self) -> None:
        self.acts.on("invitation_made", self._make)
        self.acts.on("invitation_ended", lambda effect, _: self._limit(effect["code_hash"].encode(), 0))

    def create(self, operator: Account, uses: int, days: int, reason: str) -> tuple[Invitation, str]:
        def make(secret: bytes) -> tuple[Invitation, str]:
            code, now = codes.new_code(secret=secret), self.now()
            field = codes.hash_of(code)
            made = Invitation(id_from("i", field), now, now + days * _DAY_MS, uses)
            noted = {"account": operator.id, "invitation": made.id, "uses": uses, "reason": reason}
            effect = {"type": "invitation_made", "code_hash": field, "invitation": asdict(made)}

            def decide() -> list[Act]:
                is_made = self.redis.hexists(INVITATIONS, field) or self.redis.hexists(REVOCATIONS, made.id)
                return [] if is_made else [Act("invitation_created", noted, [effect])]

            self.acts.perform(decide)
            return _parse(row) if (row := self.redis.hget(INVITATIONS, field)) else made, code

        return self.acts.with_secret(["invitation", operator.id, uses, days, reason], make)

    def _make(self, effect: dict[str, Any], _: Event) -> None:
        made, field = Invitation(**effect["invitation"]), effect["code_hash"]
        if made.expires_at > self.now():
            unless_used: Command = "EXPECT", REVOCATIONS, made.id, ""
            write: Command = "HSET", INVITATIONS, field, msgspec.json.encode(made)
            write_if(self.redis, INVITATIONS, field, "", [unless_used, write])

    def usable(self) -> list[Invitation]:
        """The invitations that can still be used, newest first."""
        return sorted(self._usable().values(), key=lambda each: (each.created_at, each.id), reverse=True)

    def revoke(self, operator: Account, invitation_id: str) -> None:
        noted = {"account": operator.id, "invitation": invitation_id}

        def decide() -> list[Act]:
            field = next((field for field, each in self._usable().items() if each.id == invitation_id), None)
            if field is None:
                raise NotFound("There is no such invitation. It may be spent, expired or revoked.")
            return [Act("invitation_revoked", noted, [{"type": "invitation_ended", "code_hash": field.decode()}])]

        self.acts.perform(decide)

    def reapply(self, known: Mapping[str, Revocation], *, end_all: bool) -> int:
        """After a restore, take away the uses spent or revoked since. Gives how many invitations that ends."""
        ended = 0
        for field, invitation in self._usable().items():
            if end_all or invitation.id in known:
                most = 0 if end_all else known[invitation.id].uses_left or 0
                self._limit(field, most)
                ended += not most
        return ended

    def _limit(self, field: bytes, most: int) -> None:
        while (row := self.redis.hget(INVITATIONS, field)) and _parse(row).uses_left > most:
            write_if(self.redis, INVITATIONS, field, row, self._leaving(field, _parse(row), most))
        self.revocations.file_new()

    def _usable(self) -> dict[bytes, Invitation]:
        """The usable invitations, by the hash of their code. Expired and damaged ones are deleted on the way."""
        usable = {}
        for field, row in self.redis.hscan_iter(INVITATIONS, count=1000):
            with suppress(msgspec.DecodeError):
                if (invitation := _parse(row)).expires_at > self.now():
                    usable[field] = invitation
                    continue
            write_if(self.redis, INVITATIONS, field, row, [("HDEL", INVITATIONS, field)])
        return usable

    def spending(self, code: str | None) -> list[Command]:
        """Commands that take one use, and fail if the invitation changes first. Empty if the code does not work."""
        field = codes.hash_of(code or "").encode()
        row = self.redis.hget(INVITATIONS, field)
        if not row or (invitation := _parse(row)).expires_at <= self.now():
            return []
        return [("EXPECT", INVITATIONS, field, row), *self._leaving(field, invitation, invitation.uses_left - 1)]

    def _leaving(self, field: bytes, invitation: Invitation, uses: int) -> list[Command]:
        row = msgspec.json.encode(replace(invitation, uses_left=uses))
        write: Command = ("HSET", INVITATIONS, field, row) if uses else ("HDEL", INVITATIONS, field)
        return [write, *self.revocations.recording(Revocation(invitation.id, gone=not uses, uses_left=uses))]


def _parse(row: bytes) -> Invitation:
    return msgspec.json.decode(row, type=Invitation)
