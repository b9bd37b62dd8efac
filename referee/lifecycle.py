"""How a match starts and ends, for the commands that bring either about."""

from typing import Any

from eonlog.referee import effects
from eonlog.referee.drafting import Attempt, Draft
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import MatchNotRunning

WITHOUT_WINNERS = ("abandoned", "cancelled")
HELD = (
    "The game's rules ran into a fault, so the match is held until an operator resumes it. "
    "No clock runs until then, and nobody gets a strike."
)


def require(match: Match, *allowed: Status) -> None:
    if match.status not in allowed:
        resumer = "A player" if match.pause_is_agreed else "An operator"
        advice = {
            Status.OPEN: "The match has not started. It starts when its last seat is taken.",
            Status.RUNNING: "The match has already started.",
            Status.PAUSED: f"The match is paused. {resumer} can resume it.",
            Status.FINISHED: "The match is finished.",
        }
        raise MatchNotRunning(HELD if match.hold else advice[match.status])


def start_if_full(draft: Draft) -> None:
    match = draft.match
    if not any(seat.vacant for seat in match.seats):
        # A fork's table is already laid.
        set_up = (lambda _: None) if match.terms.parent else match.terms.game.set_up
        with draft.running_rules(Attempt("match_started")):
            draft.write("match_started", None, {}, [effects.PlayBegan()], set_up)
        end_if_over(draft)


def contenders_in(match: Match) -> list[int]:
    return [number for number, seat in enumerate(match.seats) if not seat.resigned]


def end_if_over(draft: Draft) -> None:
    match = draft.match
    if ending := match.terms.game.ending(match.state):
        end(draft, ending.value)
    elif match.counted_events + 1 >= match.terms.data["event_limit"]:
        end(draft, "turn_limit")


def end(draft: Draft, reason: str) -> None:
    match = draft.match
    contenders = contenders_in(match)
    outcome = _blank_outcome(match, reason)
    with draft.running_rules(Attempt("match_ended", ending=reason)):
        if match.state is not None:
            result = match.terms.game.score(match.state, contenders)
            outcome |= {"scores": list(result.scores), "breakdown": [dict(parts) for parts in result.breakdown]}
            if reason not in WITHOUT_WINNERS:
                outcome["winners"] = sorted(result.winners)
        if reason == "resignation" and len(contenders) == 1:
            outcome["winners"] = contenders
        _declare(draft, {"outcome": outcome})


def end_unscored(draft: Draft, reason: str) -> None:
    """For an end with no winner, where the rules cannot give the scores."""
    _declare(draft, {"outcome": _blank_outcome(draft.match, reason), "unscored": True})


def _blank_outcome(match: Match, reason: str) -> dict[str, Any]:
    return {"reason": reason, "winners": [], "scores": [0] * len(match.seats), "breakdown": [{} for _ in match.seats]}


def _declare(draft: Draft, data: dict[str, Any]) -> None:
    declared = effects.ResultDeclared(data["outcome"]["reason"], tuple(data["outcome"]["winners"]))
    draft.write("match_ended", None, data | {"seed": draft.match.terms.seed.hex()}, [declared])
