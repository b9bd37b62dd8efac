from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from eonlog.games.age_of_eon import GAME
from eonlog.games.age_of_eon.expert import expert_bot
from eonlog.games.kit import Sandbox, clone
from tests.games.age_of_eon.arranging import PACK, battle
from tests.games.experts import masked, questions, same_choice, sight_of

QUICK = replace(GAME, bots={**GAME.bots, "expert": replace(expert_bot, playouts=8)})


def known(state, seat):
    """Without what a view drops and no rule reads: the old table, and whether the rival has seen our cards."""
    copy = masked(GAME, state, seat)
    for placed in copy.players[seat].placed():
        copy.put(replace(copy.lift(placed.space), secret=False))
    return replace(copy, last_field=None, stone_cards=())


def test_a_sampled_state_is_the_true_one_in_all_that_the_seat_knows():
    met = set()
    for seed in range(12):
        box = Sandbox(GAME, 2, seed)
        for seat in questions(box, ["random", "random"]):
            sample = GAME.sample_state(sight_of(GAME, box.state, seat), Random(seed))
            assert known(sample, seat) == known(box.state, seat)
            met.add(box.state.step)
    assert len(met) == 4


@pytest.mark.parametrize("me", ["helio", "klymane"])
@pytest.mark.parametrize("plays_first", [False, True])
@pytest.mark.parametrize("starter", [0, 1])
def test_a_sample_in_the_middle_of_a_force_knows_whether_the_turn_s_card_is_played(me, plays_first, starter):
    match = battle(me, mine=[[10], [9]], hand=[4, 5, 6], their_hand=[4, 5, 6][starter:])
    match.state.starter = starter
    if plays_first:
        match.play(5, 1)
    match.act(0, f"force:{me}", **({"space": "land-1-0-1"} if me == "klymane" else {}))
    assert known(GAME.sample_state(sight_of(GAME, match.state, 0), Random(0)), 0) == known(match.state, 0)


def test_every_unseen_card_can_be_in_the_rivals_hand_or_face_down():
    match = battle(theirs=[[10, -1], [9]], their_hand=[4, 5])
    random, sight = Random(0), sight_of(GAME, match.state, 0)
    rivals = [GAME.sample_state(sight, random).players[1] for _ in range(100)]
    unseen = {match.card(power, 1) for power in range(1, 9)}
    assert {card for rival in rivals for card in rival.hand} == unseen
    assert {rival.sides[0].cards[1].card for rival in rivals} == unseen
    assert len({rival.waiting for rival in rivals}) == 2


def dealt_again(state, seat, random):
    twin = clone(state)
    me, rival = twin.players[seat], twin.players[1 - seat]
    secrets = [placed for placed in rival.placed() if placed.secret]
    pile = [*rival.hand, *rival.deck, *(placed.card for placed in secrets)]
    random.shuffle(pile)
    for placed in secrets:
        twin.put(replace(twin.lift(placed.space), card=pile.pop()))
    rival.hand, rival.deck = tuple(pile[: len(rival.hand)]), tuple(pile[len(rival.hand) :])
    rival.waiting, me.deck = rival.waiting[::-1], me.deck[::-1]
    return twin


def test_dealing_the_hidden_cards_again_changes_none_of_its_choices():
    box, random, twins = Sandbox(GAME, 2, 3), Random(0), 0
    for seat in questions(box, ["standard", "random"]):
        twin = dealt_again(box.state, seat, random)
        assert same_choice(QUICK, box.state, twin, seat)
        twins += twin != box.state
    assert twins >= 3 * 14


def test_it_keeps_the_card_that_answers_the_rivals_last():
    # The rival's last card is the 10, which takes a Land unless the 1 turns it over afterwards.
    match = battle(
        "itzame", "helio", hand=[1, 6], their_hand=[10], mine=[[5], [4], [-2]], theirs=[[-1, -2], [3, -4], [8, 7, -5]]
    )
    rival = match.state.players[1]
    rival.discards, rival.deck = rival.deck, ()
    for placed in rival.placed():
        match.state.put(replace(match.state.lift(placed.space), secret=False))
    for player in match.state.players:
        player.force_used, player.seals_left = True, 0
    match.step(["expert", "standard"])
    assert match.state.players[0].hand == (match.card(1),)


def picks(level, pack=PACK):
    box, random = Sandbox(GAME, 2), Random(0)
    sight = replace(sight_of(GAME, box.state, box.state.active), pack=pack)
    return Counter(GAME.bots[level](sight, random).subject for _ in range(1000))


def test_expert_takes_the_strongest_empire_and_standard_mostly_does():
    assert picks("expert") == {"yonashiro": 1000}
    assert picks("standard")["yonashiro"] > 800
    assert set(picks("standard")) == set(PACK.empire)


def test_an_empire_is_judged_by_its_forces_and_not_by_its_name():
    swap = {"Aten": "Yonashiro", "Yonashiro": "Aten"}
    characters = tuple(replace(each, empire=swap.get(each.empire, each.empire)) for each in PACK.characters)
    assert picks("expert", replace(PACK, characters=characters)) == {"aten": 1000}
