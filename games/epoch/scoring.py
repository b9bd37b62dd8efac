"""Scoring. Ages and levels are worth nothing in themselves."""

from collections.abc import Sequence

from eonlog.games.epoch.state import State
from eonlog.games.kit import Result, leaders


def breakdown(state: State, seat: int) -> dict[str, int]:
    cards, record = state.cards, state.seats[seat]
    return {
        "going_out": cards.going_out_points if record.went_out else 0,
        "greatness": sum(cards.set_points[name] for name in record.greatness),
        "exemplary": cards.exemplary_points * len(record.exemplary),
        "leads": cards.lead_points * list(state.leads.values()).count(seat),
    }


def score(state: State, contenders: Sequence[int]) -> Result:
    """There is no tie-break: equal scores share the win."""
    parts = [breakdown(state, seat) for seat in range(state.setup.seats)]
    scores = [sum(each.values()) for each in parts]
    return Result(leaders(scores, contenders), scores, parts)
