"""What a new match is to be, checked against its game."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from hashlib import sha256
from typing import Any

import msgspec

from eonlog.games.kit import Clock, Game, Pack, Setup
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT, REFEREE, Match
from eonlog.referee.refusals import InvalidRequest

EVENT_LIMIT = 20_000
MOST_ANCESTORS = 32
"""Loading a fork loads all its ancestors, and its export repeats them."""


@dataclass(frozen=True)
class NewMatch:
    game: Game[Any]
    pack: Pack[Any]
    pack_hash: str
    seats: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)
    clock: Clock | None = None
    visibility: str = "public"
    creator: str | None = None
    parent: Match | None = None
    """For a fork: the parent, at the position from which it goes on."""
    rules: int | None = None
    """The game's newest, unless given."""
    event_limit: int = EVENT_LIMIT
    referee: int = REFEREE

    @classmethod
    def fork_of(cls, parent: Match, seats: Sequence[str], clock: Clock | None, creator: str | None) -> "NewMatch":
        terms, data = parent.terms, parent.terms.data
        if parent.state is None or parent.finished or terms.game.ending(parent.state):
            raise InvalidRequest.about("at", "Choose an event after the match started and before play ended.")
        if terms.ancestors >= MOST_ANCESTORS:
            raise InvalidRequest(f"A fork may descend from {MOST_ANCESTORS} matches at most. Fork an earlier one.")
        if len(seats) != len(parent.seats):
            raise InvalidRequest.about("seats", f"A fork has its parent's {len(parent.seats)} seats.")
        return cls(
            terms.game, terms.pack, data["pack_hash"], seats, data["options"], clock, data["visibility"], creator,
            parent, data["rules"], referee=terms.referee,
        )  # fmt: skip

    def data(self, seed: bytes) -> dict[str, Any]:
        """The `data` of `match_created`, or `InvalidRequest`."""
        self._check_seats()
        options = self._read_options()
        rules = self.rules or self.game.rules
        if cause := self.game.refuse_setup(Setup(len(self.seats), self.pack.contents, options, rules)):
            raise InvalidRequest.about("options", cause)
        if self.pack.document.get("private") and self.visibility != "private":
            raise InvalidRequest.about("pack", 'This pack is kept to private matches: send "visibility": "private".')
        data = {
            "game": self.game.id,
            "rules": rules,
            "options": msgspec.json.decode(msgspec.json.encode(options)),
            "seats": list(self.seats),
            "clock": asdict(self.clock) if self.clock else None,
            "pack": self.pack.name,
            "pack_hash": self.pack_hash,
            "visibility": self.visibility,
            "creator": self.creator,
            "event_limit": self.event_limit,
            "commitment": sha256(seed).hexdigest(),
        }
        if self.referee > 1:
            data["referee"] = self.referee
        if self.parent:
            data["parent"] = {"match": self.parent.id, "seq": self.parent.seq, "hash": self.parent.hash}
        return data

    def _check_seats(self) -> None:
        allowed = self.game.seats
        if len(self.seats) not in allowed:
            span = f"{allowed[0]} to {allowed[-1]}" if len(allowed) > 1 else allowed[0]
            raise InvalidRequest.about("seats", f"{self.game.title} takes {span} seats.")
        kinds = [OPEN_SEAT, *(BOT_PREFIX + level for level in self.game.bot_levels)]
        if any(kind not in kinds for kind in self.seats):
            raise InvalidRequest.about("seats", f"Each seat is one of: {', '.join(kinds)}.")

    def _read_options(self) -> Any:
        known = [each.name for each in fields(self.game.options)]
        if unknown := [name for name in self.options if name not in known]:
            cause = f"{self.game.title} has no option {unknown[0][:40]!r}. It has: {', '.join(known) or 'none'}."
            raise InvalidRequest.about("options", cause)
        try:
            return msgspec.convert(self.options, self.game.options)
        except msgspec.ValidationError as error:
            raise InvalidRequest.about("options", f"{error}.") from None
