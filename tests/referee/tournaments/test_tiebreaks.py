import csv
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.tiebreaks import Cell, tiebreaks_of
from tests.support.cups import PaperCup

EXERCISE = Path(__file__).parents[4] / "shared" / "vectors" / "fide-tiebreaks.csv"
POINTS = {"+": Fraction(1), "=": Fraction(1, 2), "-": Fraction()}


def cell_of(text):
    is_played = text[1] in "WB" and text[1:] != "BYE"
    return None if text == "--" else Cell(POINTS[text[0]], [text[2:]] if is_played else [])


@pytest.mark.skipif(not EXERCISE.exists(), reason="FIDE's exercise is not beside the project")
def test_all_of_fides_answers():
    rows = list(csv.DictReader(EXERCISE.read_text().splitlines()))
    ours = tiebreaks_of({row["player"]: [cell_of(row[number]) for number in "12345"] for row in rows}, POINTS["="])
    answers = {
        (row["player"], place): Fraction(row[name])
        for row in rows
        for place, name in enumerate(("buchholz", "sonneborn_berger"))
        if row[name]
    }
    assert len(answers) == 23
    assert {(player, place): ours[player][place] for player, place in answers} == answers


def cup_of(players, version=2, **terms):
    cup = PaperCup(list(players), **terms)
    cup.state.terms = replace(cup.state.terms, version=version)
    return cup


def play(cup, *tables, byes=""):
    """A capital letter is a winner, and the players after a `-` did not come."""
    cup.start_round(([list(table.lower().replace("-", "")) for table in tables], list(byes)))
    for paired, table in zip(cup.state.undecided, tables, strict=True):
        winners, absent = [each.lower() for each in table if each.isupper()], list(table.partition("-")[2])
        cup.write("table_decided", match=paired.match, winners=winners, absent=absent, seq=1, hash="")


def figures(cup):
    return {each.player: tuple(map(float, each.figures)) for each in standings_of(cup.state)}


def swiss_with_byes_and_a_no_show(version):
    cup = cup_of("abcde", version)
    play(cup, "Ab", "Cd", byes="e")
    play(cup, "Ac", "E-d", byes="b")
    play(cup, "Ae", "Bc")
    return figures(cup)


def test_a_round_not_played_counts_with_ones_own_points_and_a_leaver_draws_the_rest():
    assert swiss_with_byes_and_a_no_show(2) == {
        "a": (3, 2 + 1 + 2, 2 + 1 + 2),
        "b": (2, 3 + 2 + 1, 2 + 1),
        "c": (1, 0.5 + 3 + 2, 0.5),
        "d": (0, 1 + 0 + 0, 0),
        "e": (2, 2 + 2 + 3, 2 + 2),
    }


def test_version_1_keeps_its_tiebreaks():
    assert swiss_with_byes_and_a_no_show(1) == {
        "a": (3, 5, 5),
        "b": (2, 3 + 1, 1),
        "c": (1, 0 + 3 + 2, 0),
        "d": (0, 1 + 2, 0),
        "e": (2, 0 + 3, 0),
    }


def test_a_larger_table_counts_with_the_mean_of_those_who_played():
    cup = cup_of("abcdefg", table_size=4)
    cup.start_round(([list("abcd"), list("efg")], []))
    cup.write("table_dealt_again", match="m_1_0", new_match="m_again", absent=["d"], seq=1, hash="")
    cup.decide(lambda players: players[:1])
    cup.write("player_withdrew", player="g")
    play(cup, "Aeb", "Cf")
    found = figures(cup)
    assert found["d"] == (0, 0, 0)
    assert found["a"] == (2, (0 + 1) / 2 + (1 + 0) / 2, 1)
    assert found["e"] == (1, (0 + 0.25) / 2 + (2 + 0) / 2, 0.125)  # A draw at a table of four is worth a quarter to g.


def test_a_table_that_is_still_playing_is_not_taken_for_leaving():
    cup = cup_of("abcd")
    play(cup, "Ab", "Cd")
    before = figures(cup)
    cup.start_round(([["a", "c"], ["b", "d"]], []))
    assert figures(cup) == before


def round_robin(players, leaver, leaves_after, **terms):
    """The leaver wins while they stay. Otherwise the earliest letter does."""
    cup = cup_of(players, system="round_robin", **terms)
    for played in range(cup.state.planned_rounds):
        if played == leaves_after:
            cup.write("player_withdrew", player=leaver)
        cup.start_round()
        cup.decide(lambda table: [leaver if leaver in table else min(table)])
    return [(each.player, each.points) for each in standings_of(cup.state)]


@pytest.mark.parametrize("seed", range(6))
def test_whoever_leaves_a_round_robin_early_is_left_out_of_the_others_points(seed):
    assert round_robin("abcdef", "f", 2, seed=seed) == [("a", 4), ("b", 3), ("c", 2), ("d", 1), ("e", 0), ("f", 2)]
    assert sum(points for _, points in round_robin("abcdef", "f", 3, seed=seed)) == 15
    # In an odd field, everyone still has the one bye that is their own.
    assert round_robin("abcde", "e", 1, seed=seed)[:4] == [("a", 4), ("b", 3), ("c", 2), ("d", 1)]


def test_at_a_larger_table_an_early_leaver_is_taken_off_it():
    cup = cup_of("abcd", system="round_robin", table_size=4, rounds=3)
    play(cup, "abcD")
    cup.write("player_withdrew", player="d")
    play(cup, "Abc")
    third = Fraction(1, 3)
    assert [each.points for each in standings_of(cup.state)] == [1 + third, third, third, 1]
