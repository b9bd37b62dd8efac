import pytest

from eonlog.games.epoch import GAME
from eonlog.games.kit import PUBLIC, IllegalAnswer, Viewer
from tests.games.epoch.arranging import action_ids, close_trading, hold, melding, play_turn, record, told, trading

ADVANCES = ["music", "law", "tools", "science", "poetry", "sports", "coinage"]


def test_a_meld_has_the_form_of_the_interface():
    assert melding("age-of-empire music dance law", "").prompt(0).actions[0].describe() == {
        "id": "meld:age-of-empire",
        "label": "Meld the Age of Empire",
        "fields": [{"name": "advances", "kind": "many", "options": ["dance", "law", "music"], "min": 2, "max": 2}],
    }


@pytest.mark.parametrize("age", GAME.standard_pack.contents.age)
def test_every_age_opens_a_record_with_exactly_its_level_in_advances_of_any_sets(age):
    match = melding(" ".join([age, *ADVANCES]), "")
    level = match.state.cards.age[age].level
    for wrong in (level - 1, level + 1):
        with pytest.raises(IllegalAnswer):
            match.act(0, f"meld:{age}", advances=ADVANCES[:wrong])
    match.act(0, f"meld:{age}", advances=ADVANCES[:level])
    match.resolve()
    assert record(match, 0)["levels"] == dict.fromkeys(ADVANCES[:level], 1)
    assert sorted(match.view(PUBLIC)["discards"]) == sorted([age, *ADVANCES[:level]])


def test_the_aspect_is_opposite_to_the_last_meld_however_long_ago():
    match = trading("", "")
    play_turn(match, "age-of-empire music dance", "")
    play_turn(match, "", "")
    hold(match, "classical-age age-of-chaos law tools", "")
    close_trading(match)
    assert action_ids(match, 0) == ["meld:age-of-chaos", "explore", "pass"]


def test_a_seat_has_one_meld_a_turn_and_cannot_explore_after_it():
    match = melding("age-of-empire age-of-chaos dark-age music dance law tools", "science poetry")
    match.act(0, "meld:age-of-empire", advances=["music", "dance"])
    assert match.prompt(0) is None


def test_a_meld_looks_like_a_pass_until_all_are_shown():
    melder, passer = (melding("age-of-empire music dance", "law tools") for _ in range(2))
    assert told(melder, melder.act(0, "meld:age-of-empire", advances=["music", "dance"]), Viewer(1)) == told(
        passer, passer.act(0, "pass"), Viewer(1)
    )
    assert melder.view(Viewer(1)) == passer.view(Viewer(1))
    assert melder.view(Viewer(0))["seats"][0]["chosen"] == {"age": "age-of-empire", "advances": ["dance", "music"]}
    melder.act(1, "pass")
    assert told(melder, melder.resolve(), PUBLIC)[0] == "Ada melds Age of Empire with Dance and Music."


def test_a_seat_with_no_meld_is_skipped_only_when_its_hand_size_shows_it():
    assert melding("music dance", "dark-age", "").waiting_for() == [0]
