from random import Random

import pytest

from eonlog.games.eschaton import GAME
from eonlog.games.kit import Sandbox, Sight, Viewer, Words
from tests.games.eschaton.arranging import CARDS, CITADEL, THRONE, cleared, start_turn, turn_with


def answer(box):
    return GAME.bots["standard"](Sight(0, box.view(Viewer(0)), box.prompt(0), CARDS), Random(0))


def finish_turn(box):
    while box.prompt(0):
        chosen = answer(box)
        box.act(0, chosen.action, **chosen.args)
    return box.state


@pytest.mark.parametrize("seed", range(4))
def test_it_beats_random(seed):
    levels = ["standard", "random"][:: 1 if seed % 2 else -1]
    assert Sandbox(GAME, 2, seed).play_out(levels).winners == [levels.index("standard")]


def test_it_burns_relics():
    assert finish_turn(turn_with("relic", "fanatic")).cults[0].pyre == ["relic"]


def test_it_bolsters_in_order_to_advance_without_losing_ground():
    state = finish_turn(turn_with("fanatic", cubes={"weeping-moor": [1, 0], CITADEL: [0, 9]}))
    assert state.dominated(0) == ["weeping-moor", THRONE]


@pytest.mark.parametrize(("omen", "taken"), [(None, THRONE), ("omen-of-the-siege", CITADEL)])
def test_it_fights_where_the_omen_points(omen, taken):
    box = cleared(
        cubes={
            CITADEL: [3, 3],
            THRONE: [3, 3],
            **{each: [0, 2] for each in CARDS.territory if each not in (CITADEL, THRONE)},
        }
        | {"ashen-fields": [0, 1]}
    )
    box.state.omen = omen
    assert finish_turn(start_turn(box, "thrall")).dominated(0) == [taken]


def test_it_buys_favor_when_the_end_is_near():
    box = turn_with("herald", "initiate")
    box.state.event_deck = ["armageddon"]
    assert finish_turn(box).cults[0].discard.count("thrall") == 2


def test_the_terminal_table_has_names_and_keeps_a_rivals_hand_hidden():
    box = turn_with("seer", cubes={THRONE: [2, 1]}, plagues={CITADEL: 1})
    words = Words(["Ada", "Bo"], GAME.standard_pack.card_names)
    mine, theirs = (GAME.draw(box.view(Viewer(seat)), CARDS, words) for seat in (0, 1))
    assert "The Hollow Throne      6   2*  1" in mine
    assert "1 Plague" in mine
    assert ("Hand: Initiate" in mine, "Hand: Initiate" in theirs) == (False, True)
