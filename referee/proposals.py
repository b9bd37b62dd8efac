"""What the players of a match can agree on: to take a move back, to pause, and to call the match off."""

from typing import Any, NamedTuple

from eonlog.games.kit.effects import StoredEffect
from eonlog.referee import effects, lifecycle
from eonlog.referee.drafting import Attempt, Draft
from eonlog.referee.match import Match, Proposal, ProposalKind, Status
from eonlog.referee.refusals import Forbidden, MatchNotRunning, StalePrompt

MOST_PROPOSALS_A_SEAT = 20
SILENCE_CONSENTS_AFTER_MS = 3 * 24 * 3600 * 1000
LEAST_PAUSE_ALLOWANCE_SECONDS = 600
"""A tournament's table may pause for this long in all, or for the time of one decision if that is longer."""


def propose(draft: Draft, seat: int, kind: ProposalKind) -> None:
    match = draft.match
    if match.proposal and (match.proposal.seat, match.proposal.kind) == (seat, kind):
        return
    if cause := _against_the_terms(match, kind):
        raise Forbidden(cause)
    _require_play(match, kind)
    if cause := _against_the_seat(match, seat, kind):
        raise Forbidden(cause)
    data: dict[str, Any] = {"kind": kind.value}
    if kind is ProposalKind.TAKE_BACK:
        move = match.trail and match.trail.last_move_of(seat)
        if not move:
            raise Forbidden("You have made no move that could be taken back.")
        data["to"] = move.seq - 1
    draft.write("proposal_made", seat, data, [effects.ProposalMade(seat, kind)])
    conclude(draft)


def reply(draft: Draft, seat: int, proposal_id: str, accept: bool) -> None:
    proposal = draft.match.proposal
    if proposal is None or proposal.id != proposal_id:
        raise StalePrompt("That proposal is not open. Fetch the match, which shows the one that is.")
    if seat not in proposal.waiting_for and (accept or seat != proposal.seat):
        raise Forbidden("This proposal does not wait for you. Its proposer may withdraw it, with `accept` false.")
    if accept:
        _require_play(draft.match, proposal.kind)
    ruling = effects.ProposalAccepted(seat) if accept else effects.ProposalDropped(seat, seat == proposal.seat)
    draft.write("proposal_answered", seat, {"proposal": proposal.id, "accept": accept}, [ruling])
    conclude(draft)


def resume(draft: Draft, seat: int) -> None:
    """End an agreed pause. Where another player was first, there is nothing left to do."""
    match = draft.match
    if not match.pause_is_agreed or match.seats[seat].resigned:
        raise Forbidden("A player may resume only a pause that the players agreed on, and never an operator's.")
    if match.status is not Status.RUNNING:
        lifecycle.require(match, Status.PAUSED)
        draft.write("match_resumed", seat, {"reason": ""}, [effects.PauseEnded(seat)])


def pause_runs_out_at(match: Match) -> int | None:
    """When an agreed pause ends by itself. At a tournament's table it must, since the round waits."""
    if match.status is not Status.PAUSED or not match.pause_is_agreed or match.paused_at is None:
        return None
    left = _pause_left(match)
    return None if left is None else match.paused_at + left


def pauses_are_spent(match: Match) -> bool:
    return match.time_paused_by_players > 0 and _pause_left(match) == 0


def end_pause(draft: Draft) -> None:
    """For one that has run out."""
    draft.write("match_resumed", None, {"reason": "", "ran_out": True}, [effects.PauseRanOut()])


def _pause_left(match: Match) -> int | None:
    """In milliseconds. None where there is no bound."""
    terms = match.terms
    if not terms.tournament or terms.referee < 3:
        return None
    allowed = max(LEAST_PAUSE_ALLOWANCE_SECONDS, terms.clock.seconds if terms.clock else 0)
    return max(0, 1000 * allowed - match.time_paused_by_players)


def conclude(draft: Draft) -> None:
    """Count long silences as consent, and carry the open proposal out if it then waits for nobody."""
    for seat, due in consents_due(draft.match).items():
        if due <= draft.now and (proposal := draft.match.proposal):
            draft.write("consent_presumed", seat, {"proposal": proposal.id}, [effects.ConsentPresumed(seat)])
    proposal = draft.match.proposal
    if proposal and not proposal.waiting_for:
        _carry_out(draft, proposal)


def consents_due(match: Match) -> dict[int, int]:
    """When each seat's silence comes to count as consent. It is the way out of a match that a rival has deserted."""
    proposal = match.proposal
    if not proposal or proposal.kind is not ProposalKind.CALL_OFF:
        return {}
    if match.terms.clock or match.status is not Status.RUNNING:
        return {}
    to_move, due = match.waiting_for(), {}
    for seat in proposal.waiting_for:
        if seat in to_move and (question := match.seats[seat].question):
            due[seat] = question.awaited_since
        elif proposal.seat not in to_move:  # Or whoever is losing could stall their way out.
            due[seat] = proposal.made_at
    return {seat: since + SILENCE_CONSENTS_AFTER_MS + match.time_paused for seat, since in due.items()}


class Undoing(NamedTuple):
    events: list[int]
    cards_seen: bool


def undoing(match: Match, to: int) -> Undoing:
    """What going back to that event would undo. Everyone is told, so no secret's value goes into it."""
    steps = match.trail.after(to) if match.trail else []
    cards_seen = any(_shows_cards(match, effect) for step in steps for effect in step.effects)
    return Undoing([step.seq for step in steps], cards_seen)


def _shows_cards(match: Match, effect: StoredEffect) -> bool:
    game = match.terms.game
    return game.discloses(effect) or _names_one_of(effect["public"], match.terms.pack.card_names)


def _names_one_of(value: Any, cards: Any) -> bool:
    if isinstance(value, dict):
        return _names_one_of([*value, *value.values()], cards)
    if isinstance(value, list):
        return any(_names_one_of(part, cards) for part in value)
    return isinstance(value, str) and value in cards


def _against_the_terms(match: Match, kind: ProposalKind) -> str | None:
    terms = match.terms
    if terms.referee < 2:
        return "This match began before players could make proposals."
    if terms.tournament and kind is not ProposalKind.PAUSE:
        return "At a tournament's table no move is taken back, and no match is called off."
    if pauses_are_spent(match):
        return "This table has used up its time for pauses."
    if kind is ProposalKind.TAKE_BACK and not terms.takebacks:
        return "Moves can be taken back only in a match that was created with `takebacks`."
    return None


def _against_the_seat(match: Match, seat: int, kind: ProposalKind) -> str | None:
    if match.seats[seat].resigned:
        return "You have resigned from this match."
    if match.proposal:
        return "Another proposal is open. It must be answered or withdrawn first."
    if match.seats[seat].proposals >= MOST_PROPOSALS_A_SEAT:
        return f"You have made {MOST_PROPOSALS_A_SEAT} proposals in this match, which is the most that a seat may."
    if kind is ProposalKind.CALL_OFF and match.rated and not match.other_people(seat):
        return "A rated match is called off only with another person's consent. You can resign."
    return None


def _require_play(match: Match, kind: ProposalKind) -> None:
    if match.status is Status.PAUSED and match.pause_is_agreed:
        if kind is not ProposalKind.CALL_OFF:
            raise MatchNotRunning("The match is paused. Resume it first.")
    else:
        lifecycle.require(match, Status.RUNNING)


def _carry_out(draft: Draft, proposal: Proposal) -> None:
    data = {"proposal": proposal.id}
    if proposal.to is not None:
        # The empty rule has every seat asked afresh.
        ruling = effects.MoveTakenBack(proposal.seat, proposal.to)
        with draft.running_rules(Attempt("move_taken_back", proposal.seat)):
            draft.write("move_taken_back", proposal.seat, data | {"to": proposal.to}, [ruling], lambda _: None)
    elif proposal.kind is ProposalKind.PAUSE:
        draft.write("match_paused", None, data | {"reason": ""}, [effects.PauseAgreed()])
    else:
        draft.write("match_cancelled", None, data | {"reason": ""}, [effects.CallingOffAgreed()])
        lifecycle.end(draft, "cancelled")
