"""A match at one position of its log."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from eonlog.events.records import NO_EVENTS, Head
from eonlog.games.kit import Clock, Game, Pack, Prompt, Setup, clone
from eonlog.games.kit.trail import Trail
from eonlog.referee.clocks import Question, Timer

OPEN_SEAT = "open"
BOT_PREFIX = "bot:"
PLAYER_PREFIX = "player:"
"""Asks for a reserved seat. The log has that seat as `open`, and its player in the term `reserved`."""

REFEREE = 3
"""The referee's version. Where it now writes something else for the same inputs, it branches on `Terms.referee`."""


class Status(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"


class ProposalKind(StrEnum):
    TAKE_BACK = "take_back"
    PAUSE = "pause"
    CALL_OFF = "call_off"


@dataclass(frozen=True, slots=True)
class Proposal:
    id: str
    seq: int
    kind: ProposalKind
    seat: int
    waiting_for: tuple[int, ...]
    made_at: int
    """In play time."""
    to: int | None
    """For a take-back: the event after which the table was as it would be again."""

    def without(self, seat: int) -> "Proposal":
        return replace(self, waiting_for=tuple(each for each in self.waiting_for if each != seat))


def may_be_rated(data: dict[str, Any]) -> bool:
    """Whether the other terms of `match_created` allow a match to count in the ratings."""
    is_standard = data["visibility"] == "public" and data["pack"] == "standard"
    return is_standard and "parent" not in data and not data.get("takebacks")


@dataclass(frozen=True)
class Terms:
    """What `match_created` fixes."""

    id: str
    game: Game[Any]
    pack: Pack[Any]
    setup: Setup[Any, Any]
    clock: Clock | None
    seed: bytes = field(repr=False)
    created_at: int
    data: dict[str, Any]
    """That event's `data`, as stored."""
    ancestors: int = 0
    forked_table: Any = field(default=None, compare=False, repr=False)
    """The game's state from which a fork goes on. It is never changed."""
    imported: bool = False
    """It was played on another installation, so the ids in its log are nobody's here."""
    memo: dict[Any, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What has been worked out for many positions at once."""

    @cached_property
    def private(self) -> bool:
        return bool(self.data["visibility"] == "private")

    @property
    def referee(self) -> int:
        return int(self.data.get("referee", 1))

    @property
    def creator(self) -> str | None:
        creator: str | None = self.data["creator"]
        return None if self.imported else creator

    @property
    def parent(self) -> dict[str, Any] | None:
        return self.data.get("parent")

    @property
    def rated(self) -> bool:
        return bool(self.data.get("rated", True)) and may_be_rated(self.data) and not self.imported

    @property
    def takebacks(self) -> bool:
        return bool(self.data.get("takebacks"))

    @property
    def tournament(self) -> str | None:
        return None if self.imported else self.data.get("tournament")

    @property
    def title_of(self) -> str | None:
        """The match under which its title is kept, outside the log: itself, or the first of a line of rematches."""
        return None if self.imported else self.data.get("title_of")

    @cached_property
    def reserved(self) -> dict[int, str]:
        """The players for whom seats are reserved, by seat."""
        players = () if self.imported else self.data.get("reserved", ())
        return {seat: player for seat, player in enumerate(players) if player}

    def seat_reserved_for(self, player: str | None) -> int | None:
        return next((seat for seat, each in self.reserved.items() if each == player), None)

    def derive(self, purpose: str) -> bytes:
        """A secret that follows from the seed. It tells nothing of the match's chance, whose input starts with a 0."""
        return hmac.digest(self.seed, purpose.encode(), "sha256")


class PlayerKey(NamedTuple):
    public_key: str
    signed_only: bool


class Timeout(NamedTuple):
    """What a seat's clock showed when it ran out."""

    deadline: int
    bank: int
    """The milliseconds of bank that went before the deadline. A decision that may lapse spends none."""
    may_lapse: bool
    strike: bool
    strikes: int
    """With this one, if it is one."""


class Look(NamedTuple):
    """A `secrets_read` event."""

    seq: int
    at: int
    account: str


class Hold(NamedTuple):
    """A pause that a crash in the game's rules brought about."""

    seq: int
    at: int
    during: str
    """The type of the event that could not be written."""
    seat: int | None
    ending: str | None
    """The reason for which the match ends once it is resumed, if it was the scoring that failed."""
    error: str


class Rewind(NamedTuple):
    seq: int
    at: int
    to: int
    reason: str


Past: TypeAlias = "tuple[bytes, Past] | tuple[()]"
"""An event's stored bytes, and those before it."""


@dataclass(slots=True)
class Seat:
    timer: Timer
    player: str | None = None
    bot: str | None = None
    """The level of the bot that plays here: its own seat, or in place of `player`."""
    entropy: str = ""
    joined_at: int = 0
    """The `seq` of the player's join."""
    resigned: bool = False
    strikes: int = 0
    struck_in_turn: int | None = None
    question: Question | None = None
    key: PlayerKey | None = None
    proposals: int = 0
    """How many the seat has made."""

    @property
    def vacant(self) -> bool:
        return self.player is None and self.bot is None

    @property
    def has_stand_in(self) -> bool:
        return self.player is not None and self.bot is not None and not self.resigned

    def copy(self) -> "Seat":
        return Seat(
            self.timer.copy(), self.player, self.bot, self.entropy, self.joined_at, self.resigned, self.strikes,
            self.struck_in_turn, self.question, self.key, self.proposals,
        )  # fmt: skip


@dataclass(slots=True)
class Match:
    """Treated as immutable once anyone else can see it: change a `copy`."""

    terms: Terms
    seats: list[Seat]
    state: Any
    """The game's own. None until the match starts, unless it is a fork."""
    status: Status = Status.OPEN
    seq: int = NO_EVENTS.seq
    hash: str = NO_EVENTS.hash
    at: int = 0
    chance_uses: int = 0
    paused_at: int | None = None
    time_paused: int = 0
    outcome: dict[str, Any] | None = None
    ahead: int = 0
    """By how much the log's times are ahead of the service's clock, since that was set back."""
    memo: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    """What has been worked out for this position."""
    signed_at: Mapping[str, int] = field(default_factory=dict)
    """The `seq` of each player's last signed event, which outlasts their seat. It is replaced, never changed."""
    timeouts: Mapping[int, Timeout] = field(default_factory=dict)
    """By `seq`, so that an event can be told from any later position. It is replaced, never changed."""
    proposal: Proposal | None = None
    """The one that is open."""
    pause_is_agreed: bool = False
    """The present pause, or else the last one, is the players' own."""
    trail: Trail | None = field(default=None, compare=False, repr=False)
    """What a take-back lays the table again from. Only a started match with `takebacks` has one."""
    looks: tuple[Look, ...] = ()
    active_at: int = 0
    """The time of the last event that is not a look. Silences and outages count from it."""
    past: "Past | None" = field(default=None, compare=False, repr=False)
    """What a rewind lays the table again from: the events since play began, while it lasts."""
    rewinds: tuple[Rewind, ...] = ()
    holds: tuple[Hold, ...] = ()
    hold: Hold | None = None
    """The one that has not been lifted."""
    time_paused_by_players: int = 0
    """In agreed pauses that are over."""

    def copy(self) -> "Match":
        return Match(
            self.terms, [seat.copy() for seat in self.seats], clone(self.state), self.status, self.seq, self.hash,
            self.at, self.chance_uses, self.paused_at, self.time_paused, self.outcome, self.ahead,
            signed_at=self.signed_at, timeouts=self.timeouts, looks=self.looks, active_at=self.active_at,
            proposal=self.proposal, pause_is_agreed=self.pause_is_agreed, trail=self.trail,
            past=self.past, rewinds=self.rewinds, holds=self.holds, hold=self.hold,
            time_paused_by_players=self.time_paused_by_players,
        )  # fmt: skip

    @property
    def id(self) -> str:
        return self.terms.id

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)

    @property
    def counted_events(self) -> int:
        """How many events count toward a limit."""
        return self.seq - len(self.looks)

    @property
    def finished(self) -> bool:
        return self.status is Status.FINISHED

    @property
    def rated(self) -> bool:
        """As far as its own log says."""
        return self.terms.rated and not self.rewinds

    @property
    def play_time(self) -> int:
        return (self.at if self.paused_at is None else self.paused_at) - self.time_paused

    @property
    def players(self) -> list[str]:
        return [] if self.terms.imported else [seat.player for seat in self.seats if seat.player]

    def seat_of(self, player: str | None) -> int | None:
        if player is not None and not self.terms.imported:
            for number, seat in enumerate(self.seats):
                if seat.player == player:
                    return number
        return None

    def other_people(self, seat: int) -> tuple[int, ...]:
        """The other seats that have a player who has not resigned."""
        return tuple(n for n, other in enumerate(self.seats) if n != seat and other.player and not other.resigned)

    def waiting_for(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.question and seat.question.awaited]

    def prompt(self, seat: int) -> Prompt | None:
        if self.seats[seat].question is None:
            return None
        if seat not in self.memo:
            self.memo[seat] = self.terms.game.prompt(self.state, seat)
        prompt: Prompt | None = self.memo[seat]
        return prompt

    def deadline(self, number: int) -> int | None:
        """In milliseconds since 1970, with the bank. Bots have none, and nobody has one during a pause."""
        seat = self.seats[number]
        question = seat.question
        if self.terms.clock and self.status is Status.RUNNING and question and question.awaited and not seat.bot:
            return seat.timer.deadline(question) + self.time_paused
        return None

    def shown_deadline(self, number: int) -> int | None:
        """By the service's clock."""
        deadline = self.deadline(number)
        return None if deadline is None else deadline - self.ahead
