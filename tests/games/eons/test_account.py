import pytest

from eonlog.games.eons import GAME
from eonlog.games.kit import IllegalAnswer
from tests.games.eons.arranging import Universe, cubes


def test_points_are_counted_afresh_and_essence_adds_up():
    match = Universe()
    match.place(0, "yellow-star")
    match.account()
    match.account()
    assert (match[0].points, match[0].essence) == (2, 10 + 3 + 3)


def test_a_rogue_planet_and_its_life_give_nothing():
    match = Universe()
    match.place(0, "garden-planet", carrying=["life"])
    match.begin("account")
    assert match.waiting_for() == []
    match.resolve()
    assert (match[0].points, match[0].essence) == (0, 10)


def test_a_focused_planet_takes_no_orbit():
    match = Universe()
    match.place(0, "white-dwarf")
    match.place(0, "iron-planet", focus=True)
    match.place(0, "iron-planet")
    match.begin("account")
    assert match.waiting_for() == []
    match.resolve()
    assert match[0].points == 2 + 4 + 4


def test_only_total_capacity_counts():
    match = Universe()
    match.place(1, "red-giant")
    smaller = match.place(1, "red-dwarf")
    for _ in range(4):
        match.place(1, "iron-planet")
    match.give(0, hand=["supernova"], pool="1 Fe")
    match.act(0, "play:supernova", target=smaller)
    match.account()
    assert match[1].points == 3 + 4 * 4


@pytest.mark.parametrize(("chosen", "points", "income"), [(["gas-giant-2"], 3, 5), ([], 2, 2)])
def test_over_capacity_the_owner_chooses_freely(chosen, points, income):
    match = Universe()
    for card in ("white-dwarf", "gas-giant", "iron-planet", "garden-planet"):
        match.place(0, card)
    match.begin("account")
    assert match.prompt(0).default.args == {"planets": ["garden-planet-4"]}, "most points, then most Essence"
    with pytest.raises(IllegalAnswer):
        match.act(0, "orbit", planets=["gas-giant-2", "iron-planet-3"])
    match.act(0, "orbit", planets=chosen)
    match.resolve()
    assert (match[0].points, match[0].essence) == (points, 10 + income)
    match.begin("account")
    assert match.actions(0) == ["orbit"]


@pytest.mark.parametrize(("entropy", "kept"), [(13, 14), (12, 12), (7, 12), (6, 6), (0, 6)])
def test_the_threshold_counts_the_pool_alone(entropy, kept):
    match = Universe()
    match.state.entropy = entropy
    match.place(0, "red-dwarf", "5 H")
    match.give(0, pool="9 H + 5 U")
    match.account()
    assert sum(match[0].pool.values()) == kept
    assert match.state.stockpile["hydrogen"] == 10 + 14 - kept


def test_seats_return_exactly_their_excess_at_the_same_time():
    match = Universe(3)
    match.give(0, pool="7 H + 7 C")
    match.give(1, pool="7 H + 6 C")
    match.give(2, pool="12 H")
    match[2].pool["hydrogen"] += 2
    assert match.actions(0) == ["pass"], "the threshold waits for ACCOUNT"
    match.begin("account")
    assert (match.waiting_for(), match[2].pool) == ([0, 1], cubes("12 H"))
    for wrong in (1, 3):
        with pytest.raises(IllegalAnswer):
            match.act(0, "return", cubes={"carbon": wrong})
    match.act(1, "return", cubes={"carbon": 1})
    assert match[1].pool == cubes("7 H + 5 C")


def test_order_goes_by_points_then_bodies_then_essence_after_collecting():
    match = Universe(4)
    match.place(0, "desert-planet", carrying=["life"], focus=True)  # 4 points, one body, 2 Essence
    match.place(1, "blue-giant")  # 4 points, one body, 4 Essence
    match.place(2, "iron-planet", focus=True)
    match.place(2, "gas-giant")  # 4 points, two bodies, one of them rogue
    match.place(3, "black-hole")  # 5 points
    match.give(0, essence=11)
    assert match.state.order == [0, 1, 2, 3]
    match.account()
    assert match.state.order == [3, 2, 1, 0]


def test_seats_tied_in_every_way_keep_their_order():
    match = Universe(3)
    match.state.order = [1, 2, 0]
    match.account()
    assert match.state.order == [1, 2, 0]
    match.begin("purchase")
    assert match.state.queue == [0, 2, 1]


@pytest.mark.parametrize(("essence", "winners"), [(10, [0]), (13, [0, 1]), (14, [1])])
def test_a_final_tie_goes_to_essence_after_the_last_collection_and_never_to_bodies(essence, winners):
    match = Universe()
    match.state.entropy = 0
    match.place(0, "blue-giant")
    match.place(1, "iron-planet", focus=True)
    match.place(1, "gas-giant")
    match.give(1, essence=essence)
    match.account()
    assert (match.result().scores, match.result().winners) == ([4, 4], winners)


def test_the_final_score_keeps_the_chosen_orbits():
    match = Universe()
    match.state.entropy = 0
    match.place(0, "white-dwarf")
    living = match.place(0, "desert-planet", carrying=["life"])
    match.place(0, "molten-planet")
    match.begin("account")
    match.act(0, "orbit", planets=[living])
    match.resolve()
    assert {name: n for name, n in match.result().breakdown[0].items() if n} == {"stars": 2, "planets": 2, "life": 2}
    assert GAME.score(match.state, [1]).winners == [1]


def test_the_threshold_does_not_apply_outside_account():
    match = Universe()
    match.state.entropy = 6
    match.give(0, pool="7 H + 7 C")
    match.begin("plan")
    while match.state.phase != "account":
        match.accept_defaults()
        match.resolve()
    assert match[0].pool == cubes("7 H + 7 C")
    assert match.field(0, "return").min == 8
