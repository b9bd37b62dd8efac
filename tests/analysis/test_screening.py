"""`eonlog screen`. Its hits and false alarms in a whole club are measured by `benchmarks.screening`."""

import json
from itertools import count

import pytest

from eonlog.analysis.screening.leads import Tally, chance_of
from eonlog.analysis.screening.pairs import feeding_pairs
from eonlog.analysis.screening.rings import rings
from eonlog.analysis.screening.sittings import Sitting
from tests.support.club import Fixture, Sitter, save
from tests.support.command_line import run

_numbers = count()


def won(winner, loser, how=None):
    match, quits = f"m_{next(_numbers)}", how == "quits"
    return [
        Sitting(match, "go", 0, winner, True, False, False, False, False),
        Sitting(match, "go", 1, loser, False, quits or how == "concedes", quits, how == "lapses", how == "lapses"),
    ]


def often(times, *result):
    return [won(*result) for _ in range(times)]


def named(leads):
    return [(lead.kind, *lead.players) for lead in leads]


@pytest.mark.slow
def test_each_kind_is_found_in_real_logs_with_its_matches(tmp_path):
    def plant(game, name, *helpers):
        fixtures = [Fixture(game, (Sitter(name), helper), f"{name}{n}") for n, helper in enumerate(helpers)]
        return {save(tmp_path, fixture) for fixture in fixtures}

    planted = {
        ("resignations", "p_a", "p_b"): plant("age-of-eon", "p_a", *[Sitter("p_b", resigns_after=1)] * 3),
        ("timeouts", "p_c", "p_d"): plant("age-of-eon", "p_c", *[Sitter("p_d", vanishes_after=0)] * 3),
        ("one_sided_trades", "p_e", "p_f"): plant("epoch", "p_e", *[Sitter("p_f", gives_to="p_e")] * 3),
        ("ring", "p_g", *(f"p_{n}" for n in range(5))): plant(
            "age-of-eon", "p_g", *[Sitter(f"p_{n}", resigns_after=0) for n in range(5)]
        ),
    }
    plant("age-of-eon", "p_strong", *[Sitter("p_weak", 0.0, concedes=True)] * 4)
    findings = json.loads(run("screen", "--json", tmp_path).stdout)["findings"]
    assert {(each["kind"], *each["players"]): set(each["matches"]) for each in findings} == planted
    assert all(each["detail"].endswith("a lead, not a verdict.") for each in findings)
    text = " ".join(run("screen", tmp_path).stdout.split())
    assert "p_b resigned early, or without being behind, in 3 of 3 matches with p_a" in text
    assert "4 leads in 18 matches between players" in text


def test_an_honest_club_has_no_lead(club_tables):
    assert json.loads(run("screen", "--json", club_tables).stdout) == {"findings": [], "matches": 4}


@pytest.mark.parametrize(("how", "kind"), [("quits", "resignations"), ("lapses", "timeouts")])
def test_a_habit_is_no_lead_unless_one_rival_gains_by_it(how, kind):
    with_ann = often(4, "ann", "bob", how)
    assert named(feeding_pairs(with_ann + [won(f"r{n}", "bob") for n in range(8)])) == [(kind, "ann", "bob")]
    assert feeding_pairs(with_ann + [won(f"r{n}", "bob", how) for n in range(8)]) == []


def test_conceding_is_a_lead_only_for_one_who_plays_on_against_the_rest():
    conceded = often(8, "ann", "bob", "concedes")
    assert feeding_pairs(conceded) == []
    assert named(feeding_pairs(conceded + often(12, "cy", "bob"))) == [("resignations", "ann", "bob")]


def test_two_who_take_turns_make_one_lead():
    [lead] = feeding_pairs(often(4, "ann", "bob", "quits") + often(4, "bob", "ann", "quits"))
    assert (set(lead.players), len(lead.matches)) == ({"ann", "bob"}, 8)


def test_a_ring_is_more_new_accounts_than_a_players_share():
    regulars = [f"r{n}" for n in range(20)]
    club = [match for n, each in enumerate(regulars) for match in often(12, each, regulars[n - 1])]
    club += [won(each, f"new-{each}") for each in regulars]
    ring = [won("r0", f"sock{n}") for n in range(7)]
    assert named(rings(club + ring[:2])) == []
    assert named(rings(club + ring)) == [("ring", "r0", "new-r0", *(f"sock{n}" for n in range(7)))]


def test_chance():
    """With a uniform prior every count is as likely as any other, and Laplace's rule gives the next trial."""
    uniform, nothing = Tally(1, 2), Tally(0, 0)
    assert chance_of(Tally(7, 9), nothing, uniform) == pytest.approx(3 / 10)
    assert chance_of(Tally(1, 1), Tally(3, 8), uniform) == pytest.approx(4 / 10)
