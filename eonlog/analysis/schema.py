"""The four tables. Each column's type and meaning is declared here, and nowhere else."""

from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

import msgspec


class MatchRow(msgspec.Struct, kw_only=True):
    """One row for each match."""

    match: Annotated[str, "VARCHAR", "The match's id"]
    game: Annotated[str, "VARCHAR", "The game's id, such as `epoch`"]
    rules: Annotated[int, "INTEGER", "The version of the game's rules"]
    referee: Annotated[int, "INTEGER", "The version of the referee"]
    pack: Annotated[str, "VARCHAR", "The name of the pack of cards"]
    seats: Annotated[int, "INTEGER", "How many seats it has"]
    visibility: Annotated[str, "VARCHAR", "`public` or `private`"]
    creator: Annotated[str | None, "VARCHAR", "The account that created it"]
    parent: Annotated[str | None, "VARCHAR", "For a fork, the match that it goes on from"]
    clock_seconds: Annotated[int | None, "INTEGER", "The allowance for a decision or turn. Null with no clock"]
    clock_bank: Annotated[int | None, "INTEGER", "Each seat's reserve, in seconds. Null with no clock"]
    created_at: Annotated[int, "TIMESTAMP", "When it was created"]
    started_at: Annotated[int | None, "TIMESTAMP", "When play began, if it did"]
    ended_at: Annotated[int | None, "TIMESTAMP", "When it ended. Null for an unfinished log"]
    reason: Annotated[
        str | None, "VARCHAR", "How it ended: `rules`, `turn_limit`, `resignation`, `abandoned` or `cancelled`"
    ]
    winners: Annotated[
        list[int] | None, "INTEGER[]", "The seats that won, by the last ruling if there is one. Empty if none did"
    ]
    events: Annotated[int, "INTEGER", "How many events it has"]
    hash: Annotated[str, "VARCHAR", "The hash of its last event"]
    options: Annotated[dict[str, Any], "JSON", "The game's options"]
    terms: Annotated[dict[str, Any], "JSON", "All the `data` of `match_created`"]
    voided: Annotated[bool, "BOOLEAN", "Whether the last ruling on it is a void"] = False
    ruling: Annotated[str | None, "VARCHAR", "The reason for the last ruling. Null if it has none"] = None


class SeatRow(msgspec.Struct, kw_only=True):
    """One row for each seat of a match."""

    match: Annotated[str, "VARCHAR", "The match's id"]
    game: Annotated[str, "VARCHAR", "The game's id"]
    seat: Annotated[int, "INTEGER", "Counted from 0"]
    player: Annotated[str | None, "VARCHAR", "The id of the account that held it last. Logs hold no names"] = None
    bot: Annotated[str | None, "VARCHAR", "The level, if it is a bot's own seat"] = None
    won: Annotated[bool | None, "BOOLEAN", "Whether it is among the winners. Null for an unfinished log or a void"] = (
        None
    )
    score: Annotated[int | None, "BIGINT", "Its score when the match ended"] = None
    breakdown: Annotated[dict[str, int] | None, "JSON", "The parts of that score, by name"] = None
    resigned: Annotated[bool, "BOOLEAN", "Whether its player resigned"] = False
    stand_in: Annotated[bool, "BOOLEAN", "Whether a bot had it at the end because its player timed out"] = False
    actions: Annotated[int, "INTEGER", "Its moves, without timeouts and a stand-in's moves"] = 0
    timeouts: Annotated[int, "INTEGER", "How often its time ran out"] = 0


class EventRow(msgspec.Struct, kw_only=True):
    """One row for each event. A fork has its own events only."""

    match: Annotated[str, "VARCHAR", "The match's id"]
    game: Annotated[str, "VARCHAR", "The game's id"]
    seq: Annotated[int, "INTEGER", "Its number in the match, from 1"]
    time: Annotated[int, "TIMESTAMP", "Its `at`"]
    type: Annotated[str, "VARCHAR", "Such as `action_taken` or `timed_out`"]
    seat: Annotated[int | None, "INTEGER", "Whose event it is, if anyone's"]
    player: Annotated[str | None, "VARCHAR", "The account that held that seat then"]
    action: Annotated[str | None, "VARCHAR", "The action that was taken, or that a timeout played"]
    sent_by: Annotated[str | None, "VARCHAR", "Its `by`, such as `player` or `bot`"]
    data: Annotated[dict[str, Any], "JSON", "All its `data`, such as an action's `args`"]
    hash: Annotated[str, "VARCHAR", "Its hash"]
    taken_back: Annotated[bool, "BOOLEAN", "Whether a take-back or a rewind undid its play"] = False


class EffectRow(msgspec.Struct, kw_only=True):
    """One row for each effect of an event."""

    match: Annotated[str, "VARCHAR", "The match's id"]
    game: Annotated[str, "VARCHAR", "The game's id"]
    seq: Annotated[int, "INTEGER", "Its event's number"]
    number: Annotated[int, "INTEGER", "Its place in that event, from 0"]
    time: Annotated[int, "TIMESTAMP", "Its event's time"]
    type: Annotated[str, "VARCHAR", "Such as `cards_traded`. Two games may use one name"]
    seat: Annotated[int | None, "INTEGER", "Its field `seat`, if it has one"]
    fields: Annotated[dict[str, Any], "JSON", "All its fields, public and secret"]
    secret_fields: Annotated[list[str], "VARCHAR[]", "The names of those that were secret during play"]
    seen_by: Annotated[list[int] | None, "INTEGER[]", "The seats that saw those. Null if it has none"]
    taken_back: Annotated[bool, "BOOLEAN", "Whether a take-back or a rewind undid it. Never the referee's"] = False


TABLES: dict[str, type[msgspec.Struct]] = {
    "matches": MatchRow,
    "seats": SeatRow,
    "events": EventRow,
    "effects": EffectRow,
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """In DuckDB. A row holds a `TIMESTAMP` as milliseconds since 1970."""
    meaning: str


def columns(table: str) -> list[Column]:
    hints = get_type_hints(TABLES[table], include_extras=True)
    return [Column(name, *hints[name].__metadata__) for name in TABLES[table].__struct_fields__]
