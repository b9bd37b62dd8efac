"""Ratings are rebuilt from the log, so a release of openskill that rates ties differently would rewrite them."""

import pytest

from eonlog.projections.ratings.results import Result
from eonlog.projections.ratings.skill import Standing, rate


def after_a_win_by_the_first(*before):
    seats = [f"p_{number}" for number in range(len(before))]
    result = Result("epoch", "standard", False, False, "rules", seats, [0], [], 100, 60_000, 0)
    return [(each.mu, each.sigma) for each in rate(result, dict(zip(seats, before, strict=True))).values()]


def test_three_equal_losers_lose_alike():
    winner, *losers = after_a_win_by_the_first(*[Standing()] * 4)
    assert losers == [losers[0]] * 3
    assert losers[0][0] < Standing().mu < winner[0]


def test_an_uneven_tie_gives_the_figures_of_openskill_6_2():
    after = after_a_win_by_the_first(Standing(25, 8), Standing(32, 3), Standing(24, 6), Standing(18, 7))
    figures = [(28.222525, 7.890566), (31.669391, 2.995403), (23.549975, 5.927743), (17.944026, 6.898967)]
    assert after == [pytest.approx(each, abs=1e-6) for each in figures]
