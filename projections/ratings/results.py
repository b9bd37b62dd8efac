"""How a finished match came out, read from its events without the game's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eonlog.events.records import Event
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT
from eonlog.referee.winners import Ruling, conduct_of, is_void, winners_of


@dataclass(frozen=True)
class Result:
    """How a match came out. Results are stored in the ledger for good, so a new field needs a default."""

    game: str
    pack: str
    private: bool
    fork: bool
    reason: str
    seats: list[str]
    """For each seat its player's id, `bot:LEVEL`, or `open` if nobody took it."""
    winners: list[int]
    resigned: list[int]
    events: int
    milliseconds: int
    """From the start to the end, without pauses."""
    ended_at: int
    rated: bool = True
    idle: list[int] = field(default_factory=list)
    """The seats whose player never moved."""
    forfeited: list[int] = field(default_factory=list)
    """The seats whose player walked away, or left most of the moves to a stand-in."""
    deserted: list[int] = field(default_factory=list)
    """From referee 3: the idle seats whose player resigned or stayed away after the deal."""
    referee: int = 1


@dataclass(frozen=True)
class RuledResult(Result):
    """A result whose winners an operator has ruled. It is never stored."""


def as_ruled(result: Result, rulings: Sequence[Ruling]) -> Result:
    """The result after operators' rulings.

    A seat that left is not penalised if it is declared a winner, or the match a draw.
    """
    if not rulings:
        return result
    winners = winners_of(result.winners, rulings)
    left: dict[str, Any] = {
        name: [seat for seat in getattr(result, name) if winners and seat not in winners]
        for name in ("resigned", "forfeited", "deserted")
    }
    return replace(RuledResult(**vars(result)), winners=winners, rated=result.rated and not is_void(rulings), **left)


def result_of(events: Sequence[Event]) -> Result:
    terms, outcome = events[0]["data"], events[-1]["data"]["outcome"]
    seats, resigned = list(terms["seats"]), []
    played, running_since = 0, None
    for event in events:
        match event["type"]:
            case "player_joined":
                seats[event["seat"]] = event["data"]["player"]
            case "player_left":
                seats[event["seat"]] = OPEN_SEAT
            case "seats_filled":
                for seat in event["data"]["seats"]:
                    seats[seat] = BOT_PREFIX + event["data"]["bot"]
            case "player_resigned":
                resigned.append(event["seat"])
            case "match_started" | "match_resumed":
                running_since = event["at"]
            case "match_paused" | "match_ended" if running_since is not None:
                played, running_since = played + event["at"] - running_since, None
    return Result(
        game=terms["game"],
        pack=terms["pack"],
        private=terms["visibility"] != "public",
        fork="parent" in terms,
        reason=outcome["reason"],
        seats=seats,
        winners=outcome["winners"],
        resigned=resigned,
        events=len(events),
        milliseconds=played,
        ended_at=events[-1]["at"],
        rated=terms.get("rated", True) and all(event["type"] != "match_rewound" for event in events),
    )


def with_conduct(result: Result, events: Sequence[Event]) -> Result:
    """The result, with which players were idle or left.

    Results that release 1.0 stored lack this, and count as they did.
    """
    players = [seat for seat, who in enumerate(result.seats) if who != OPEN_SEAT and not who.startswith(BOT_PREFIX)]
    idle, forfeited = conduct_of(events, players, result.resigned)
    referee = events[0]["data"].get("referee", 1)
    deserted = [seat for seat in idle if seat in (*forfeited, *result.resigned)] if referee >= 3 else []
    return replace(result, idle=idle, forfeited=forfeited, deserted=deserted, referee=referee)
