"""Identities: who a player is to a sign-in provider or a trusted backend. They are erased with the account's record."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

import orjson

from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import ACCOUNTS

ACCOUNT_IDENTITIES = ACCOUNTS.key("identities")
"""Hash: an identity's `key` to its account's id. A restore makes it again from the records."""


@dataclass(frozen=True)
class Identity:
    id: str
    """The id of this link. It is random, since revocations keep it for good, and a subject's hash could be guessed."""
    issuer: str | None
    """None for an identity from a trusted backend."""
    subject: str
    linked_at: int
    confirmed: bool = True

    @property
    def key(self) -> str:
        return sha256(orjson.dumps([self.issuer, self.subject])).hexdigest()


def indexing(account_id: str, before: list[Identity], after: list[Identity]) -> Iterator[Command]:
    """Commands that update the index of identities. They fail the write if another account has one of the new ones."""
    old, new = {each.key for each in before}, {each.key for each in after}
    yield from (("HDEL", ACCOUNT_IDENTITIES, key) for key in old - new)
    for key in new - old:
        yield "EXPECT", ACCOUNT_IDENTITIES, key, ""
        yield "HSET", ACCOUNT_IDENTITIES, key, account_id
