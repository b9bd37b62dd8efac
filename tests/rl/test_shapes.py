import numpy as np
import pytest

from eonlog.rl import UnencodedWarning
from eonlog.rl.surveying import shape_of

CATALOGUE = {"sun": "star", "nova": "star", "mars": "planet", "moon": "planet", "luck": "omen"}


def encoded(view, *seen):
    """The features that are not 0, in a shape made from the views that were seen."""
    shape = shape_of(seen or [view], CATALOGUE)
    out = np.zeros(shape.size, np.float32)
    shape.fill(view, out)
    names = list(shape.features(""))
    assert len(set(names)) == len(out)
    return {name: float(number) for name, number in zip(names, out, strict=True) if number}


def test_each_kind_of_value_has_its_features():
    view = {"turn": 3, "over": True, "phase": "age", "body": "sun-12", "held": {"mars": 2}, "rows": [{"n": -1}]}
    assert encoded(view) == {
        ".turn/4": 0.75,
        ".over": 1,
        ".phase=age": 1,
        ".body=sun": 1,
        ".body#0/16": 0.75,
        ".held.mars/2": 1,
        ".rows:length/1": 1,
        ".rows[0].n": -1,
    }


def test_null_is_not_zero():
    seen = ({"seat": None}, {"seat": 1})
    assert (encoded({"seat": None}, *seen), encoded({"seat": 0}, *seen)) == ({}, {".seat:is(number)": 1})


def test_a_pile_keeps_its_order_unless_it_is_always_sorted():
    view = {"pile": ["sun", "nova"]}
    assert encoded(view, view, {"pile": []}) == {
        ".pile:count(nova)": 1,
        ".pile:count(sun)": 1,
        ".pile:position(nova)": 1,
        ".pile:position(sun)": 0.5,
    }
    assert encoded({"pile": ["sun", "sun"]}, {"pile": ["nova", "sun"]}, {"pile": []}) == {".pile:count(sun)": 2}


def test_strings_in_a_list_of_fixed_length_keep_their_places():
    assert encoded({"board": ["x", "o", "x"]}).keys() >= {".board[0]=x", ".board[1]=o", ".board[2]=x"}


def test_there_is_room_for_cards_like_those_seen():
    seen = ({"top": "sun", "hand": ["sun", "mars"], "won": []}, {"top": "sun", "hand": [], "won": []})
    assert encoded({"top": "moon", "hand": [], "won": ["luck"]}, *seen) == {".top=moon": 1, ".won:count(luck)": 1}


@pytest.mark.parametrize(
    ("view", "said", "features"),
    [
        ({"phase": "end"}, "'end'", {".phase=<other>": 1}),
        ({"phase": 7}, "an unexpected number", {}),
        ({"rows": [0, 0, 1]}, "a list of more than 2", {".rows:length/2": 1.5, ".rows[1]": 1}),
        ({"new": 1}, "the field 'new'", {}),
    ],
)
def test_what_has_no_place_is_warned_of(view, said, features):
    with pytest.warns(UnencodedWarning, match=said):
        assert encoded(view, {"phase": "age", "rows": [1, 1]}) == features
