"""Every type of event in each kind of log, and how it is replayed, verified and told.

What an event does to a match, and the sentences that tell of it, are in its effects. An entry holds the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from eonlog.events.records import Event
from eonlog.games.kit.trail import Trail
from eonlog.referee.match import Look, Match, PlayerKey, Proposal, ProposalKind, Status
from eonlog.referee.tournaments.state import Tournament, is_tournament


class LogKind(StrEnum):
    MATCH = "match"
    TOURNAMENT = "tournament"
    OPERATORS = "operators"

    @classmethod
    def of(cls, stream: str) -> "LogKind":
        return cls.OPERATORS if stream == cls.OPERATORS else cls.TOURNAMENT if is_tournament(stream) else cls.MATCH


@dataclass(frozen=True, slots=True)
class SignedAs:
    """What a player signs for an event: the command's name, and these fields of `data`."""

    command: str
    fields: tuple[str, ...] = ()
    service_may: bool = False
    """The service may give the command for a seat."""


@dataclass(frozen=True, slots=True, kw_only=True)
class EventType:
    """All but `settle` are for matches alone."""

    routine: bool = False
    """It never changes the match's status or who holds a seat."""

    answers: bool = False
    """Replay: it uses up its seat's prompt, so the seat's next one has a new id even if it asks the same."""
    settle: Callable[[Any, Event], None] | None = None
    """Replay: what it does to its log's state. In a match it runs after the effects, and before new prompts open."""

    repeated_by: str | None = None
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


def _begin_past(match: Match, event: Event) -> None:
    match.past = ()
    if match.terms.takebacks:
        match.trail = Trail.begin(match.seq, match.state)


def _note_own_action(match: Match, event: Event) -> None:
    if event["data"]["by"] == "player":
        match.seats[event["seat"]].strikes = 0
        if match.proposal and match.proposal.seat == event["seat"]:
            match.proposal = None


def _open_proposal(match: Match, event: Event) -> None:
    seat, data, proposal_id = event["seat"], event["data"], f"{match.seq}-{match.hash[:16]}"
    kind, asked = ProposalKind(data["kind"]), match.other_people(seat)
    match.proposal = Proposal(proposal_id, match.seq, kind, seat, asked, match.play_time, data.get("to"))


def _stop_asking(match: Match, event: Event) -> None:
    """A seat that resigns is asked no longer. That must not carry a proposal which could not be made now."""
    if proposal := match.proposal and match.proposal.without(event["seat"]):
        lacks_consent = match.rated and not match.other_people(proposal.seat)
        is_held_up = not proposal.waiting_for and match.status is Status.PAUSED and not match.pause_is_agreed
        lapses = (
            proposal.seat == event["seat"] or is_held_up or (lacks_consent and proposal.kind is ProposalKind.CALL_OFF)
        )
        match.proposal = None if lapses else proposal


def _keep_look(match: Match, event: Event) -> None:
    match.looks = (*match.looks, Look(match.seq, match.at, event["data"]["account"]))


def _keep_outcome(match: Match, event: Event) -> None:
    match.outcome = event["data"]["outcome"]


MATCH_EVENTS = {
    "match_created": EventType(),
    "player_joined": EventType(
        settle=_keep_key,
        repeated_by="join",
        signed_as=SignedAs("join", ("entropy", "public_key", "signed_only")),
        names_player=True,
    ),
    "player_left": EventType(repeated_by="leave", signed_as=SignedAs("leave", service_may=True), names_player=True),
    "seat_declined": EventType(repeated_by="decline", names_player=True),
    "seats_filled": EventType(repeated_by="fill"),
    "match_started": EventType(settle=_begin_past),
    "action_taken": EventType(
        routine=True,
        answers=True,
        settle=_note_own_action,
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
    "player_resigned": EventType(
        settle=_stop_asking, repeated_by="resign", signed_as=SignedAs("resign", service_may=True)
    ),
    "player_returned": EventType(repeated_by="take_seat_back", signed_as=SignedAs("return")),
    "proposal_made": EventType(
        routine=True,
        settle=_open_proposal,
        repeated_by="propose",
        wrong_data="The proposal is not the one that the rules give: `{place}` differs.",
        signed_as=SignedAs("propose", ("kind",)),
    ),
    "proposal_answered": EventType(
        routine=True, repeated_by="reply", signed_as=SignedAs("reply", ("proposal", "accept"))
    ),
    "consent_presumed": EventType(routine=True, repeated_by="presume_consent"),
    "move_taken_back": EventType(
        routine=True, wrong_data="The take-back is not the one that was agreed: `{place}` differs."
    ),
    "secrets_read": EventType(routine=True, settle=_keep_look, repeated_by="look"),
    "match_rewound": EventType(repeated_by="rewind"),
    "match_paused": EventType(repeated_by="pause"),
    "match_resumed": EventType(repeated_by="resume", signed_as=SignedAs("resume")),
    "match_cancelled": EventType(repeated_by="cancel"),
    "match_ended": EventType(
        settle=_keep_outcome,
        repeated_by="abandon",
        wrong_data="The outcome is not the one that the rules give: `{place}` differs.",
    ),
}

_TOURNAMENT_EVENTS = {
    "tournament_created": EventType(settle=Tournament.create),
    "player_entered": EventType(settle=Tournament.enter),
    "player_withdrew": EventType(settle=Tournament.withdraw),
    "tournament_started": EventType(settle=Tournament.start),
    "round_paired": EventType(settle=Tournament.pair),
    "round_started": EventType(settle=Tournament.start_round),
    "check_in_extended": EventType(settle=Tournament.extend_check_in),
    "table_decided": EventType(settle=Tournament.decide),
    "table_given_up": EventType(settle=Tournament.give_up),
    "player_removed": EventType(settle=Tournament.remove),
    "table_ruled": EventType(settle=Tournament.rule),
    "table_dealt_again": EventType(settle=Tournament.deal_again),
    "tournament_cancelled": EventType(settle=Tournament.cancel),
    "tournament_expired": EventType(settle=Tournament.expire),
    "tournament_ended": EventType(settle=Tournament.end),
}

_OPERATORS_ACTS = (
    "token_created", "token_replaced", "token_revoked", "key_rotated", "ledger_origin_started",
    "secrets_read", "talk_read", "command_repeated", "tournament_cancelled",
    "match_rewound",
    "match_paused", "match_resumed", "match_cancelled", "match_voided", "match_imported", "match_closed",
    "invitation_created", "invitation_revoked", "report_closed", "player_erased", "title_removed",
    "player_renamed", "player_suspended", "player_reinstated", "token_given", "packs_allowed",
    "result_corrected", "player_exported", "player_removed", "table_ruled",
    "tournament_closed", "log_resumed", "damage_closed", "revocations_reapplied",
)  # fmt: skip

EVENT_TYPES = {
    LogKind.MATCH: MATCH_EVENTS,
    LogKind.TOURNAMENT: _TOURNAMENT_EVENTS,
    LogKind.OPERATORS: dict.fromkeys(_OPERATORS_ACTS, EventType()),
}
