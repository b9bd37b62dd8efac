import pytest

from eonlog.games.kit import PUBLIC, IllegalAnswer
from tests.games.age_of_eon.arranging import battle, opened


@pytest.mark.parametrize(("mine", "usable"), [([[10, 7], [6]], True), ([[10, 8]], True), ([[10, 7]], False)])
def test_a_threshold_of_18_is_met_by_23_and_18_but_not_17(mine, usable):
    assert bool(battle("helio", mine=mine).offered("force")) is usable


def test_boosts_and_face_down_cards_do_not_count_toward_the_threshold():
    match = battle("helio", mine=[[9, 7], [-10]], homes=[0])
    assert match.power()[0] == (21, 0)
    assert (match.seat()["face_up_power"], match.seat()["force"], match.offered("force")) == (16, "gathering", {})


def test_a_force_flipped_below_its_threshold_waits_until_it_is_restored():
    match = battle("helio", mine=[[10, 8]], hand=[2, 4, 5], their_hand=[1, 4, 5])
    match.hide(4, land=2)
    match.act(0, "end-turn")
    match.play(1, land=1, seat=1)
    assert not match.offered("force")
    match.play(2, land=1)
    match.act(0, "flip:land-1-0-1")
    assert match.offered("force")


def test_a_force_comes_before_the_card_or_after_its_effect_and_never_between():
    match = battle("helio", mine=[[10, 8]], hand=[2, 5])
    assert match.offered("force")
    match.play(2, land=1)
    assert not match.offered("force")
    match.act(0, "decline-flip")
    assert [each.id for each in match.prompt(0).actions] == ["force:helio", "end-turn"]


def test_a_force_is_used_once_a_battle_and_does_not_replace_the_card():
    match = battle("buluca", mine=[[10, 8]])
    match.act(0, "force:buluca", spaces=["land-1-0-1"])
    assert not match.offered("force")
    match.play(5, land=3)
    assert match.waiting_for() == [1]


def test_no_force_on_turn_14_though_the_first_player_may_follow_their_last_card_with_one():
    match = battle("buluca", "helio", mine=[[10, 8]], theirs=[[10, 8]], hand=[5], their_hand=[5])
    match.play(5, land=3)
    match.act(0, "force:buluca", spaces=["land-1-0-1"])
    assert match.seat(1)["force"] == "barred"
    with pytest.raises(IllegalAnswer):
        match.act(1, "force:helio")
    match.play(5, land=3, seat=1)
    assert match.waiting_for() == []


def test_card_effects_still_fire_on_the_last_turn():
    match = battle(hand=[2], their_hand=[], theirs=[[8]])
    match.play(2, land=1)
    match.act(0, "flip:land-1-1-1")
    assert match.power()[0] == (2, 0)


@pytest.mark.parametrize("character", ["phaethone", "shumet", "heke", "ryujin"])
def test_a_force_with_no_target_is_neither_offered_nor_spent(character):
    match = battle(character, mine=[[10, 8]])
    assert not match.offered("force")
    match.play(5, land=1)
    assert match.waiting_for() == [1]
    assert match.seat()["force"] == "ready"


def test_helio_draws_two_and_discards_any_two_in_public():
    match = battle("helio", mine=[[10, 8]], hand=[4, 5])
    match.act(0, "force:helio")
    match.act(0, "discard", cards=["infernia-1", "infernia-4"])
    assert match.seat()["hand"] == ["infernia-2", "infernia-5"]
    assert match.view(PUBLIC)["seats"][0]["discards"] == ["infernia-1", "infernia-4"]
    assert match.offered("play")


def test_helio_works_with_an_empty_hand():
    match = battle("helio", mine=[[10, 8]], hand=[5], their_hand=[5])
    match.play(5, land=3)
    match.act(0, "force:helio")
    assert (match.seat()["hand"], match.seat()["discards"]) == ([], ["infernia-1", "infernia-2"])
    assert match.waiting_for() == [1]


def test_klymane_reveals_what_she_destroys_and_plays_an_extra_card_with_its_effect():
    match = battle("klymane", mine=[[8, -1], [9]], theirs=[[7]])
    match.act(0, "force:klymane", space="land-1-0-2")
    assert match.view(PUBLIC)["seats"][0]["discards"] == ["infernia-1"]
    assert match.offered("play") == {"play:land-1": {"card": ["infernia-2"]}, "play:land-3": {"card": ["infernia-2"]}}
    match.play(2, land=1)
    match.act(0, "flip:land-1-1-1")
    assert match.power()[0] == (10, 0)
    match.play(5, land=3)
    assert match.waiting_for() == [1]


def test_klymanes_extra_card_may_cast_a_seal_and_follow_the_turns_own():
    match = battle("klymane", mine=[[8], [9]])
    match.play(5, land=1)
    match.act(0, "force:klymane", space="land-1-0-2")
    match.hide(1, land=3, seal=True)
    assert (match.seat()["seals_left"], match.seat()["hand"], match.waiting_for()) == (1, ["infernia-4"], [1])


def test_phaethone_destroys_a_face_up_pair_and_both_draw():
    match = battle("phaethone", mine=[[8, -3], [9]], theirs=[[10, -9], [-8]])
    assert match.offered("force") == {"force:phaethone:land-1": {"mine": ["land-1-0-1"], "theirs": ["land-1-1-1"]}}
    match.act(0, "force:phaethone:land-1", mine="land-1-0-1", theirs="land-1-1-1")
    seats = match.view(PUBLIC)["seats"]
    assert [(seat["hand_count"], seat["discards"]) for seat in seats] == [(3, ["infernia-8"]), (3, ["tikan-10"])]


def test_phaethone_makes_a_battle_of_16_turns():
    match = opened(seed=1, characters=("phaethone", "itzame"))
    while match.waiting_for():
        (seat,) = match.waiting_for()
        prompt = match.prompt(seat)
        forces = [each for each in prompt.actions if each.id.startswith("force:phaethone")]
        answer = forces[0].sample(match.random) if forces else prompt.default
        match.act(seat, answer.action, **answer.args)
    assert match.seat()["force"] == "used"
    assert match.state.turn == 16


@pytest.mark.parametrize(("character", "count"), [("itzame", 3), ("ixcha", 2), ("buluca", 1)])
def test_tikan_protects_cards_on_any_lands_for_three_each(character, count):
    match = battle(character, mine=[[10, -1], [6], [8, 2]])
    spaces = ["land-1-0-1", "land-2-0-1", "land-3-0-1", "land-3-0-2"]
    assert match.offered("force") == {f"force:{character}": {"spaces": spaces}}
    for wrong in (count - 1, count + 1):
        with pytest.raises(IllegalAnswer):
            match.act(0, f"force:{character}", spaces=spaces[:wrong])
    match.act(0, f"force:{character}", spaces=spaces[:count])
    assert sum(mine for mine, _ in match.power()) == 26 + 3 * count
    assert match.seat()["face_up_power"] == 26


def test_itzame_takes_the_two_cards_that_there_are_and_a_protected_homeland_nine_is_15():
    match = battle("itzame", mine=[[10], [9]], homes=[None, 0])
    match.act(0, "force:itzame", spaces=["land-1-0-1", "land-2-0-1"])
    assert match.power()[:2] == [(13, 0), (15, 0)]


@pytest.mark.parametrize(
    "character", ["klymane", "phaethone", "shumet", "tefenut", "heke", "tsukuyami", "suijin", "ryujin"]
)
def test_no_force_touches_a_protected_card(character):
    match = battle(character, mine=[[10, 8], [6]], theirs=[[10, 8]])
    match.protect("land-1-0-1")
    match.protect("land-1-1-1")
    targets = {space for fields in match.offered("force").values() for spaces in fields.values() for space in spaces}
    assert targets
    assert not targets & {"land-1-0-1", "land-1-1-1"}


def test_a_card_that_shumet_takes_counts_as_mine_until_the_battle_ends():
    match = battle("shumet", mine=[[10, 8, 2]], theirs=[[9, 7, 1]], hand=[5], their_hand=[5], homes=[0])
    match.act(0, "force:shumet:land-1", mine="land-1-0-3", theirs="land-1-1-1")
    assert match.power()[0] == (30, 10)
    assert match.seat()["face_up_power"] == 27
    match.play(5, land=3)
    match.play(5, land=3, seat=1)
    match.resolve()
    for player in match.state.players:
        assert {card.rpartition("-")[0] for card in player.deck + player.hand} == {player.empire}


def test_tefenut_ignores_symbols_but_needs_a_space_free_of_cards_and_seals():
    match = battle("tefenut", mine=[[10, 8], [], [-1, -2]], hand=[4, 5, 6])
    match.hide(4, land=1)
    match.act(0, "end-turn")
    match.hide(4, land=3, seat=1, seal=True)
    assert match.offered("force") == {"force:tefenut:land-2": {"space": ["land-1-0-1", "land-1-0-2"]}}
    match.act(0, "force:tefenut:land-2", space="land-1-0-2")
    assert match.power()[:2] == [(10, 0), (8, 0)]


def test_heke_switches_between_full_lands_and_no_effect_fires():
    match = battle("heke", mine=[[8, 7, -10], [3, 6, 9]])
    assert list(match.offered("force")) == ["force:heke:land-1:land-2"]
    match.act(0, "force:heke:land-1:land-2", first="land-1-0-1", second="land-2-0-1")
    assert match.power()[:2] == [(10, 0), (23, 0)]
    assert not match.offered("flip")


def test_tsukuyami_makes_three_face_down_cards_worth_18_however_late_they_come():
    match = battle("tsukuyami", mine=[[10, -1], [], [8]])
    assert match.offered("force") == {"force:tsukuyami": {"space": ["land-1-0-1", "land-3-0-1"]}}
    match.act(0, "force:tsukuyami", space="land-1-0-1")
    match.hide(4, land=1)
    assert match.power()[0] == (18, 0)


def test_a_card_flipped_back_up_after_tsukuyami_has_only_its_printed_power():
    match = battle("tsukuyami", mine=[[10, -1], [], [8]], hand=[2, 4], theirs=[[-9]])
    match.act(0, "force:tsukuyami", space="land-3-0-1")
    match.play(2, land=1)
    match.act(0, "flip:land-1-0-2")
    assert match.power() == [(13, 0), (0, 0), (6, 0)]


@pytest.mark.parametrize(
    ("space", "power"),
    [("land-1-0-1", (8, 7)), ("land-1-0-3", (27, 7)), ("land-1-1-1", (18, 0)), ("land-1-1-2", (18, 13))],
)
def test_suijin_flips_any_card_either_way(space, power):
    match = battle("suijin", mine=[[10, 8, -9]], theirs=[[7, -6]])
    match.act(0, "force:suijin", space=space)
    assert match.power()[0] == power


@pytest.mark.parametrize(("space", "power"), [("land-1-1-1", [0, 0, 0]), ("land-3-1-1", [7, 0, 6])])
def test_ryujin_flips_only_the_rivals_cards_either_way(space, power):
    match = battle("ryujin", mine=[[10, 8]], theirs=[[7], [], [-6]])
    assert match.offered("force") == {"force:ryujin": {"space": ["land-1-1-1", "land-3-1-1"]}}
    match.act(0, "force:ryujin", space=space)
    assert [theirs for _, theirs in match.power()] == power
