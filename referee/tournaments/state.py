"""A tournament at one position of its log, and the fold that gives it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import msgspec

from eonlog.events.records import NO_EVENTS, Event, Head, Record

ID_PREFIX = "t"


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


@dataclass(frozen=True)
class Result:
    winners: list[str]
    """They share the table's point."""
    absent: list[str]
    seq: int
    hash: str
    """Of the match's last event."""


@dataclass
class Table:
    match: str
    players: list[str]
    """By seat."""
    result: Result | None = None
    decided_at: int = 0
    """The `seq` of `table_decided`."""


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
    stage: Stage = Stage.OPEN
    players: list[str] = field(default_factory=list)
    """In the order of their entry. From the start on, those who withdraw stay in it."""
    entries: Counter[str] = field(default_factory=Counter)
    withdrawn: dict[str, int] = field(default_factory=dict)
    """Each with the `seq` at which they went."""
    lot: str = ""
    """The hash of `tournament_started`, which orders players who are level."""
    planned_rounds: int | None = None
    rounds: list[Round] = field(default_factory=list)
    cancelled: bool = False
    ended_at: int | None = None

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

    def apply(self, event: Event, event_hash: str) -> None:
        """Raises `OutOfOrder`, so that neither a worker nor a forger can write what the rules do not allow."""
        _require(self.ended_at is None, "The tournament has ended.")
        data, is_running = event["data"], self.stage is Stage.RUNNING
        match event["type"]:
            case "tournament_created":
                _require(self.head == NO_EVENTS, "The tournament has been created already.")
            case "player_entered":
                self._enter(msgspec.convert(data["player"], str))
            case "player_withdrew":
                self._withdraw(data["player"], event["seq"])
            case "tournament_started":
                _require(self.stage is Stage.OPEN, "The tournament is not open.")
                self.stage, self.lot = Stage.RUNNING, event_hash
                self.planned_rounds = msgspec.convert(data["rounds"], int | None)
            case "round_paired":
                self._pair(data)
            case "round_started":
                _require(is_running and self.is_making_tables, "No round has just been paired.")
                self.rounds[-1].started_at = event["at"]
                self.rounds[-1].started_seq = event["seq"]
                self.rounds[-1].check_in_until = event["at"] + 1000 * self.terms.check_in_seconds
            case "check_in_extended":
                _require(is_running and bool(self.rounds) and not self.is_making_tables, "No round is being played.")
                self.rounds[-1].check_in_until = event["at"] + 1000 * self.terms.check_in_seconds
            case "table_decided":
                self._decide(data["match"], msgspec.convert(data, Result), event["seq"])
            case "tournament_cancelled":
                _require(self.stage is not Stage.FINISHED, "The tournament is finished.")
                self.stage, self.cancelled = Stage.FINISHED, True
            case "tournament_ended":
                _require(self.cancelled or self.is_between_rounds, "A round is still being played.")
                self.stage, self.ended_at = Stage.FINISHED, event["at"]
            case other:
                raise OutOfOrder(f"A tournament has no event of the type {other!r:.40}.")
        self.head = Head(event["seq"], event_hash)

    def _enter(self, player: str) -> None:
        _require(self.stage is Stage.OPEN and player not in self.players, "That player cannot enter now.")
        self.players.append(player)
        self.entries[player] += 1

    def _withdraw(self, player: str, seq: int) -> None:
        _require(self.stage is not Stage.FINISHED and player in self.active, "That player is not playing.")
        if self.stage is Stage.OPEN:
            self.players.remove(player)
        else:
            self.withdrawn[player] = seq

    def _pair(self, data: dict[str, Any]) -> None:
        _require(self.is_between_rounds, "The round before is still being played.")
        tables = [
            Table(msgspec.convert(each["match"], str), msgspec.convert(each["players"], list[str]))
            for each in data["tables"]
        ]
        paired = Round(len(self.rounds) + 1, tables, msgspec.convert(data["byes"], list[str]))
        _require(data["round"] == paired.number, "The rounds are not numbered in order.")
        _require(sorted(paired.players) == sorted(self.active), "The round does not have each player once.")
        sizes = range(self.terms.smallest_table, self.terms.table_size + 1)
        _require(all(len(table.players) in sizes for table in tables), "A table is too small or too large.")
        matches = [table.match for each in (*self.rounds, paired) for table in each.tables]
        _require(len(set(matches)) == len(matches), "One match stands for two tables.")
        self.rounds.append(paired)

    def _decide(self, match_id: str, result: Result, seq: int) -> None:
        table = next((table for table in self.undecided if table.match == match_id), None)
        if table is None or self.stage is not Stage.RUNNING or self.is_making_tables:
            raise OutOfOrder("No table of this round waits for that result.")
        _require({*result.winners, *result.absent} <= {*table.players}, "The result names someone of another table.")
        table.result, table.decided_at = result, seq
        for player in result.absent:
            self.withdrawn.setdefault(player, seq)


def before(created: Event) -> Tournament:
    """What the first event is applied to."""
    _require(created["type"] == "tournament_created", "The log does not begin with `tournament_created`.")
    return Tournament(created["match"], msgspec.convert(created["data"], Terms), created["at"])


def fold(events: Iterable[tuple[Record, Event]]) -> Tournament | None:
    tournament = None
    for record, event in events:
        tournament = tournament or before(event)
        tournament.apply(event, record.hash)
    return tournament


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise OutOfOrder(cause)
