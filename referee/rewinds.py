"""An operator's rewind, which lays the table again as it was after an earlier event."""

from eonlog.referee import effects, lifecycle, past
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Status
from eonlog.referee.refusals import Forbidden, InvalidRequest, MatchNotRunning

MOST_REWINDS = 50
"""Each one is replayed from the start of the match whenever its log is read."""


def rewind(draft: Draft, reason: str, to: int) -> None:
    """The same `to` and `reason` again are a repeat, which must not undo what has been played since."""
    match = draft.match
    if any((earlier.to, earlier.reason) == (to, reason) for earlier in match.rewinds):
        return
    lifecycle.require(match, Status.RUNNING, Status.PAUSED)
    if "strict" in match.terms.data:
        raise Forbidden("A strict tournament's table cannot be rewound: that would be a way to choose its cards.")
    if match.past is None:
        raise MatchNotRunning("Nothing has been dealt yet, so there is no table to go back to.")
    if not reason.strip():
        raise InvalidRequest.about("reason", "Say why. The players are shown it.")
    if not (first := past.started_at(match)) <= to <= match.seq:
        raise InvalidRequest.about("to", f"Give an event from {first}, which began play, to {match.seq}.")
    if len(match.rewinds) >= MOST_REWINDS:
        raise Forbidden(f"This match has been rewound {MOST_REWINDS} times, which is the most. You can cancel it.")
    try:
        # The empty rule has every seat asked afresh.
        ruling = effects.TableRewound(to, reason)
        draft.write("match_rewound", None, {"to": to, "reason": reason}, [ruling], lambda _: None)
        is_over = match.terms.game.ending(draft.match.state) is not None
    except Exception as error:
        cause = f"The game's rules fail at that table ({type(error).__name__}). Choose another event, or mend them."
        raise InvalidRequest.about("to", cause) from error
    if is_over:
        raise InvalidRequest.about("to", "Play was over after that event. Choose an earlier one.")
