"""Every type of event in each kind of log, and how it is replayed, verified and told.

What an event does to a match, and the sentences that tell of it, are in its effects. An entry holds the rest.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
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


@dataclass(frozen=True, slots=True)
class EventType:
    """Of the fields that are given by keyword, all but `settle` are for matches alone."""

    meaning: str
    data: str = ""
    """What its `data` holds. This and `meaning` are for the manual."""

    _: KW_ONLY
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
    "match_created": EventType(
        "The match's terms are fixed, and the service commits to a secret seed.", "The match's terms"
    ),
    "player_joined": EventType(
        "A player takes a seat.",
        "`player`; `entropy` if they sent any; `public_key` and `signed_only` if they have a key",
        settle=_keep_key,
        repeated_by="join",
        signed_as=SignedAs("join", ("entropy", "public_key", "signed_only")),
        names_player=True,
    ),
    "player_left": EventType(
        "A player gives up their seat before the start.",
        "`player`",
        repeated_by="leave",
        signed_as=SignedAs("leave", service_may=True),
        names_player=True,
    ),
    "seat_declined": EventType(
        "A player turns down a reserved seat, which cancels the match.",
        "`player`",
        repeated_by="decline",
        names_player=True,
    ),
    "seats_filled": EventType(
        "The creator gives the free seats to bots.", "`seats`, and `bot`, which is their level", repeated_by="fill"
    ),
    "match_started": EventType("The last seat is filled. The event's effects set up the table.", settle=_begin_past),
    "action_taken": EventType(
        "A seat answers its prompt.",
        "`prompt`, `action`, `args`, and `by`: `player` or `bot`",
        routine=True,
        answers=True,
        settle=_note_own_action,
        repeated_by="act",
        wrong_data="The answer is not in the form that the prompt gives it.",
        signed_as=SignedAs("act", ("prompt", "action", "args")),
        secret_data=True,
    ),
    "timed_out": EventType(
        "A seat's time runs out, and the prompt's default is played.",
        "`prompt`, `action`, `args`, and the `deadline` in milliseconds",
        answers=True,
        repeated_by="time_out",
        wrong_data="The answer is not the prompt's default.",
        secret_data=True,
    ),
    "phase_resolved": EventType(
        "The rules close a phase in which no seat is waited for.", "`phase`", routine=True, repeated_by="resolve"
    ),
    "deadline_extended": EventType(
        "A seat gets more time, since its deadline fell in an outage.",
        "`missed`, which is that deadline",
        routine=True,
        repeated_by="extend_deadline",
    ),
    "outage_credited": EventType(
        "The players get back the time for which the service was away.",
        "`outages`, each with `from` and `until`",
        routine=True,
        repeated_by="credit_outages",
    ),
    "clock_set_back": EventType(
        "The service finds its clock behind the time of the event before.",
        "`by`, in milliseconds",
        routine=True,
        repeated_by="set_clock_back",
    ),
    "player_resigned": EventType(
        "A player resigns, and a bot plays on in their seat.",
        settle=_stop_asking,
        repeated_by="resign",
        signed_as=SignedAs("resign", service_may=True),
    ),
    "player_returned": EventType(
        "A player takes their seat back from the bot that stood in.",
        repeated_by="take_seat_back",
        signed_as=SignedAs("return"),
    ),
    "proposal_made": EventType(
        "A player asks the others to agree to something.",
        "`kind`: `take_back`, `pause` or `call_off`. A take-back has `to`, the event to go back to",
        routine=True,
        settle=_open_proposal,
        repeated_by="propose",
        wrong_data="The proposal is not the one that the rules give: `{place}` differs.",
        signed_as=SignedAs("propose", ("kind",)),
    ),
    "proposal_answered": EventType(
        "A player accepts, refuses or withdraws a proposal.",
        "`proposal`, which is its id, and `accept`",
        routine=True,
        repeated_by="reply",
        signed_as=SignedAs("reply", ("proposal", "accept")),
    ),
    "consent_presumed": EventType(
        "A seat that has not answered a proposal is taken to agree.",
        "`proposal`",
        routine=True,
        repeated_by="presume_consent",
    ),
    "move_taken_back": EventType(
        "An agreed take-back is carried out. The seat is the proposer's.",
        "`proposal`, `to`",
        routine=True,
        wrong_data="The take-back is not the one that was agreed: `{place}` differs.",
    ),
    "secrets_read": EventType(
        "An operator looks at the secrets of the unfinished match.",
        "`account`",
        routine=True,
        settle=_keep_look,
        repeated_by="look",
    ),
    "match_rewound": EventType(
        "An operator puts the table back as it was after an earlier event.", "`to`, `reason`", repeated_by="rewind"
    ),
    "match_paused": EventType(
        "Play and the clocks stop.",
        "`reason`; `proposal` if the players agreed; `held` if the rules crashed",
        repeated_by="pause",
    ),
    "match_resumed": EventType(
        "Play goes on. It has a seat if a player resumed it.",
        "`reason`; `ran_out` if a tournament table's time for pauses is used up",
        repeated_by="resume",
        signed_as=SignedAs("resume"),
    ),
    "match_cancelled": EventType(
        "The match is called off, with no winner.", "`reason`; `proposal` if the players agreed", repeated_by="cancel"
    ),
    "match_ended": EventType(
        "The result is declared, and the seed is revealed. Nothing follows it.",
        "`seed`, and `outcome`: `reason`, `winners`, `scores`, `breakdown`. `unscored` means that scoring crashed, "
        "and the scores are zeros",
        settle=_keep_outcome,
        repeated_by="abandon",
        wrong_data="The outcome is not the one that the rules give: `{place}` differs.",
    ),
}

_TOURNAMENT_EVENTS = {
    "tournament_created": EventType(
        "The tournament's terms are fixed.",
        "`creator`, the terms except the title, `smallest_table`, `version`, `pack_hash`, `private_pack`",
        settle=Tournament.create,
    ),
    "player_entered": EventType(
        "A player enters.",
        "`player`; in a strict tournament also `public_key`, `chain` and `sig`",
        settle=Tournament.enter,
    ),
    "player_withdrew": EventType(
        "A player withdraws.",
        "`player`; `by` is `service` for a suspended or erased player",
        settle=Tournament.withdraw,
    ),
    "tournament_started": EventType("Entries close.", "`rounds`", settle=Tournament.start),
    "round_paired": EventType(
        "A round's tables are drawn up.",
        "`round`, `byes`, and `tables`, each with its `players` and the id of its `match`",
        settle=Tournament.pair,
    ),
    "round_started": EventType(
        "The round's matches exist, and the time to sit down begins.", "`round`", settle=Tournament.start_round
    ),
    "check_in_extended": EventType(
        "The time to sit down begins again, after an outage.", "`round`", settle=Tournament.extend_check_in
    ),
    "table_decided": EventType(
        "A table's match has ended.",
        "`match`, `winners`, `absent`, and the `seq` and `hash` of the match's last event",
        settle=Tournament.decide,
    ),
    "table_given_up": EventType(
        "The service says that a table's match cannot be finished.", "`match`", settle=Tournament.give_up
    ),
    "player_removed": EventType(
        "The organiser or an operator removes a player.",
        "`player`, `disqualified`, `by`, `reason`",
        settle=Tournament.remove,
    ),
    "table_ruled": EventType(
        "A ruling says who takes a table's point.",
        "`match`, `winners`, `by`, `reason`. After a ruling on the match, `entry` has its time and `seq` in the "
        "operators' log",
        settle=Tournament.rule,
    ),
    "table_dealt_again": EventType(
        "Those who sat down get a new match, without the absent.",
        "`match`, `absent`, the `seq` and `hash` of that match's last event, and `new_match`",
        settle=Tournament.deal_again,
    ),
    "tournament_cancelled": EventType(
        "The tournament is ended early.",
        "`by`: an account, or `service` if the creator was suspended before the start",
        settle=Tournament.cancel,
    ),
    "tournament_expired": EventType("The tournament was not started in time.", settle=Tournament.expire),
    "tournament_ended": EventType(
        "Play is over, also after cancelling or expiring. Only rulings can follow.",
        "`version`, the newest that the service knew",
        settle=Tournament.end,
    ),
}

_OPERATORS_EVENTS = {
    "token_created": EventType("A token of the staff or of a trusted backend is made.", "`account`, `role`"),
    "token_replaced": EventType("Such a token is replaced.", "`account`, `role`"),
    "token_revoked": EventType("Such a token is revoked.", "`account`, `role`"),
    "key_rotated": EventType("The signing key changes. The old key signs this.", "`key`, `public_key`, `previous`"),
    "ledger_origin_started": EventType(
        "The ledger goes on under a new name.",
        "`origin`, `previous`, `size`, and `reason`: `restored` or `rolled_back`",
    ),
    "secrets_read": EventType(
        "An operator sees the secrets of an unfinished match.",
        "`account`, `match`, `seq`, `as`, `read`; `mark`, the match's event that covers it, or `damaged` if it took "
        "none",
    ),
    "talk_read": EventType("An operator reads a table's talk.", "`account`, `match`"),
    "command_repeated": EventType(
        "A pause, resume or cancel had nothing to do, but gave a new reason.",
        "`account`, `match`, `seq`, `command`, `reason`",
    ),
    "match_rewound": EventType("A match is rewound.", "`account`, `match`, `seq`, `reason`"),
    "match_paused": EventType("A match is paused.", "`account`, `match`, `seq`, and any `reason`"),
    "match_resumed": EventType("A match is resumed.", "`account`, `match`, `seq`, and any `reason`"),
    "match_cancelled": EventType("A match is cancelled.", "`account`, `match`, `seq`, and any `reason`"),
    "match_voided": EventType("A finished match is ruled to have no winner.", "`account`, `match`, `reason`"),
    "result_corrected": EventType(
        "A finished match is given other winners.", "`account`, `match`, `winners`, `reason`"
    ),
    "match_imported": EventType("A match of another installation is taken in.", "`match`, `hash`, `keys`"),
    "match_closed": EventType("A match with a damaged log is closed.", "`account`, `match`, `cause`, `reason`"),
    "tournament_closed": EventType("A tournament with a damaged log is closed.", "As `match_closed`"),
    "damage_closed": EventType("Damage in this log itself is acknowledged.", "As `match_closed`, with `fingerprint`"),
    "log_resumed": EventType("This log lost its head or its end, and goes on from what is left.", "`cause`"),
    "tournament_cancelled": EventType("A tournament is cancelled.", "`account`, `tournament`, `reason`"),
    "player_removed": EventType(
        "A player is removed from a tournament.", "`account`, `tournament`, `seq`, and that event's data except `by`"
    ),
    "table_ruled": EventType(
        "A tournament's table is ruled on.", "`account`, `tournament`, `seq`, and that event's data except `by`"
    ),
    "invitation_created": EventType("An invitation to sign up is made.", "`account`, `invitation`, `uses`, `reason`"),
    "invitation_revoked": EventType("An invitation is revoked.", "`account`, `invitation`"),
    "report_closed": EventType("A player's report is dealt with.", "`account`, `report`, `player`, `reason`"),
    "title_removed": EventType("A title is removed.", "`account`, `match` or `tournament`, `reason`"),
    "player_renamed": EventType("A player is renamed. The names are not noted.", "`account`, `player`, `reason`"),
    "player_suspended": EventType("A player is suspended.", "`account`, `player`, `reason`"),
    "player_reinstated": EventType("A suspension ends.", "`account`, `player`, `reason`"),
    "player_erased": EventType("An operator erases a player's account.", "`account`, `player`, `reason`"),
    "player_exported": EventType("An operator downloads a player's data.", "`account`, `player`"),
    "token_given": EventType("A player is given a new token.", "`account`, `player`, `reason`"),
    "packs_allowed": EventType("A player's private packs are set.", "`account`, `player`, `packs`, `reason`"),
    "revocations_reapplied": EventType(
        "A restore takes away again what was revoked after the backup.", "`backup_at`, and counts"
    ),
}

EVENT_TYPES = {
    LogKind.MATCH: MATCH_EVENTS,
    LogKind.TOURNAMENT: _TOURNAMENT_EVENTS,
    LogKind.OPERATORS: _OPERATORS_EVENTS,
}
