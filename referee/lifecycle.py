"""How a match starts and ends, for the commands that bring either about."""

from eonlog.referee import effects
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import MatchNotRunning


def require(match: Match, *allowed: Status) -> None:
    if match.status not in allowed:
        resumer = "A player" if match.pause_is_agreed else "An operator"
        advice = {
            Status.OPEN: "The match has not started. It starts when its last seat is taken.",
            Status.RUNNING: "The match has already started.",
            Status.PAUSED: f"The match is paused. {resumer} can resume it.",
            Status.FINISHED: "The match is finished.",
        }
        raise MatchNotRunning(advice[match.status])


def start_if_full(draft: Draft) -> None:
    match = draft.match
    if not any(seat.vacant for seat in match.seats):
        # A fork's table is already laid.
        set_up = (lambda _: None) if match.terms.parent else match.terms.game.set_up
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
    winners: list[int] = []
    scores = [0] * len(match.seats)
    breakdown: list[dict[str, int]] = [{} for _ in match.seats]
    if match.state is not None:
        result = match.terms.game.score(match.state, contenders)
        scores, breakdown = list(result.scores), [dict(parts) for parts in result.breakdown]
        if reason == "resignation" and len(contenders) == 1:
            winners = contenders
        elif reason not in ("abandoned", "cancelled"):
            winners = sorted(result.winners)
    outcome = {"reason": reason, "winners": winners, "scores": scores, "breakdown": breakdown}
    data = {"outcome": outcome, "seed": match.terms.seed.hex()}
    draft.write("match_ended", None, data, [effects.ResultDeclared(reason, tuple(winners))])
