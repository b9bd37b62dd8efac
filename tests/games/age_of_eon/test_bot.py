from eonlog.games.age_of_eon import GAME
from eonlog.games.kit import Sandbox
from tests.games.age_of_eon.arranging import battle

BOTS = ["standard", "standard"]


def test_the_standard_bot_beats_random_three_times_in_four():
    wins = 0
    for seed in range(20):
        seat = seed % 2
        levels = ["random", "standard"] if seat else ["standard", "random"]
        wins += Sandbox(GAME, 2, seed).play_out(levels).winners == [seat]
    assert wins >= 15


def test_it_plays_its_last_card_where_that_wins_the_battle():
    match = battle(hand=[5], their_hand=[], mine=[[10], [], [2]], theirs=[[1], [9], [5]])
    match.step(BOTS)
    assert match.power()[2] == (7, 5)


def test_it_flips_the_rivals_strongest_card():
    match = battle(hand=[2], their_hand=[], mine=[[5], [9]], theirs=[[8, 1], [], [10]])
    match.step(BOTS)
    match.step(BOTS)
    assert match.power()[0] == (7, 1)


def test_it_seals_the_last_space_that_could_cost_it_the_battle():
    match = battle(
        hand=[4], their_hand=[10], mine=[[5, -1], [9, 6, -3], [-2]], theirs=[[2, 1], [-3, -4, -6], [8]], commands="pmp"
    )
    match.state.players[0].force_used = True
    assert [each["type"] for each in match.step(BOTS)][1] == "seal_cast"
    assert match.state.players[1].sides[0].free == 0


def test_it_uses_a_force_that_turns_the_battle():
    match = battle("ryujin", hand=[4], their_hand=[1], mine=[[8, 2, 1], [9]], theirs=[[10, 5, 2], [], [8, 7]])
    match.step(BOTS)
    assert match.power()[0] == (11, 7)
