"""Every type of event in a match's log, and how each is replayed, verified and told.

What an event does to a match, and the sentences that tell of it, are in its effects. An entry holds the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass

from eonlog.events.records import Event
from eonlog.referee.match import Match, PlayerKey


@dataclass(frozen=True, slots=True)
class SignedAs:
    """What a player signs for an event: the command's name, and these fields of `data`."""

    command: str
    fields: tuple[str, ...] = ()
    service_may: bool = False
    """The service may give the command for a seat."""


@dataclass(frozen=True, slots=True, kw_only=True)
class EventType:
    routine: bool = False
    """It never changes the match's status or who holds a seat."""

    answers: bool = False
    """Replay: it uses up its seat's prompt, so the seat's next one has a new id even if it asks the same."""
    settle: Callable[[Match, Event], None] | None = None
    """Replay: what it does to the match beyond its effects. It runs after them, and before the new prompts open."""

    repeated_by: str | None
    """Verification: the function of `recorded_commands` that gives its command again, or None if it has no command
    that can follow an earlier event. It is a name, since commands write through this module and cannot be imported."""
    wrong_data: str | None = None
    """Verification: what to say if `data` is not the referee's. `{place}` is where they first differ."""

    signed_as: SignedAs | None = None
    """With a `seat`, it records a command of that seat's player, who may sign it."""

    secret_data: bool = False
    """Telling: only a viewer who sees its seat's secrets is shown its `data`."""
    names_player: bool = False
    """Telling: its seat goes by the name of `data.player`, since the seat may have changed hands since."""


def _keep_key(match: Match, event: Event) -> None:
    data = event["data"]
    if "public_key" in data:
        match.seats[event["seat"]].key = PlayerKey(data["public_key"], data.get("signed_only", False))


def _clear_strikes(match: Match, event: Event) -> None:
    if event["data"]["by"] == "player":
        match.seats[event["seat"]].strikes = 0


def _keep_outcome(match: Match, event: Event) -> None:
    match.outcome = event["data"]["outcome"]


EVENT_TYPES: dict[str, EventType] = {
    "match_created": EventType(repeated_by=None),
    "player_joined": EventType(
        settle=_keep_key,
        repeated_by="join",
        signed_as=SignedAs("join", ("entropy", "public_key", "signed_only")),
        names_player=True,
    ),
    "player_left": EventType(repeated_by="leave", signed_as=SignedAs("leave", service_may=True), names_player=True),
    "match_started": EventType(repeated_by=None),
    "action_taken": EventType(
        routine=True,
        answers=True,
        settle=_clear_strikes,
        repeated_by="act",
        wrong_data="The answer is not in the form that the prompt gives it.",
        signed_as=SignedAs("act", ("prompt", "action", "args")),
        secret_data=True,
    ),
    "timed_out": EventType(
        answers=True,
        repeated_by="time_out",
        wrong_data="The answer is not the prompt's default.",
        secret_data=True,
    ),
    "phase_resolved": EventType(routine=True, repeated_by="resolve"),
    "deadline_extended": EventType(routine=True, repeated_by="extend_deadline"),
    "outage_credited": EventType(routine=True, repeated_by="credit_outages"),
    "clock_set_back": EventType(routine=True, repeated_by="set_clock_back"),
    "player_resigned": EventType(repeated_by="resign", signed_as=SignedAs("resign", service_may=True)),
    "player_returned": EventType(repeated_by="take_seat_back", signed_as=SignedAs("return")),
    "match_paused": EventType(repeated_by="pause"),
    "match_resumed": EventType(repeated_by="resume", signed_as=SignedAs("resume")),
    "match_cancelled": EventType(repeated_by="cancel"),
    "match_ended": EventType(
        settle=_keep_outcome,
        repeated_by="abandon",
        wrong_data="The outcome is not the one that the rules give: `{place}` differs.",
    ),
}
