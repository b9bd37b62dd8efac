"""How a finished match came out, read from its events without the game's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from eonlog.events.records import Event
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT


@dataclass(frozen=True)
class Result:
    """It is stored in the ledger for good: a new field needs a default."""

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
    )
