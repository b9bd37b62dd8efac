from eonlog.games.epoch import GAME
from eonlog.games.kit import Viewer
from tests.games.epoch.arranging import hold, offer, play_turn, trading, words


def test_the_table_shows_records_the_viewers_hand_and_offers_by_name():
    match = trading("", "")
    play_turn(match, "age-of-empire music dance", "")
    hold(match, "dark-age martial-arts", "law tools")
    offer(match, 0, 1, "martial-arts", advances=2)
    assert GAME.draw(match.view(Viewer(0)), match.setup.pack, words(match)).splitlines() == [
        "Turn 2: Trade phase. Deck 76, discards 0.",
        "",
        "Ada: 2 points, 1 of 10 melds, 2 cards, next Age negative, deciding",
        "  Ages: Age of Empire",
        "  Great Performers 2/3: Music 1 (leads), Dance 1 (leads)",
        "  In hand, Advances: Martial Arts (Great Bodies)",
        "  In hand, negative Ages: Dark Age (level 6)",
        "",
        "Bo: 0 points, 0 of 10 melds, 2 cards, next Age of either aspect, deciding",
        "",
        "Offers",
        "  1. Ada offers Bo Martial Arts for any 2 Advances (open)",
    ]
