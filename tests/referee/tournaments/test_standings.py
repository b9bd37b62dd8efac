from eonlog.referee.tournaments.standings import standings_of
from tests.support.cups import PaperCup


def figures(cup):
    return [(each.rank, each.player, *map(float, each.figures)) for each in standings_of(cup.state)]


def test_points_come_first_then_buchholz_then_sonneborn_berger():
    cup = PaperCup(list("abcde"))
    cup.start_round(([["a", "b"], ["c", "d"]], ["e"]))
    cup.decide(lambda players: ["a"] if "a" in players else ["c", "d"])
    cup.start_round(([["a", "e"], ["b", "c"]], ["d"]))
    cup.decide(lambda players: ["e"] if "e" in players else ["b"])
    # e has a bye and a win, d a draw and a bye, a and b a win each, and c a draw.
    assert figures(cup) == [
        (1, "e", 2, 1, 1),
        (2, "d", 1.5, 0.5, 0.25),
        (3, "a", 1, 3, 1),
        (4, "b", 1, 1.5, 0.5),
        (5, "c", 0.5, 2.5, 0.75),
    ]


def test_three_thirds_are_level_with_a_whole_and_the_level_share_a_rank():
    cup = PaperCup(list("abcdef"), table_size=3, rounds=3)
    for winner in "def":
        cup.start_round(([list("abc"), list("def")], []))
        cup.decide(lambda players, winner=winner: [winner] if winner in players else players)
    assert figures(cup) == [(1, player, 1, 6, 2) for player in "abcdef"]
