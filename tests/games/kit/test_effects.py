import json
from dataclasses import dataclass
from enum import StrEnum

import pytest

from eonlog.games.kit import ALL, PUBLIC, Effect, Secret, Viewer, Words, effects_in
from eonlog.games.kit.effects import narrate, restore, store
from eonlog.games.kit.game import UnknownEffect
from tests.games.kit import bluff

WORDS = Words(["Ada", "Bo"], {})


class Metal(StrEnum):
    IRON = "iron"


@dataclass(frozen=True)
class Place:
    orbit: int


class CubesHidden(Effect[None]):
    by_seat: dict[int, Metal]
    place: Place | None
    cubes: Secret[dict[Metal, int]]

    def seen_by(self):
        return (1, 0)

    def tell(self, words):
        return f"{self.cubes} are hidden."


def test_an_effect_is_stored_in_a_public_and_a_secret_part_and_comes_back():
    effect = CubesHidden({1: Metal.IRON}, Place(2), {Metal.IRON: 3})
    stored = store(effect)
    assert stored == {
        "type": "cubes_hidden",
        "public": {"by_seat": {"1": "iron"}, "place": {"orbit": 2}},
        "secret": {"cubes": {"iron": 3}},
        "seen_by": [0, 1],
    }
    assert restore(CubesHidden, json.loads(json.dumps(stored, sort_keys=True))) == effect


def test_an_effect_without_secrets_has_no_secret_part():
    assert store(bluff.RoundWon(0, ("ace",))).keys() == {"type", "public"}


def test_a_renamed_class_can_keep_its_stored_name():
    class Renamed(Effect[None]):
        stored_as = "old_name"

    assert store(Renamed())["type"] == "old_name"


@pytest.mark.parametrize(
    ("viewer", "sentence"),
    [
        (Viewer(1), "Bo draws the ace."),
        (ALL, "Bo draws the ace."),
        (Viewer(0), "Bo draws a card."),
        (PUBLIC, "Bo draws a card."),
    ],
)
def test_only_those_who_see_a_secret_are_told_it(viewer, sentence):
    assert bluff.GAME.narrate(store(bluff.CardDrawn(1, "ace")), viewer, WORDS) == sentence


def test_the_public_sentence_cannot_reach_a_secret():
    with pytest.raises(AttributeError, match="cubes"):
        narrate(CubesHidden, store(CubesHidden({}, None, {})), WORDS, with_secret=False)


def test_an_unknown_effect_is_an_error():
    with pytest.raises(UnknownEffect, match="cubes_hidden"):
        bluff.GAME.evolve(None, store(CubesHidden({}, None, {})))


def test_a_module_lists_only_its_own_effects():
    assert effects_in(bluff) == [bluff.DeckShuffled, bluff.CardDrawn, bluff.CardLaid, bluff.RoundWon]
