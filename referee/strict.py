"""What a strict tournament asks of an entry and of a join. The service and the verifier both ask here.

An entrant commits to the end of a hash chain. Their nth deal takes the link that is n hashes from that end, so they
cannot choose their entropy, and nobody else knows it until they join. docs/reference/tournaments.md defines the texts.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any

import msgspec

from eonlog.events.canonical import canonical
from eonlog.events.signing.signatures import is_signed, is_strong_key
from eonlog.referee.refusals import InvalidRequest

LINKS = 1024
"""More than anyone's deals: one for each round, and one for each other player's no-show."""


@dataclass(frozen=True)
class Entry:
    public_key: str
    chain: str
    """Its end."""
    sig: str

    def flaw(self, tournament: str, player: str) -> str | None:
        if not is_strong_key(self.public_key):
            return "The public key must be 32 bytes in padded base64, and not a point of small order."
        if not re.fullmatch("[0-9a-f]{64}", self.chain):
            return "`chain` must be a SHA-256 hash, in 64 lower-case hex digits."
        entry = {"tournament": tournament, "player": player, "public_key": self.public_key, "chain": self.chain}
        if not is_signed(self.public_key, b"eonlog-entry/1\n" + canonical(entry), self.sig):
            return "The signature is not one that this key gives this entry."
        return None


@dataclass(frozen=True)
class StrictSeat:
    """A match's term `strict` has one for each seat."""

    public_key: str
    chain: str
    link: Annotated[int, msgspec.Meta(ge=1, le=LINKS)]
    """The number of the one that is due."""

    def admit(self, entropy: str | None, authorship: Mapping[str, Any]) -> None:
        if (authorship.get("public_key"), authorship.get("signed_only")) != (self.public_key, True):
            cause = "This table is strict: join it `signed_only`, with the key that you entered its tournament with."
            raise InvalidRequest.about("public_key", cause)
        reached = entropy or ""
        for _ in range(self.link):
            reached = sha256(reached.encode()).hexdigest()
        if reached != self.chain:
            raise InvalidRequest.about("entropy", f"This table is strict: send link {self.link} of your chain.")
