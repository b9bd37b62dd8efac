import pytest

from eonlog.games.age_of_eon import GAME
from eonlog.games.kit import PUBLIC, IllegalAnswer, Sandbox, Viewer
from tests.games.age_of_eon.arranging import PACK, opened


def test_a_toss_decides_who_picks_an_empire_first():
    assert {tuple(Sandbox(GAME, 2, seed).waiting_for()) for seed in range(12)} == {(0,), (1,)}


def test_the_empires_must_differ():
    match = Sandbox(GAME, 2)
    (first,) = match.waiting_for()
    match.act(first, "empire:aten")
    assert [each.id for each in match.prompt(1 - first).actions] == [
        "empire:infernia",
        "empire:tikan",
        "empire:yonashiro",
    ]


def test_characters_are_ordered_together_in_secret_after_the_lands_and_before_the_hands():
    match = Sandbox(GAME, 2)
    (first,) = match.waiting_for()
    match.act(first, "empire:aten")
    match.act(1 - first, "empire:tikan")
    match.resolve()
    assert match.waiting_for() == [0, 1]
    assert len(match.view(PUBLIC)["lands"]) == 3
    with pytest.raises(IllegalAnswer):
        match.act(first, "order", characters=["heke", "shumet"])
    match.act(first, "order", characters=["heke", "shumet", "tefenut"])
    seen = match.view(Viewer(1 - first))["seats"][first]
    assert (seen["character"], seen["waiting"], seen["has_ordered"], seen["hand_count"]) == (None, None, True, 0)
    match.act(1 - first, "order", characters=["ixcha", "buluca", "itzame"])
    match.resolve()
    seen = match.view(Viewer(1 - first))["seats"]
    assert (seen[first]["character"], seen[first]["waiting"]) == ("heke", None)
    assert (seen[1 - first]["character"], seen[1 - first]["waiting"]) == ("ixcha", ["buluca", "itzame"])


def test_the_higher_card_takes_the_stone_and_a_tie_is_tossed_for():
    tossed_to = set()
    for seed in range(100):
        state = opened(seed).state
        first, second = (PACK.power[card] for card in state.stone_cards)
        if first == second:
            tossed_to.add(state.stone)
        else:
            assert state.stone == (0 if first > second else 1)
    assert tossed_to == {0, 1}


@pytest.mark.parametrize(("go", "holder_starts"), [("first", True), ("second", False)])
def test_the_holder_of_the_stone_chooses_who_starts(go, holder_starts):
    match = opened(go=go)
    assert (match.waiting_for() == [match.state.stone]) is holder_starts


def test_hands_of_seven_are_drawn_once_and_leave_three():
    seats = opened().view(PUBLIC)["seats"]
    assert [(seat["hand_count"], seat["deck_count"], seat["seals_left"]) for seat in seats] == [(7, 3, 2)] * 2


def test_commands_are_two_and_one_and_a_homeland_is_always_in_play():
    homeland_counts = set()
    for seed in range(30):
        view = opened(seed).view(PUBLIC)
        assert [land["command"] for land in view["lands"]].count("magical") in (1, 2)
        assert len({land["empire"] for land in view["lands"]}) == 3
        for land in view["lands"]:
            assert land["homeland_of"] == {"infernia": 0, "tikan": 1}.get(land["empire"])
        homeland_counts.add(sum(land["homeland_of"] is not None for land in view["lands"]))
    assert homeland_counts == {1, 2}
