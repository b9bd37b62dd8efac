import pytest

from eonlog.games.epoch import GAME
from eonlog.games.kit import Ending
from tests.games.epoch.arranging import close_trading, hold, play_defaults, play_turn, record, trading

SETS = {
    "conquerors": (4, "metallurgy military-doctrine equestrian siege-craft"),
    "explorers": (3, "cartography ship-building navigation"),
    "builders": (4, "engineering architecture tools invention"),
    "thinkers": (3, "science mathematics philosophy"),
    "rulers": (4, "law ethics government politics"),
    "artists": (3, "painting sculpture fashion"),
    "traders": (3, "coinage economics industry"),
    "priests": (4, "religion theology mythology astronomy"),
    "writers": (3, "literature poetry writing"),
    "performers": (3, "music dance theatre"),
    "bodies": (3, "sports martial-arts medicine"),
    "farmers": (3, "agriculture food-preservation animal-husbandry"),
}


def after(*turns):
    match = trading("", "")
    for melds in turns:
        play_turn(match, *melds)
    return match


def points(match, seat=0):
    return {name: value for name, value in match.result().breakdown[seat].items() if value}


def nine_melds_each():
    turns = [
        ("age-of-chaos music dance", "age-of-empire law tools"),
        ("age-of-empire law tools", "age-of-chaos music dance"),
    ]
    return after(*(turns * 5)[:9])


def test_the_rulebooks_example_scores_eight():
    match = after(("age-of-empire music dance", ""), ("age-of-corruption theatre astronomy mythology", ""))
    assert record(match, 0)["levels"] == dict.fromkeys(["music", "dance", "theatre", "astronomy", "mythology"], 1)
    assert record(match, 0)["progress"] == {"great-performers": 3, "great-priests": 2}
    assert points(match) == {"greatness": 3, "leads": 5}
    assert match.result().scores == [8, 0]


@pytest.mark.parametrize("name", SETS)
def test_every_set_scores_its_bonus_and_two_more_in_one_meld(name):
    bonus, advances = SETS[name]
    match = after((f"{'age-of-peace' if bonus == 4 else 'age-of-heroes'} {advances}", ""))
    assert record(match, 0)["greatness"] == [f"great-{name}"]
    assert points(match) == {"greatness": bonus, "exemplary": 2, "leads": len(advances.split())}


def test_a_level_six_meld_can_be_exemplary_twice():
    match = after(("golden-age music dance theatre sports martial-arts medicine", ""))
    assert points(match) == {"greatness": 6, "exemplary": 4, "leads": 6}


def test_exemplary_allows_extra_cards_and_a_set_that_was_complete_but_each_bonus_counts_once():
    match = after(("age-of-empire music dance", ""), ("age-of-chaos theatre law", ""))
    for age in ("age-of-peace", "age-of-sorrow"):
        play_turn(match, f"{age} music dance theatre law", "")
        assert points(match) == {"greatness": 3, "exemplary": 2, "leads": 4}


def test_several_seats_can_have_one_set_and_tied_levels_score_nothing():
    match = after(("age-of-heroes music dance theatre", ""), ("", "age-of-heroes music dance theatre"))
    assert points(match, 0) == points(match, 1) == {"greatness": 3, "exemplary": 2}
    assert match.result().winners == [0, 1]


def test_each_lead_is_one_point_whatever_the_margin():
    match = after(("age-of-empire music dance", ""), ("age-of-chaos music law", ""), ("", "age-of-empire music law"))
    assert (record(match, 0)["leads"], record(match, 1)["leads"]) == (["dance", "music"], [])
    play_turn(match, "", "age-of-chaos music law")
    assert (record(match, 0)["leads"], record(match, 1)["leads"]) == (["dance"], ["law"])


def test_the_tenth_meld_ends_the_match_and_its_maker_need_not_win():
    match = nine_melds_each()
    match.state.seats[1].melds.pop(0)
    assert not match.ended
    play_turn(match, "age-of-empire law tools", "dark-age science mathematics philosophy poetry writing literature")
    assert GAME.ending(match.state) is Ending.RULES
    assert points(match, 0) == {"going_out": 5, "leads": 2}
    assert points(match, 1) == {"greatness": 6, "exemplary": 4, "leads": 6}
    assert match.result().winners == [1]


def test_all_who_go_out_together_get_the_bonus_and_share_a_tie():
    match = nine_melds_each()
    play_turn(match, "age-of-empire law tools", "age-of-chaos music dance")
    assert (match.result().scores, match.result().winners) == ([5, 5], [0, 1])
    assert GAME.score(match.state, [1]).winners == [1]


def test_the_last_turn_asks_for_no_discards():
    match = nine_melds_each()
    hold(match, "age-of-empire law tools", "music dance theatre science poetry writing ethics politics")
    close_trading(match)
    match.act(0, "meld:age-of-empire", advances=["law", "tools"])
    match.act(1, "pass")
    match.resolve()
    assert match.ended


def test_a_match_in_which_nobody_melds_is_scored_after_sixty_turns():
    match = trading("", "")
    while not match.ended:
        play_defaults(match)
        match.resolve()
    assert (match.state.turn, GAME.ending(match.state), match.result().scores) == (60, Ending.TURN_LIMIT, [0, 0])
