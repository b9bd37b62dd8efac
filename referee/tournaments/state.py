"""A tournament at one position of its log."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import msgspec

from eonlog.events.records import NO_EVENTS, Event, Head
from eonlog.referee.strict import Entry

ID_PREFIX = "t"
VERSION = 2
"""Of new tournaments. An older one keeps its results and standings, and its pairings are not checked."""
RULING_TYPES = ("player_removed", "table_ruled")
"""The only events that may follow `tournament_ended`."""
EXPIRES_AFTER_MS = 30 * 24 * 3600 * 1000
"""An open tournament that has had no event for this long. The service adds the time of its outages."""


def is_tournament(stream: str) -> bool:
    return stream.startswith(f"{ID_PREFIX}_")


class System(StrEnum):
    SWISS = "swiss"
    ROUND_ROBIN = "round_robin"


class Stage(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    FINISHED = "finished"


class OutOfOrder(ValueError):
    """An event that cannot follow those before it."""


@dataclass(frozen=True)
class Terms:
    """The `data` of `tournament_created`."""

    creator: str
    game: str
    system: System
    rounds: int | None
    table_size: int
    smallest_table: int
    clock: dict[str, Any]
    options: dict[str, Any]
    check_in_seconds: int
    version: int = 1
    """Of the rules that it is run by. Release 1.1 recorded none."""
    strict: bool = False
    pack: str = "standard"
    pack_hash: str | None = None
    """From version 2. Every table has these cards, whatever comes to bear the pack's name."""
    private_pack: bool = False
    """Then its tables are private matches."""


@dataclass(frozen=True)
class Result:
    winners: list[str]
    """They share the table's point."""
    absent: list[str]
    seq: int
    hash: str
    """Of the match's last event."""


@dataclass(frozen=True)
class Removal:
    """`player_removed`."""

    seq: int
    at: int
    by: str
    reason: str
    player: str
    disqualified: bool


@dataclass(frozen=True)
class TableRuling:
    """`table_ruled`."""

    seq: int
    at: int
    by: str
    reason: str
    match: str
    winners: list[str]
    entry: tuple[int, int] | None = None
    """If it carries over a ruling on the match: the time and `seq` of that entry of the operators' log."""


@dataclass
class Table:
    match: str
    players: list[str]
    """By seat."""
    result: Result | None = None
    decided_at: int = 0
    """The `seq` of `table_decided`."""
    deal_numbers: dict[str, int] = field(default_factory=dict)
    """For each player, which of their deals this is. One that never came about counts too."""
    replaced: list["Table"] = field(default_factory=list)
    """What this table was before each time that it was dealt again. Their results name who was absent."""
    dealt_again_at: int = 0

    def again(self, match: str, absent: list[str]) -> "Table":
        """For those who came, in the same order."""
        numbers = {player: self.deal_numbers[player] + 1 for player in self.players if player not in absent}
        return Table(match, list(numbers), deal_numbers=numbers, replaced=[*self.replaced, replace(self, replaced=[])])

    rulings: list[TableRuling] = field(default_factory=list)
    is_given_up: bool = False
    """Its match's log was damaged or closed, so `result` is empty and names no event."""

    @property
    def outcome(self) -> Result | None:
        """What counts in the standings: `result` is how its match ended, and the last ruling goes over that."""
        if not self.rulings:
            return self.result
        winners = self.rulings[-1].winners
        absent = [player for player in self.result.absent if player not in winners] if self.result else []
        return Result(winners, absent, 0, "")

    def winners_by(self, seats: Sequence[int] | None) -> list[str]:
        """Who shares its point by a ruling on its match: nobody if that is void (None), and everyone in a draw."""
        if seats is None:
            return []
        return [player for seat, player in enumerate(self.players) if seat in seats or not seats]


@dataclass
class Round:
    number: int
    tables: list[Table]
    byes: list[str]
    started_at: int | None = None
    """None until its tables have been made."""
    started_seq: int = 0
    check_in_until: int = 0

    @property
    def undecided(self) -> list[Table]:
        return [table for table in self.tables if table.result is None]

    @property
    def players(self) -> list[str]:
        return [player for table in self.tables for player in table.players] + self.byes


@dataclass
class Tournament:
    id: str
    terms: Terms
    created_at: int
    head: Head = NO_EVENTS
    at: int = 0
    """Of its last event."""
    stage: Stage = Stage.OPEN
    players: list[str] = field(default_factory=list)
    """In the order of their entry. From the start on, those who withdraw stay in it."""
    entries: Counter[str] = field(default_factory=Counter)
    signed_entries: dict[str, Entry] = field(default_factory=dict)
    """If it is strict: each player's last."""
    deal_numbers: Counter[str] = field(default_factory=Counter)
    """Of each player's last deal."""
    withdrawn: dict[str, int] = field(default_factory=dict)
    """Each with the `seq` at which they went."""
    lot: str = ""
    """The hash of `tournament_started`, which orders players who are level."""
    planned_rounds: int | None = None
    rounds: list[Round] = field(default_factory=list)
    cancelled: bool = False
    expired: bool = False
    """It was cancelled because nobody started it."""
    ended_at: int | None = None
    ending: Head | None = None
    """Of `tournament_ended`. Only rulings can follow it."""
    removed: dict[str, Removal] = field(default_factory=dict)
    rulings: list[Removal | TableRuling] = field(default_factory=list)
    """Oldest first."""

    def table_of(self, match: str) -> Table | None:
        """Of a round that has started."""
        return next((table for each in self.started_rounds for table in each.tables if table.match == match), None)

    @property
    def disqualified(self) -> list[str]:
        return [player for player, removal in self.removed.items() if removal.disqualified]

    @property
    def active(self) -> list[str]:
        return [player for player in self.players if player not in self.withdrawn]

    @property
    def started_rounds(self) -> list[Round]:
        return [each for each in self.rounds if each.started_at is not None]

    @property
    def undecided(self) -> list[Table]:
        return self.rounds[-1].undecided if self.rounds else []

    @property
    def is_making_tables(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].started_at is None

    @property
    def is_between_rounds(self) -> bool:
        return self.stage is Stage.RUNNING and not self.is_making_tables and not self.undecided

    @property
    def deals(self) -> list[Table]:
        """Every table, and before each those that it has replaced."""
        return [deal for each in self.rounds for table in each.tables for deal in (*table.replaced, table)]

    def must_deal_again(self, table: Table, absent: list[str]) -> bool:
        enough_came = len(table.players) - len(absent) >= self.terms.smallest_table
        return self.terms.version >= 2 and bool(absent) and enough_came and not table.rulings

    # What each event does. They raise `OutOfOrder`, so that nobody can write what the rules do not allow.

    def create(self, event: Event) -> None:
        require(event["seq"] == 1, "The tournament has been created already.")

    def enter(self, event: Event) -> None:
        player = msgspec.convert(event["data"]["player"], str)
        require(self.stage is Stage.OPEN and player not in self.players, "That player cannot enter now.")
        require(player not in self.removed, "That player has been removed.")
        if self.terms.strict:
            self.signed_entries[player] = msgspec.convert(event["data"], Entry)
        self.players.append(player)
        self.entries[player] += 1

    def withdraw(self, event: Event) -> None:
        player = event["data"]["player"]
        require(self.stage is not Stage.FINISHED and player in self.active, "That player is not playing.")
        if self.stage is Stage.OPEN:
            self.players.remove(player)
        else:
            self.withdrawn[player] = event["seq"]

    def start(self, event: Event) -> None:
        require(self.stage is Stage.OPEN, "The tournament is not open.")
        self.stage, self.lot = Stage.RUNNING, self.head.hash
        self.planned_rounds = msgspec.convert(event["data"]["rounds"], int | None)

    def pair(self, event: Event) -> None:
        require(self.is_between_rounds, "The round before is still being played.")
        data = event["data"]
        tables = [
            Table(msgspec.convert(each["match"], str), msgspec.convert(each["players"], list[str]))
            for each in data["tables"]
        ]
        paired = Round(len(self.rounds) + 1, tables, msgspec.convert(data["byes"], list[str]))
        require(data["round"] == paired.number, "The rounds are not numbered in order.")
        require(sorted(paired.players) == sorted(self.active), "The round does not have each player once.")
        sizes = range(self.terms.smallest_table, self.terms.table_size + 1)
        require(all(len(table.players) in sizes for table in tables), "A table is too small or too large.")
        matches = [table.match for table in (*self.deals, *tables)]
        require(len(set(matches)) == len(matches), "One match stands for two tables.")
        self.deal_numbers.update(player for table in tables for player in table.players)
        for table in tables:
            table.deal_numbers = {player: self.deal_numbers[player] for player in table.players}
        self.rounds.append(paired)

    def start_round(self, event: Event) -> None:
        require(self.stage is Stage.RUNNING and self.is_making_tables, "No round has just been paired.")
        self.rounds[-1].started_at, self.rounds[-1].started_seq = event["at"], event["seq"]
        self.extend_check_in(event)

    def extend_check_in(self, event: Event) -> None:
        is_playing = self.stage is Stage.RUNNING and bool(self.rounds) and not self.is_making_tables
        require(is_playing, "No round is being played.")
        self.rounds[-1].check_in_until = event["at"] + 1000 * self.terms.check_in_seconds

    def decide(self, event: Event) -> None:
        result, match = msgspec.convert(event["data"], Result), event["data"]["match"]
        table = next((table for each in self.rounds[-1:] for table in each.tables if table.match == match), None)
        if table is None or table.result or self.stage is not Stage.RUNNING or self.is_making_tables:
            raise OutOfOrder("No table of this round waits for that result.")
        require({*result.winners, *result.absent} <= {*table.players}, "The result names someone of another table.")
        table.result, table.decided_at = result, event["seq"]
        for player in result.absent:
            self.withdrawn.setdefault(player, event["seq"])

    def give_up(self, event: Event) -> None:
        table = self.table_of(event["data"]["match"])
        if table is None or table.result or self.stage is not Stage.RUNNING:
            raise OutOfOrder("No table of this round waits for that match.")
        table.result, table.decided_at, table.is_given_up = Result([], [], 0, ""), event["seq"], True

    def remove(self, event: Event) -> None:
        removal = msgspec.convert(event["data"] | {"seq": event["seq"], "at": event["at"]}, Removal)
        player = removal.player
        require(player in self.entries, "That player never entered.")
        require(player not in self.disqualified, "That player has been disqualified already.")
        can_play_on = player not in self.removed and self.stage is not Stage.FINISHED
        require(removal.disqualified or can_play_on, "That player has no round left to be removed from.")
        if player in self.active and self.stage is not Stage.FINISHED:
            self.withdraw(event)
        if removal.disqualified and player not in self.players:  # Gone before the start, they still have a row.
            self.withdrawn[player] = removal.seq
        self.removed[player] = removal
        self.rulings.append(removal)

    def rule(self, event: Event) -> None:
        ruling = msgspec.convert(event["data"] | {"seq": event["seq"], "at": event["at"]}, TableRuling)
        table = self.table_of(ruling.match)
        if table is None or (self.cancelled and not table.outcome):
            raise OutOfOrder("The ruling is on no table that counts.")
        require(ruling.by not in table.players, "A player has ruled on their own table.")
        in_seat_order = [player for player in table.players if player in ruling.winners]
        require(ruling.winners == in_seat_order, "The winners are not players of that table, in the order of seats.")
        table.rulings.append(ruling)
        self.rulings.append(ruling)

    def deal_again(self, event: Event) -> None:
        """The table is decided as after any no-show, and another takes its place."""
        data, waiting = event["data"], self.undecided
        self.decide(event | {"data": data | {"winners": []}})
        table = next(table for table in waiting if table.match == data["match"])
        again = table.again(msgspec.convert(data["new_match"], str), data["absent"])
        require(self.must_deal_again(table, data["absent"]), "That table cannot be dealt again.")
        require(all(deal.match != again.match for deal in self.deals), "One match stands for two tables.")
        tables, again.dealt_again_at = self.rounds[-1].tables, event["at"]
        tables[tables.index(table)] = again
        self.deal_numbers.update(again.players)
        self.extend_check_in(event)

    def cancel(self, event: Event) -> None:
        require(self.stage is not Stage.FINISHED, "The tournament is finished.")
        self.stage, self.cancelled = Stage.FINISHED, True

    def expire(self, event: Event) -> None:
        require(self.stage is Stage.OPEN, "Only an open tournament can expire.")
        self.stage, self.cancelled, self.expired = Stage.FINISHED, True, True

    def end(self, event: Event) -> None:
        require(self.cancelled or self.is_between_rounds, "A round is still being played.")
        self.stage, self.ended_at, self.ending = Stage.FINISHED, event["at"], self.head


def require(holds: bool, cause: str) -> None:
    if not holds:
        raise OutOfOrder(cause)
