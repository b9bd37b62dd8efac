from sealed_bid import GAME

from eonlog.games.kit.conformance import check_game


def test_it_conforms():
    check_game(GAME)
