import json
from dataclasses import replace

import pytest

from eonlog.games.eons import GAME
from eonlog.games.eons.cubes import Cubes
from eonlog.games.kit import PUBLIC, IllegalAnswer, Words
from tests.games.eons.arranging import STANDARD, Universe, cubes, pack_with


def fusing(fuel, *, stockpile=None, essence=10, pack=None):
    match = Universe(pack=pack)
    star = match.place(0, "yellow-star", fuel)
    match.give(0, essence=essence)
    if stockpile is not None:
        match.state.stockpile = cubes(stockpile)
    match.begin("fusion")
    return match, star


def test_the_books_example():
    match, star = fusing("1 H + 2 C")
    match.act(0, f"fuse:{star}", reaction="hydrogen-fusion:1,carbon-fusion:1")
    assert match[0].bodies[star].fresh == cubes("1 C + 2 O")
    match.resolve()
    match.act(0, "harvest", **{star: cubes("1 C + 1 O")})
    assert (match[0].pool, match[0].bodies[star].fuel) == (cubes("1 C + 1 O"), cubes("1 O"))
    assert match.state.stockpile == cubes("11 H + 11 C + 8 O + 10 Fe + 5 U")


def test_at_least_one_whole_recipe_and_new_cubes_feed_no_other():
    match, star = fusing("2 H + 1 C")
    assert match.actions(0) == [f"fuse:{star}"]
    assert match.field(0, f"fuse:{star}").options == ["hydrogen-fusion:1", "hydrogen-fusion:2"]


def test_spent_cubes_refill_the_stockpile_before_new_ones_are_taken():
    match, star = fusing("1 H + 2 C", stockpile="2 O")
    assert match.field(0, f"fuse:{star}").options == ["carbon-fusion:1", "hydrogen-fusion:1,carbon-fusion:1"]


@pytest.mark.parametrize(
    ("fuel", "stockpile", "pool", "left"),
    [("1 C", "5 O + 2 U", "1 U", "1 C + 5 O + 1 U"), ("2 C", "1 O + 1 U", "1 U", "2 C + 1 O"), ("", "1 H", "", "1 H")],
)
def test_a_natural_death_pays_a_uranium_if_there_is_any(fuel, stockpile, pool, left):
    match, _ = fusing(fuel, stockpile=stockpile)
    assert (match[0].bodies, match.state.discards, match.state.entropy) == ({}, ["yellow-star"], 9)
    assert (match[0].pool, match.state.stockpile, match.waiting_for()) == (cubes(pool), cubes(left), [])


def test_a_pack_can_let_a_lone_carbon_fuse():
    single = replace(STANDARD.recipes[1], takes=Cubes(carbon=1), gives=Cubes(oxygen=1))
    match, star = fusing("1 C", pack=pack_with(recipes=(single,)))
    assert match[0].bodies[star].fresh == cubes("1 O")


def test_a_cleaned_out_star_scores_once_more_and_dies_at_the_next_fusion():
    match, star = fusing("1 H")
    assert match.waiting_for() == [], "one way to fuse is no question"
    match.resolve()
    match.act(0, "harvest", **{star: cubes("1 C")})
    match.account()
    assert (match[0].points, match.state.entropy) == (2, 10)
    match.begin("fusion")
    assert (match[0].bodies, match[0].pool, match.state.entropy) == ({}, cubes("1 C + 1 U"), 9)


def test_fission_costs_essence_and_keeps_a_star_alive():
    match, star = fusing("2 Fe")
    match.act(0, f"fuse:{star}", reaction="fission:1")
    assert (match[0].bodies[star].fresh, match[0].essence) == (cubes("2 H + 1 C"), 8)


def test_fission_may_be_declined_but_fusion_may_not():
    match, star = fusing("2 Fe")
    match.act(0, f"burn-out:{star}")
    assert (match[0].bodies, match[0].pool) == ({}, cubes("1 U"))
    match, star = fusing("2 O + 2 Fe")
    assert match.actions(0) == [f"fuse:{star}"]
    assert match.field(0, f"fuse:{star}").options == ["oxygen-fusion:1", "fission:1", "oxygen-fusion:1,fission:1"]


def test_fission_needs_the_essence():
    assert fusing("2 Fe", essence=1)[0][0].bodies == {}
    match, star = fusing("4 Fe", essence=3)
    assert match.field(0, f"fuse:{star}").options == ["fission:1"]


def test_the_lowest_seat_fuses_first_and_can_starve_a_higher_one():
    match = Universe()
    match.place(0, "red-dwarf", "1 H")
    low = match.place(1, "red-dwarf", "1 H")
    match.state.stockpile = cubes("1 C")
    match.begin("fusion")
    assert (match[0].bodies, match[1].bodies[low].fresh) == ({}, cubes("1 C"))


@pytest.mark.parametrize(("first", "survivors"), [("fuse:white-dwarf-2", 2), ("burn-out:red-dwarf-1", 1)])
def test_an_owner_orders_their_stars_against_the_stockpile_of_the_moment(first, survivors):
    match = Universe()
    match.place(0, "red-dwarf", "1 H")
    match.place(0, "white-dwarf", "2 C")
    match.state.stockpile = cubes("2 O")
    match.begin("fusion")
    match.act(0, first, **({"reaction": "carbon-fusion:1"} if first.startswith("fuse") else {}))
    assert (len(match[0].bodies), match.waiting_for()) == (survivors, [])


def test_nobody_orders_stars_when_the_order_changes_nothing():
    match = Universe()
    for fuel in ("1 H", "2 C", "1 Fe"):
        match.place(0, "red-dwarf", fuel)
    match.begin("fusion")
    assert match.waiting_for() == []
    assert [body.fresh for body in match[0].bodies.values()] == [cubes("1 C"), cubes("2 O")]


def test_the_harvest_waits_for_every_seat_and_takes_only_new_cubes():
    match = Universe()
    high, low = match.place(0, "red-dwarf", "2 H"), match.place(1, "red-dwarf", "2 H")
    match.begin("fusion")
    match.act(1, f"fuse:{low}", reaction="hydrogen-fusion:1")
    assert match.prompt(1) is None
    match.act(0, f"fuse:{high}", reaction="hydrogen-fusion:1")
    match.resolve()
    assert match.waiting_for() == [0, 1]
    with pytest.raises(IllegalAnswer):
        match.act(0, "harvest", **{high: cubes("1 H")})
    match.act(0, "harvest", **{high: {}})
    assert match[0].bodies[high].fuel == cubes("1 H + 1 C")


def test_a_new_star_fuses_in_its_first_eon():
    match = Universe()
    match.give(0, hand=["white-dwarf"], pool="2 C")
    match.act(0, "play:white-dwarf")
    while match.state.phase != "harvest":
        match.accept_defaults()
        match.resolve()
    assert (match.state.eon, match[0].bodies["white-dwarf-1"].fresh) == (1, cubes("2 O"))


def test_only_stars_fuse():
    match = Universe()
    for card in ("black-hole", "neutron-star", "pulsar", "dark-nebula", "gas-giant"):
        match.place(0, card)
    match.begin("fusion")
    assert (len(match[0].bodies), match.state.entropy, match.waiting_for()) == (5, 10, [])


@pytest.mark.parametrize(("answer", "focus"), [("focus:gas-giant-2", "gas-giant-2"), ("withhold", None)])
def test_focus_does_not_save_a_dying_star_but_may_move_at_once(answer, focus):
    match = Universe()
    match.place(1, "red-dwarf", focus=True)
    match.place(1, "gas-giant")
    match.place(0, "red-dwarf", "2 H")
    match.begin("fusion")
    assert match.waiting_for() == [1]
    match.act(1, answer)
    assert (match[1].focus, match.waiting_for()) == (focus, [0])


WELL_FED = "12 H + 12 C + 8 O + 6 Fe"


@pytest.mark.parametrize(("hydrogen", "carbon", "oxygen"), [(0, 0, 1), (7, 5, 3), (12, 6, 4)])
def test_a_well_fed_star_has_a_short_prompt_from_which_any_reaction_is_reached(hydrogen, carbon, oxygen):
    match, star = fusing(WELL_FED)
    wanted = {"hydrogen-fusion": hydrogen, "carbon-fusion": carbon, "oxygen-fusion": oxygen, "fission": 0}
    while True:
        prompt = match.prompt(0)
        assert len(json.dumps([action.describe() for action in prompt.actions])) < 50_000
        prompt.fit(prompt.default)
        if not prompt.action(f"narrow:{star}"):
            break
        recipe = match.field(0, f"narrow:{star}").options[0].partition(":")[0]
        match.act(0, f"narrow:{star}", recipe=f"{recipe}:{wanted[recipe]}")
    match.act(0, f"fuse:{star}", reaction=",".join(f"{recipe}:{times}" for recipe, times in wanted.items() if times))
    assert match[0].bodies[star].fresh == cubes(f"{hydrogen} C + {2 * carbon} O + {2 * oxygen} Fe")


def test_narrowing_is_told_and_holds_only_until_a_star_fuses():
    match = Universe()
    big, small = match.place(0, "yellow-star", WELL_FED), match.place(0, "red-dwarf", "1 H")
    match.begin("fusion")
    (effect,) = match.act(0, f"narrow:{big}", recipe="hydrogen-fusion:3")
    told = GAME.narrate(effect, PUBLIC, Words(["Ada", "Bo"], match.pack.card_names))
    assert told == "Ada looks at the reactions of Yellow Star #1 that run Hydrogen Fusion 3 times."
    assert match.actions(0) == [f"fuse:{big}", f"fuse:{small}"]
    match.act(0, f"fuse:{small}", reaction="hydrogen-fusion:1")
    assert match.actions(0) == [f"narrow:{big}", f"fuse:{big}"]


@pytest.mark.parametrize("level", ["random", "standard"])
def test_a_bot_fuses_a_well_fed_star(level):
    match, star = fusing(WELL_FED)
    while match.waiting_for():
        match.step([level, level])
    assert match[0].bodies[star].fresh


@pytest.mark.parametrize(("second_fuel", "asked"), [("2 H", False), ("1 C", True)])
def test_doomed_stars_die_unasked_unless_one_death_could_save_another(second_fuel, asked):
    match = Universe()
    match.place(0, "red-dwarf", "1 H")
    match.place(0, "red-dwarf", second_fuel)
    match.state.stockpile = cubes("5 U")
    match.begin("fusion")
    assert (match.waiting_for(), match.state.entropy) == (([0], 10) if asked else ([], 8))
