import json
import re

from eonlog.games.age_of_eon import GAME
from eonlog.games.kit import ALL, PUBLIC, Sandbox, Viewer, Words
from tests.games.age_of_eon.arranging import PACK, battle

WORDS = Words(["Ada", "Bo"], GAME.standard_pack.card_names)


def first_card(match, viewer):
    return match.view(viewer)["lands"][0]["sides"][0]["cards"][0]["card"]


def test_a_card_played_face_down_is_known_to_its_owner_alone():
    match = battle(hand=[9, 5], their_hand=[2, 4])
    played, _ = match.hide(9, land=1)
    assert [first_card(match, each) for each in (Viewer(0), ALL, Viewer(1), PUBLIC)] == ["infernia-9"] * 2 + [None] * 2
    assert GAME.narrate(played, Viewer(0), WORDS) == "Ada plays Infernia 9 face down on the first Land."
    assert GAME.narrate(played, Viewer(1), WORDS) == "Ada plays a card face down on the first Land."
    match.play(2, land=1, seat=1)
    label = match.prompt(1).action("flip:land-1-0-1").label
    assert label == "Flip the rival's face-down card in space 1 of the first Land"


def test_turning_a_shown_card_down_does_not_hide_it():
    match = battle(hand=[8, 5], their_hand=[2, 4])
    match.play(8, land=1)
    match.play(2, land=1, seat=1)
    match.act(1, "flip:land-1-0-1")
    assert first_card(match, PUBLIC) == "infernia-8"


def test_scoring_reveals_no_face_down_card():
    match = battle(hand=[9], their_hand=[], homes=[1])
    match.state.players[0].waiting = ()
    effects = match.hide(9, land=1) + match.resolve()
    assert match.ended
    assert "infernia-9" not in json.dumps([match.view(Viewer(1)), [each["public"] for each in effects]])


def test_the_order_of_a_deck_is_hidden_even_from_its_owner():
    match = battle()
    assert match.seat(0)["deck"] is None
    assert match.view(ALL)["seats"][0]["deck"][0] == "infernia-1"


def test_the_text_table_fits_a_terminal_and_shows_no_slug():
    match = Sandbox(GAME, 2, seed=4)
    while not match.ended:
        match.step(["standard", "random"])
        for viewer in (PUBLIC, Viewer(0), ALL):
            text = GAME.draw(match.view(viewer), PACK, WORDS)
            assert max(map(len, text.splitlines())) <= 100
            assert not re.search(r"[a-z]-\d|_", text)


def test_the_text_table_shows_cards_seals_and_the_leader():
    match = battle(mine=[[7]], theirs=[[8]], homes=[0])
    match.hide(4, land=1, seal=True)
    lines = GAME.draw(match.view(Viewer(1)), PACK, WORDS).splitlines()
    assert "  Ada   9* [Infernia 7] [face down] [ ]" in lines
    assert "  Bo    8  [Tikan 8] [Seal] [ ]" in lines


def test_the_end_of_a_battle_stays_in_the_view_until_each_seat_has_had_a_turn():
    match = battle(mine=[[7], [6]], theirs=[[8], [-4]], hand=[9], their_hand=[], homes=[0])
    match.hide(9, land=3)
    ended = match.view(PUBLIC)["lands"]
    match.resolve()
    fought = {"power": [[9, 8], [6, 0], [0, 0]], "land_winners": [0, 0, None], "winner": 0}
    for seat in (0, 1):
        for viewer in (PUBLIC, Viewer(0), ALL):
            assert match.view(viewer)["last_lands"] == ended
        match.act(seat, "play-face-down", card=match.seat(seat)["hand"][0], land="land-1")
    assert match.view(PUBLIC)["last_lands"] == []
    assert match.view(PUBLIC)["battles"] == [fought | {"characters": ["helio", "itzame"]}]
