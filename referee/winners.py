"""Who won a finished match, and who forfeited it. Ratings and tournaments both ask here."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import msgspec

from eonlog.events.records import Event
from eonlog.referee.effects import PlayerReturned, StandInSeated


class Ruling(msgspec.Struct, omit_defaults=True):
    """As the API shows it."""

    kind: Literal["void", "result"]
    reason: str
    at: str
    winners: list[int] | None = None


def winners_of(logged: Sequence[int], rulings: Sequence[Ruling]) -> list[int]:
    """`logged` are the winners in the log's outcome. The last ruling counts, and nobody wins a void match."""
    return list(rulings[-1].winners or () if rulings else logged)


def is_void(rulings: Sequence[Ruling]) -> bool:
    return bool(rulings) and rulings[-1].kind == "void"


class Conduct(NamedTuple):
    idle: list[int]
    """The seats whose player never moved."""
    forfeited: list[int]
    """The seats whose player walked away, or left most of the moves to a stand-in."""


def conduct_of(events: Sequence[Event], players: Sequence[int], resigned: Collection[int]) -> Conduct:
    """Read from a finished match's events, without the game's rules. `players` are the seats that people took."""
    moves: Counter[tuple[int, str]] = Counter()
    stood_in: set[int] = set()
    awaited: set[int] = set()
    is_paused = is_agreed = False
    for event in events:
        if event["type"] == "action_taken":
            moves[event["seat"], event["data"]["by"]] += 1
        elif event["type"] in ("match_paused", "match_resumed"):
            is_paused, is_agreed = event["type"] == "match_paused", "proposal" in event["data"]
        for effect in event["effects"]:
            if effect["type"] == StandInSeated.stored_as:
                stood_in.add(effect["public"]["seat"])
            elif effect["type"] == PlayerReturned.stored_as:
                stood_in.discard(effect["public"]["seat"])
        for ask in event.get("asks", ()):
            (awaited.add if ask.get("urgency") in ("required", "lapsing") else awaited.discard)(ask["seat"])
    is_abandoned = events[-1]["data"]["outcome"]["reason"] == "abandoned"
    # A match that is abandoned with no timeout waited in vain for a month.
    gone = stood_in | awaited if is_abandoned and not is_paused else stood_in
    people = {seat for seat in players if seat not in resigned}
    if is_abandoned and is_paused and is_agreed and len(people) == 1:
        gone |= people  # Bots are not asked, so this pause was one player's alone.
    idle = [seat for seat in players if not moves[seat, "player"]]
    return Conduct(idle, [seat for seat in players if seat in gone or moves[seat, "bot"] > moves[seat, "player"]])


def is_decided(reason: str, forfeited: Collection[int]) -> bool:
    return bool(forfeited) if reason == "abandoned" else reason != "cancelled"


def first_place(seats: int, winners: Collection[int], gone: Collection[int]) -> list[int]:
    """Of a decided match. Those that are `gone` resigned or forfeited. If no winner stayed, all who did are level."""
    stayers = [seat for seat in range(seats) if seat not in gone]
    return [seat for seat in stayers if seat in winners] or stayers
