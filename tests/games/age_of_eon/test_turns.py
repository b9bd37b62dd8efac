import pytest

from eonlog.games.kit import PUBLIC, IllegalAnswer
from tests.games.age_of_eon.arranging import battle, opened


def lands_for(match, power):
    return [action for action, fields in match.offered("play").items() if match.card(power) in fields["card"]]


def test_the_magical_six_goes_face_up_only_on_the_magical_land():
    assert lands_for(battle(hand=[6], commands="mpp"), 6) == ["play:land-1"]


def test_each_card_has_its_symbols_and_the_one_and_ten_fit_anywhere():
    plays = battle(hand=range(1, 11), commands="pmp").offered("play")
    assert plays["play:land-1"]["card"] == [f"infernia-{power}" for power in (1, 2, 5, 7, 8, 10)]
    assert plays["play:land-2"]["card"] == [f"infernia-{power}" for power in (1, 3, 4, 6, 9, 10)]


def test_any_card_may_go_face_down_without_a_seal_and_has_no_power():
    match = battle(hand=[6, 5])
    match.hide(6, land=1)
    assert match.power()[0] == (0, 0)
    assert match.seat()["seals_left"] == 2
    assert match.waiting_for() == [1]


def test_there_is_no_passing():
    with pytest.raises(IllegalAnswer):
        battle().act(0, "end-turn")


def test_face_down_cards_take_up_spaces():
    match = battle(mine=[[-1, -2, 7]])
    assert lands_for(match, 5) == ["play:land-3"]
    assert match.offered("play-face-down")["play-face-down"]["land"] == ["land-2", "land-3"]


def test_a_twice_sealed_side_has_one_space_and_a_third_seal_is_refused():
    match = battle(hand=[1, 2, 3, 4], their_hand=[1, 2, 3, 4])
    for power in (1, 2):
        match.hide(power, land=1, seal=True)
        match.hide(power, land=2, seat=1)
    theirs = match.view(PUBLIC)["lands"][0]["sides"][1]
    assert (theirs["seals"], theirs["free"], theirs["power"]) == (2, 1, 0)
    with pytest.raises(IllegalAnswer):
        match.hide(3, land=3, seal=True)


def test_a_seal_needs_a_free_space_on_both_sides_of_one_land():
    match = battle(mine=[[-1, -2, -3]], theirs=[[], [-1, -2, -3]])
    assert match.offered("cast-seal")["cast-seal"]["land"] == ["land-3"]


def test_a_seal_is_no_target_and_stays_when_its_card_is_flipped():
    match = battle(hand=[8, 5], their_hand=[2, 4])
    match.hide(8, land=1, seal=True)
    match.play(2, land=1, seat=1)
    assert list(match.offered("flip", seat=1)) == ["flip:land-1-0-1", "flip:land-1-1-1"]
    match.act(1, "flip:land-1-0-1")
    assert match.power()[0] == (8, 2)
    assert match.view(PUBLIC)["lands"][0]["sides"][1]["seals"] == 1


def test_seven_cards_always_have_room_beside_two_seals():
    match = opened()
    while match.waiting_for():
        (seat,) = match.waiting_for()
        action = match.prompt(seat).action("cast-seal") or match.prompt(seat).action("play-face-down")
        match.act(seat, action.id, **action.sample(match.random).args)
    assert match.state.turn == 14
    assert [side["free"] for land in match.view(PUBLIC)["lands"] for side in land["sides"]] == [0] * 6


def test_the_one_must_flip_a_face_up_ten_across_its_land():
    match = battle(hand=[1, 5], theirs=[[10, 8]], mine=[[10]])
    match.play(1, land=1)
    assert match.power()[0] == (11, 8)
    assert match.waiting_for() == [1]


def test_the_one_leaves_a_ten_on_another_land():
    match = battle(hand=[1, 5], theirs=[[], [10]])
    match.play(1, land=1)
    assert match.power()[1] == (0, 10)


def test_the_one_does_not_reveal_a_face_down_ten():
    effects = [battle(hand=[1, 5], theirs=[[-power]]).play(1, land=1) for power in (10, 9)]
    assert effects[0] == effects[1]


def test_the_one_cannot_flip_a_protected_ten():
    match = battle(hand=[1, 5], theirs=[[10]])
    match.protect("land-1-1-1")
    match.play(1, land=1)
    assert match.power()[0] == (1, 13)


def test_the_one_picks_between_two_tens():
    match = battle("helio", "shumet", mine=[[10]], theirs=[[10, 8]], hand=[1, 4, 5], their_hand=[4, 5])
    match.hide(4, land=2)
    match.act(1, "force:shumet:land-1", mine="land-1-1-2", theirs="land-1-0-1")
    match.hide(4, land=2, seat=1)
    match.play(1, land=1)
    assert [each.id for each in match.prompt(0).actions] == ["flip:land-1-1-1", "flip:land-1-1-2"]
    match.act(0, "flip:land-1-1-2")
    assert match.power()[0] == (9, 10)


@pytest.mark.parametrize(("power", "commands"), [(2, "pmp"), (3, "mpp")])
@pytest.mark.parametrize(
    ("action", "gain", "rival"),
    [("flip:land-1-0-1", 9, 8), ("flip:land-1-1-1", 0, 0), ("flip:land-1-1-2", 0, 14), ("decline-flip", 0, 8)],
)
def test_the_two_and_three_may_flip_any_card_on_their_land(power, commands, action, gain, rival):
    match = battle(hand=[power, 5], mine=[[-9]], theirs=[[8, -6]], commands=commands)
    match.play(power, land=1)
    match.act(0, action)
    assert match.power()[0] == (power + gain, rival)
    assert match.waiting_for() == [1]


def test_the_two_may_flip_itself_but_nothing_protected_or_elsewhere():
    match = battle(hand=[2, 5], mine=[[7], [6]], theirs=[[8], [9]])
    match.protect("land-1-0-1")
    match.protect("land-1-1-1")
    match.play(2, land=1)
    assert list(match.offered("flip")) == ["flip:land-1-0-2"]


def test_a_card_played_face_down_or_flipped_up_has_no_effect():
    match = battle(hand=[2, 3, 5], mine=[[-1]], theirs=[[10]])
    match.hide(3, land=2)
    assert match.waiting_for() == [1]
    match.hide(4, land=3, seat=1)
    match.play(2, land=1)
    match.act(0, "flip:land-1-0-1")
    assert match.power()[0] == (3, 10)
