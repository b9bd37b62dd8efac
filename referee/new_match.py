"""What a new match is to be, checked against its game."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from hashlib import sha256
from typing import Any

import msgspec

from eonlog.games.kit import Clock, Game, Pack, Setup
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT, PLAYER_PREFIX, REFEREE, Match, may_be_rated
from eonlog.referee.refusals import InvalidRequest
from eonlog.referee.strict import StrictSeat

EVENT_LIMIT = 20_000
MOST_ANCESTORS = 32
"""Loading a fork loads all its ancestors, and its export repeats them."""


@dataclass(frozen=True)
class NewMatch:
    game: Game[Any]
    pack: Pack[Any]
    pack_hash: str
    seats: Sequence[str]
    """Each is `open`, `bot:LEVEL` or `player:ID`."""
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
    rated: bool = True
    """As asked for. Other terms may still make the match unrated."""
    takebacks: bool = False
    tournament: str | None = None
    rematch_of: str | None = None
    title_of: str | None = None
    strict: Sequence[StrictSeat] = ()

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

    @property
    def reserved(self) -> list[str | None]:
        """For each seat, the player for whom it is reserved."""
        return [kind.removeprefix(PLAYER_PREFIX) if kind.startswith(PLAYER_PREFIX) else None for kind in self.seats]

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
            "seats": [OPEN_SEAT if kind.startswith(PLAYER_PREFIX) else kind for kind in self.seats],
            "clock": asdict(self.clock) if self.clock else None,
            "pack": self.pack.name,
            "pack_hash": self.pack_hash,
            "visibility": self.visibility,
            "creator": self.creator,
            "event_limit": self.event_limit,
            "commitment": sha256(seed).hexdigest(),
        }
        if self.parent:
            data["parent"] = {"match": self.parent.id, "seq": self.parent.seq, "hash": self.parent.hash}
        return data | self._terms_of_company(may_be_rated(data))

    def _terms_of_company(self, could_be_rated: bool) -> dict[str, Any]:
        """Those that the first referee did not have."""
        wanted = {
            "reserved": any(self.reserved) and self.reserved,
            "takebacks": self.takebacks,
            "tournament": self.tournament,
            "rematch_of": self.rematch_of,
            "title_of": self.title_of,
            "strict": [asdict(seat) for seat in self.strict],
        }
        given = {name: value for name, value in wanted.items() if value}
        if self.referee == 1:
            if given:
                raise InvalidRequest(
                    "A match of referee 1, or a fork of one, has no reserved seat, take-back or title."
                )
            return {}
        if self.tournament and self.takebacks:
            raise InvalidRequest.about("takebacks", "A tournament's tables allow none.")
        if self.strict and not (self.tournament and all(self.reserved) and len(self.strict) == len(self.seats)):
            raise InvalidRequest("Only a tournament's table can be strict, and then each of its seats is.")
        rated = self.rated and could_be_rated and not self.takebacks
        return {"referee": self.referee, "rated": rated, "takebacks": self.takebacks} | given

    def _check_seats(self) -> None:
        allowed = self.game.seats
        if len(self.seats) not in allowed:
            span = f"{allowed[0]} to {allowed[-1]}" if len(allowed) > 1 else allowed[0]
            raise InvalidRequest.about("seats", f"{self.game.title} takes {span} seats.")
        kinds = [OPEN_SEAT, *(BOT_PREFIX + level for level in self.game.bot_levels)]
        if any(kind not in kinds and not player for kind, player in zip(self.seats, self.reserved, strict=True)):
            raise InvalidRequest.about("seats", f"Each seat is one of: {', '.join(kinds)}, {PLAYER_PREFIX}ID.")
        players = list(filter(None, self.reserved))
        if len(set(players)) < len(players):
            raise InvalidRequest.about("seats", "A player can have only one seat.")

    def _read_options(self) -> Any:
        known = [each.name for each in fields(self.game.options)]
        if unknown := [name for name in self.options if name not in known]:
            cause = f"{self.game.title} has no option {unknown[0][:40]!r}. It has: {', '.join(known) or 'none'}."
            raise InvalidRequest.about("options", cause)
        try:
            return msgspec.convert(self.options, self.game.options)
        except msgspec.ValidationError as error:
            raise InvalidRequest.about("options", f"{error}.") from None
