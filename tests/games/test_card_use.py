"""What each game tells the simulator is what the seats of its playthrough answered, not what they drew or discarded."""

from collections import Counter

import pytest

from eonlog.games.kit import Sandbox
from eonlog.games.kit.effects import restore
from eonlog.games.registry import installed_games
from tests.games.playthroughs.write import NAMES, SEED, recording


def subject(*verbs):
    return lambda answer: answer.subject.split(":")[:1] if answer.verb in verbs else []


def melded(answer):
    return [answer.subject, *answer.many("advances")] if answer.verb == "meld" else []


@pytest.mark.parametrize(
    ("game_id", "kinds", "named_by"),
    [
        ("epoch", {"age", "advance"}, melded),
        ("age-of-eon", {"character"}, subject("force")),
        ("eons", None, subject("play")),
        ("eschaton", {"edict", "aura"}, subject("play")),
    ],
)
def test_the_cards_used_are_the_cards_played(game_id, kinds, named_by):
    game = installed_games()[game_id]
    pack, steps = recording(game)
    box, played = Sandbox(game, len(NAMES), SEED, pack=pack), Counter()
    for seat, answer in (step or (None, None) for step in steps):
        box.act(seat, answer.action, **answer.args) if answer else box.resolve()
        played.update((seat, card) for card in (named_by(answer) if answer else ()))

    classes = {kind.stored_as: kind for kind in game.effects}
    effects = [restore(classes[stored["type"]], stored) for event in box.history for stored in event]
    uses = [use for effect in effects for use in game.card_use.in_effect(effect, pack.contents)]
    kind_of = {entry["id"]: entry["kind"] for entry in pack.catalogue}
    assert {kind_of[card] for _, card in uses} <= set(game.card_use.kinds)
    assert played
    assert Counter(use for use in uses if kinds is None or kind_of[use[1]] in kinds) == played
