from random import Random
from statistics import fmean, stdev

import pytest

from eonlog.simulation.figures import Bin, Difference, Share, Spread


# Newcombe, "Two-sided confidence intervals for the single proportion" (1998), the score method.
@pytest.mark.parametrize(
    ("count", "out_of", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilsons_interval(count, out_of, low, high):
    share = Share.of(count, out_of)
    assert (share.low, share.high) == (low, high)
    assert Share.of(out_of - count, out_of).low == pytest.approx(1 - high)


def test_a_paired_difference():
    # The differences are 1, 2, 3 and 6: their mean is 3, their variance 14/3, and 1.96 standard errors are 2.117.
    first, second = ([[value] for value in side] for side in ((10, 200, 30, 4), (11, 202, 33, 10)))
    assert Difference.of(first, second, of_shares=False) == Difference(61, 64, 3, 0.883, 5.117)


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.6), (0.03, 0.01)])
def test_the_interval_of_a_difference_of_shares_holds_the_truth_19_times_in_20(first, second):
    """Seats of one match share their luck, the packs share some of theirs, and not every match has a value."""
    random, found = Random(0), []
    for _ in range(300):
        luck = [random.random() for _ in range(60)]
        sides = [
            [[(each if random.random() < 0.7 else random.random()) < share] * random.randrange(3) for each in luck]
            for share in (first, second)
        ]
        found.append(Difference.of(*sides, of_shares=True))
    assert fmean(each.low <= second - first <= each.high for each in found) >= 0.92
    needed = 2 * 1.96 * stdev(each.difference for each in found)
    assert fmean(each.high - each.low for each in found) < needed + 0.05


def test_a_spread():
    spread = Spread.of(range(100, 0, -1))
    assert (spread.min, spread.p10, spread.median, spread.mean, spread.p90, spread.max) == (1, 10, 50.5, 50.5, 90, 100)
    assert spread.histogram[:2] == [Bin(0, 4, 4), Bin(5, 9, 5)]
    assert sum(each.matches for each in spread.histogram) == 100


def test_the_spread_of_one_match():
    assert Spread.of([7]) == Spread(7, 7, 7, 7, 7, 7, [Bin(7, 7, 1)])
