from dataclasses import replace

import pytest

from eonlog.games.eons.cards import Whose
from eonlog.games.kit import IllegalAnswer
from tests.games.eons.arranging import STANDARD, Universe, cubes, pack_with


def test_one_card_a_turn_and_a_pass_is_final():
    match = Universe(3)
    for seat in range(3):
        match.give(seat, hand=["stardust"] * 3)
    match.act(0, "play:stardust")
    assert match.waiting_for() == [1]
    match.act(1, "pass")
    match.act(2, "play:stardust")
    match.act(0, "play:stardust")
    assert match.waiting_for() == [2]
    match.act(2, "pass")
    assert match.waiting_for() == [0]


def test_a_seat_with_nothing_to_play_is_asked_unless_its_hand_is_empty():
    match = Universe(3)
    match.give(0, essence=0)
    match.give(1, hand=[])
    assert match.actions(0) == ["pass"]
    match.act(0, "pass")
    assert match.waiting_for() == [2]


@pytest.mark.parametrize(("pool", "essence"), [("1 H", 10), ("2 H", 0)])
def test_a_card_must_be_paid_in_full(pool, essence):
    match = Universe()
    match.give(0, hand=["red-dwarf"], pool=pool, essence=essence)
    assert match.actions(0) == ["pass"]


def test_a_card_is_offered_only_while_it_has_a_target():
    match = Universe()
    match.give(0, hand=["cosmic-collision"], pool="1 Fe")
    assert match.actions(0) == ["pass"]


def test_focus_shields_a_body_from_rivals_but_not_from_its_owner():
    match = Universe()
    mine, shielded = match.place(0, "gas-giant", focus=True), match.place(1, "gas-giant", focus=True)
    exposed = match.place(1, "gas-giant")
    match.give(0, hand=["cosmic-collision"], pool="1 Fe")
    assert match.field(0, "play:cosmic-collision").options == [mine, exposed]
    with pytest.raises(IllegalAnswer):
        match.act(0, "play:cosmic-collision", target=shielded)


def test_focus_blocks_a_rivals_helpful_card_too():
    cards = tuple(replace(card, whose=Whose.ANY) if card.id == "life" else card for card in STANDARD.cards)
    match = Universe(pack=pack_with(cards=cards))
    match.place(1, "ocean-planet", focus=True)
    exposed = match.place(1, "ocean-planet")
    match.give(0, hand=["life"], pool="1 C")
    assert match.field(0, "play:life").options == [exposed]
    match.act(0, "play:life", target=exposed)
    assert match[1].bodies[exposed].points == 3 + 2


def test_focus_may_go_on_the_body_just_created():
    match = Universe()
    match.give(0, hand=["red-dwarf", "red-dwarf"], pool="4 H")
    assert match[0].focus is None
    match.act(0, "play:red-dwarf")
    assert match.actions(0) == ["focus:red-dwarf-1", "end-turn"]
    match.act(0, "focus:red-dwarf-1")
    match.act(1, "pass")
    match.act(0, "play:red-dwarf")
    assert match.waiting_for() == [], "placing it was the one move"


def test_focus_moves_once_a_create_and_stays_between_eons():
    match = Universe()
    first, second = match.place(0, "dark-nebula", focus=True), match.place(0, "dark-nebula")
    assert match.actions(0) == [f"focus:{second}", "pass"], "it cannot be lifted"
    match.act(0, f"focus:{second}")
    assert match.actions(0) == ["pass"]
    match.act(0, "pass")
    assert match.prompt(0) is None
    match.begin("create")
    assert match.actions(0) == [f"focus:{first}", "pass"]


@pytest.mark.parametrize("already_moved", [True, False])
def test_destroying_your_own_focused_body_gives_a_free_move(already_moved):
    match = Universe()
    star = match.place(0, "red-dwarf", focus=True)
    match.give(0, hand=["neutron-star", "life"], pool="1 U", focus_moved=already_moved)
    match.act(0, "play:neutron-star", target=star)
    assert match.actions(0) == ["focus:neutron-star-2", "withhold"]
    match.act(0, "focus:neutron-star-2")
    assert (match[0].focus, match[0].focus_moved, match.waiting_for()) == ("neutron-star-2", already_moved, [1])


def test_with_no_body_left_the_focus_leaves_the_table():
    match = Universe()
    star = match.place(0, "red-dwarf", focus=True)
    match.give(0, hand=["supernova"])
    match.act(0, "play:supernova:own-star", target=star)
    assert (match[0].focus, match.waiting_for()) == (None, [1])


def test_a_planet_takes_its_life_with_it_for_one_entropy():
    match = Universe()
    planet = match.place(1, "ocean-planet", carrying=["life", "civilization"])
    match.give(0, hand=["cosmic-collision"], pool="1 Fe")
    match.act(0, "play:cosmic-collision", target=planet)
    assert sorted(match.state.discards) == ["civilization", "cosmic-collision", "life", "ocean-planet"]
    assert match.state.entropy == 9


def test_civilization_needs_life_and_a_planet_holds_one_of_each():
    match = Universe()
    habitable, hostile = match.place(0, "ocean-planet"), match.place(0, "gas-giant")
    living = match.place(0, "ocean-planet", carrying=["life"])
    match.place(0, "ocean-planet", carrying=["life", "civilization"])
    match.give(0, hand=["civilization", "life"], pool="1 C + 1 O + 1 Fe")
    assert match.field(0, "play:life").options == [habitable]
    assert match.field(0, "play:life:hostile-planet").options == [habitable, hostile]
    assert match.field(0, "play:civilization").options == [living]


def test_only_what_the_pack_calls_a_star_can_be_struck_as_one():
    match = Universe()
    for card in ("black-hole", "neutron-star", "dark-nebula"):
        match.place(1, card)
    pulsar = match.place(1, "pulsar")
    match.give(0, hand=["supernova", "tidal-stripping"], pool="1 Fe")
    assert match.actions(0) == ["play:supernova", "pass"], "a pulsar has no cubes to strip"
    assert match.field(0, "play:supernova").options == [pulsar]
    match.act(0, "play:supernova", target=pulsar)
    assert match.state.entropy == 9


def test_a_gain_is_cut_to_what_the_stockpile_has():
    match = Universe()
    match.state.stockpile = cubes("3 C")
    match.give(0, hand=["stardust"])
    match.act(0, "play:stardust")
    assert (match[0].pool, match.state.stockpile) == (cubes("1 C"), cubes("2 C"))
