import pytest

from eonlog.simulation.figures import Bin, Share, Spread


# Newcombe, "Two-sided confidence intervals for the single proportion" (1998), the score method.
@pytest.mark.parametrize(
    ("count", "out_of", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilsons_interval(count, out_of, low, high):
    share = Share.of(count, out_of)
    assert (share.low, share.high) == (low, high)
    assert Share.of(out_of - count, out_of).low == pytest.approx(1 - high)


def test_a_spread():
    spread = Spread.of(range(100, 0, -1))
    assert (spread.min, spread.p10, spread.median, spread.mean, spread.p90, spread.max) == (1, 10, 50.5, 50.5, 90, 100)
    assert spread.histogram[:2] == [Bin(0, 4, 4), Bin(5, 9, 5)]
    assert sum(each.matches for each in spread.histogram) == 100


def test_the_spread_of_one_match():
    assert Spread.of([7]) == Spread(7, 7, 7, 7, 7, 7, [Bin(7, 7, 1)])
