"""A crash in a game's rules holds the match: it is paused until an operator resumes it, and nobody loses time."""

from collections.abc import Callable

from eonlog.referee import effects, lifecycle
from eonlog.referee.drafting import Attempt, Draft
from eonlog.referee.refusals import StalePrompt


def run_or_hold(draft: Draft, command: Callable[[], None]) -> Exception | None:
    """Gives what the rules raised, if they did. The events that the command had finished by then stand."""
    try:
        command()
    except Exception as error:
        if draft.failed is None:
            raise
        draft.drop_unfinished_event()
        hold(draft, draft.failed, type(error).__name__)
        return error
    return None


def hold(draft: Draft, failed: Attempt, error: str) -> None:
    """Write what stands in place of the event that the rules could not give."""
    if failed.ending in lifecycle.WITHOUT_WINNERS:  # So that an operator can cancel whatever the rules do.
        lifecycle.end_unscored(draft, failed.ending)
        return
    if failed.event_type == "action_taken" and failed.seat is not None and _is_stalling(draft, failed.seat):
        raise StalePrompt("Your time has run out, and the game's rules still fail on this move.")
    held = effects.MatchHeld(failed.event_type, failed.seat, failed.ending, error, failed.answer)
    draft.write("match_paused", None, {"reason": "", "held": True}, [held])


def _is_stalling(draft: Draft, seat: int) -> bool:
    """Or whoever is quicker than the clock's worker after each resumption would never be timed out."""
    match = draft.match
    deadline, question = match.deadline(seat), match.seats[seat].question
    if deadline is None or question is None or draft.now < deadline:
        return False
    return any(earlier.seat == seat and earlier.seq > question.since for earlier in match.holds)
