import pytest

from eonlog.games.kit import IllegalAnswer, Viewer
from tests.games.eschaton.arranging import (
    CITADEL,
    CITY,
    ISLE,
    MIRE,
    ROAD,
    WOOD,
    actions,
    left,
    most,
    start_turn,
    stored,
    totals,
    turn_with,
)


def test_attributes_resolve_in_the_books_order():
    box = turn_with("basilisk", deck=["seer"])
    offered = []
    for close in ("pass", "pass", "pass", "end-turn"):
        offered.append(actions(box)[:-2])
        box.act(0, close)
    assert offered == [["draw"], ["divine"], ["recruit:initiate"], [f"bolster:{CITADEL}"]]
    assert box.state.cults[0].discard == ["basilisk"]


def test_steps_with_nothing_to_do_are_skipped_and_a_spent_turn_ends_itself():
    box = turn_with("fanatic")
    box.act(0, f"bolster:{CITADEL}", cubes=2)
    assert box.waiting_for() == [1]


def test_zeal_chains_and_its_default_is_to_draw_all():
    box = turn_with("templar", deck=["marauder", "thrall", "seer", "herald"])
    assert box.prompt(0).default.args == {"count": 2}
    box.act(0, "draw", count=2)
    box.act(0, "draw", count=1)
    assert totals(box) == {"zeal": 3, "divination": 3, "aggression": 6}
    assert box.state.cults[0].deck == ["herald"]


def test_zeal_reshuffles_only_when_a_card_is_needed_and_stops_when_both_piles_are_empty():
    box = turn_with("templar", "templar", deck=["thrall"], discard=["fanatic"])
    assert most(box, "draw") == 2
    box.act(0, "draw", count=1)
    assert box.state.cults[0].discard == ["fanatic"]
    box.act(0, "draw", count=1)
    assert (box.state.turn.step, totals(box)["aggression"]) == ("aggression", 7)


def test_a_played_edict_stays_out_until_the_turn_ends():
    box = turn_with("blood-pact", "fanatic")
    box.act(0, "play:blood-pact")
    assert (actions(box, "draw"), box.state.cults[0].discard) == ([], [])
    box.act(0, "end-turn")
    assert box.state.cults[0].discard == ["blood-pact", "fanatic"]


def test_edicts_and_auras_come_first_in_any_order_even_when_drawn_by_zeal():
    box = turn_with("templar", "crusade", "third-eye", deck=["anathema", "seer"])
    assert actions(box) == [
        "play:crusade",
        "play:third-eye",
        "sacrifice:templar",
        "sacrifice:crusade",
        "sacrifice:third-eye",
    ]
    box.act(0, "play:third-eye")
    box.act(0, "sacrifice:crusade")
    box.act(0, "draw", count=1)
    assert actions(box) == ["play:anathema", "sacrifice:anathema"]
    assert totals(box) == {"zeal": 2, "divination": 2, "aggression": 2}


def test_a_card_can_be_sacrificed_until_a_total_that_it_adds_to_is_spent():
    box = turn_with("marauder", "initiate", "initiate", "fanatic", deck=["templar"])
    box.act(0, "draw", count=1)
    assert actions(box, "sacrifice") == ["sacrifice:initiate", "sacrifice:fanatic", "sacrifice:templar"]
    box.act(0, "sacrifice:templar")
    box.act(0, "recruit:initiate")
    assert actions(box, "sacrifice") == ["sacrifice:fanatic"]
    box.act(0, "sacrifice:fanatic")
    assert (totals(box)["aggression"], box.state.cults[0].pyre) == (3, ["templar", "fanatic"])


def test_the_view_names_the_unused_cards_behind_each_total():
    box = turn_with("initiate", "initiate", "fanatic", "relic", auras=["martyrs-light"])
    cultists = ["initiate", "initiate", "fanatic"]
    backing = {"influence": ["initiate", "initiate"], "aggression": ["fanatic"], "divination": cultists}
    assert box.view(Viewer(1))["turn"]["backing"] == backing
    box.act(0, "divine", count=1)
    assert box.view(Viewer(1))["turn"]["backing"] == {}


def test_an_unused_card_gets_a_last_chance_to_be_sacrificed():
    box = turn_with("fanatic", "relic")
    box.act(0, f"bolster:{CITADEL}", cubes=2)
    assert actions(box) == ["sacrifice:relic", "end-turn"]


def test_a_pair_of_relics_pays_at_once_and_its_step_waits_for_it():
    box = turn_with("divine-relic", "fanatic", pyre=["divine-relic"], deck=["seer"])
    assert actions(box) == ["sacrifice:divine-relic", "sacrifice:fanatic", "pass"]
    box.act(0, "sacrifice:divine-relic")
    assert most(box, "draw") == 1


def test_a_pair_comes_too_late_for_a_step_that_is_over():
    box = turn_with("divine-relic", "fanatic", pyre=["divine-relic"], deck=["seer"])
    box.act(0, "pass")
    box.act(0, "sacrifice:divine-relic")
    assert (actions(box, "draw"), left(box, "zeal")) == ([], 0)


def test_seer_and_disciple_draw_three_keep_two_and_march_one_free():
    box = turn_with("seer", "disciple", arcana=["imp", "lich", "relic", "wyrm"], cubes={CITADEL: [4, 4]})
    assert most(box, "divine") == 3
    box.act(0, "divine", count=3)
    assert [box.view(Viewer(seat))["turn"]["divined"] for seat in (0, 1)] == [["imp", "lich", "relic"], None]
    with pytest.raises(IllegalAnswer):
        box.act(0, "keep", cards={"imp": 1, "lich": 1, "relic": 1})
    box.act(0, "keep", cards={"imp": 1, "relic": 1})
    assert (box.state.cults[0].discard, box.state.arcana) == (["imp", "relic"], ["wyrm", "lich"])
    assert stored(box, "arcana_kept")[0]["seen_by"] == []
    assert actions(box) == [f"march:{CITADEL}", "pass"]
    assert most(box, f"march:{CITADEL}") == 1


def test_scour_without_divination_does_nothing():
    assert actions(turn_with("disciple")) == ["sacrifice:disciple", "end-turn"]


def test_divination_is_one_draw_of_what_is_there_and_may_keep_nothing():
    box = turn_with("lamassu", "fanatic", arcana=["imp", "lich"])
    assert most(box, "divine") == 2
    box.act(0, "divine", count=1)
    box.act(0, "keep", cards={})
    assert (box.state.turn.step, box.state.arcana) == ("aggression", ["lich", "imp"])


def test_influence_buys_duplicates_into_the_discard_pile_while_the_pile_lasts():
    box = turn_with("herald", "herald", "fanatic")
    box.state.conclave["thrall"] = 2
    box.act(0, "recruit:thrall")
    box.act(0, "recruit:thrall")
    assert box.state.cults[0].discard == ["thrall", "thrall"]
    assert actions(box, "recruit") == ["recruit:initiate", "recruit:acolyte", "recruit:fanatic"]
    box.act(0, "pass")
    assert (left(box, "influence"), left(box, "aggression")) == (0, 2)


@pytest.mark.parametrize(
    ("action", "args", "cost"),
    [
        (f"march:{CITADEL}", {"to": CITY, "cubes": 1}, 1),
        ("dispel:1:curse", {}, 2),
        ("curse:1", {}, 3),
        (f"plague:{CITADEL}", {}, 4),
    ],
)
def test_powers_cost_what_the_book_says(action, args, cost):
    def holding(influence):
        return turn_with("fanatic", *["initiate"] * influence, cubes={CITADEL: [1, 1]}, rival={"curses": 1})

    assert action not in actions(holding(cost - 1))
    box = holding(cost)
    box.act(0, action, **args)
    assert box.state.turn.spent == {"influence": cost}


def test_inspire_two_is_two_free_marches():
    box = turn_with("archon", "initiate", cubes={CITADEL: [4, 4]})
    assert most(box, f"march:{CITADEL}") == 3
    box.act(0, f"march:{CITADEL}", to=CITY, cubes=2)
    assert (left(box, "inspire"), left(box, "influence")) == (0, 1)
    assert actions(box, "march") == [f"march:{CITADEL}"]


def test_a_cube_may_march_once_and_advance_once_past_any_enemy():
    box = turn_with("herald", "behemoth", cubes={CITADEL: [1, 9], CITY: [1, 9]})
    box.act(0, f"march:{CITADEL}", to=CITY, cubes=1)
    assert most(box, f"march:{CITY}") == 1
    box.act(0, "pass")
    with pytest.raises(IllegalAnswer):
        box.act(0, f"advance:{CITY}", to=ISLE, cubes=2)
    box.act(0, f"advance:{CITY}", to=WOOD, cubes=2)
    assert (box.state.cubes[WOOD], actions(box, "advance")) == ([2, 0], [])


def test_bolster_goes_to_the_citadel_or_where_one_has_cubes_and_they_may_advance():
    box = turn_with("initiate", "behemoth", cubes={"weeping-moor": [1, 0]})
    box.act(0, "march:weeping-moor", to=WOOD, cubes=1)
    assert actions(box, "bolster") == [f"bolster:{CITADEL}", f"bolster:{WOOD}"]
    box.act(0, f"bolster:{CITADEL}", cubes=2)
    assert most(box, f"advance:{CITADEL}") == 2


def test_bolster_is_limited_by_the_pool():
    assert most(turn_with("behemoth", cubes={WOOD: [23, 0]}), f"bolster:{WOOD}") == 2


def test_bolster_then_advance_then_slaughter():
    box = turn_with("behemoth", cubes={CITADEL: [4, 4]})
    box.act(0, f"advance:{CITADEL}", to=CITY, cubes=1)
    assert {action.split(":")[0] for action in actions(box)} == {"advance", "slaughter", "end-turn"}
    box.act(0, f"slaughter:{CITADEL}:1", cubes=1)
    assert {action.split(":")[0] for action in actions(box)} == {"slaughter", "end-turn"}


@pytest.mark.parametrize(("bolstered", "kills"), [(0, 2), (1, 3), (2, 4)])
def test_two_cubes_against_five_with_aggression_six(bolstered, kills):
    box = turn_with(*["fanatic"] * 3, cubes={CITADEL: [2, 5]})
    if bolstered:
        box.act(0, f"bolster:{CITADEL}", cubes=bolstered)
    assert most(box, f"slaughter:{CITADEL}:1") == kills
    box.act(0, f"slaughter:{CITADEL}:1", cubes=kills)
    assert box.state.cubes[CITADEL] == [2 + bolstered, 5 - kills]
    assert (box.state.cults[1].pool, box.waiting_for()) == (20 + kills, [1])


def test_the_cap_on_slaughter_spans_all_victims_and_ones_own_cubes():
    box = turn_with("behemoth", seats=3, cubes={WOOD: [3, 5, 5]})
    box.act(0, f"slaughter:{WOOD}:0", cubes=1)
    assert (most(box, f"slaughter:{WOOD}:1"), actions(box, "bolster"), box.state.cults[0].kills) == (2, [], 0)
    box.act(0, f"slaughter:{WOOD}:1", cubes=1)
    assert most(box, f"slaughter:{WOOD}:2") == 1


@pytest.mark.parametrize(
    ("territory", "stat"), [(CITY, "influence"), (ROAD, "aggression"), (MIRE, "divination"), (ISLE, "zeal")]
)
def test_a_territory_bonus_needs_no_card_with_that_attribute(territory, stat):
    assert totals(turn_with("relic", cubes={territory: [2, 1]})) == {stat: 1}
    assert totals(turn_with("relic", cubes={territory: [2, 2]})) == {}


@pytest.mark.parametrize(("origin", "destination", "aggression"), [(ROAD, CITADEL, 3), (CITADEL, ROAD, 2)])
def test_territory_bonuses_are_fixed_as_the_turn_starts(origin, destination, aggression):
    box = turn_with("initiate", "fanatic", cubes={origin: [1, 0]})
    box.act(0, f"march:{origin}", to=destination, cubes=1)
    assert left(box, "aggression") == aggression


def test_a_plague_can_cost_a_bonus():
    assert totals(turn_with("relic", cubes={ROAD: [3, 1]}, plagues={ROAD: 1})) == {}


def test_two_plagues_on_five_cubes_leave_one_then_none_and_the_tokens_go():
    box = turn_with("relic", cubes={WOOD: [5, 0]}, plagues={WOOD: 2})
    assert (box.state.cubes[WOOD], box.state.plagues) == ([1, 0], {WOOD: 2})
    start_turn(box, "relic")
    assert (box.state.cubes[WOOD], box.state.plagues, box.state.cults[0].pool) == ([0, 0], {}, 25)


def test_a_plague_stays_while_anyone_is_there():
    assert turn_with("relic", cubes={WOOD: [2, 1]}, plagues={WOOD: 1}).state.plagues == {WOOD: 1}


@pytest.mark.parametrize(
    ("card", "action", "args"),
    [
        ("initiate", f"march:{WOOD}", {"to": CITY}),
        ("thrall", f"advance:{WOOD}", {"to": CITY}),
        ("thrall", f"slaughter:{WOOD}:0", {}),
    ],
)
def test_a_plague_ends_however_its_territory_is_emptied(card, action, args):
    box = turn_with(card, cubes={WOOD: [3, 0]}, plagues={WOOD: 1})
    box.act(0, action, cubes=1, **args)
    assert box.state.plagues == {}


def test_a_plague_needs_an_occupied_territory_and_one_of_13_tokens_and_cannot_be_dispelled():
    box = turn_with(*["herald"] * 3, cubes={CITADEL: [0, 1]}, plagues={CITADEL: 12})
    assert (actions(box, "plague"), actions(box, "dispel")) == ([f"plague:{CITADEL}"], [])
    box.act(0, f"plague:{CITADEL}")
    assert (left(box, "influence"), actions(box, "plague")) == (5, [])


@pytest.mark.parametrize(("initiates", "influence"), [(5, 2), (3, 0), (2, 0)])
def test_three_curses_take_three_influence_and_last(initiates, influence):
    box = turn_with(*["initiate"] * initiates, curses=3)
    assert left(box, "influence") == influence
    assert bool(actions(box, "dispel")) == (influence == 2)
    box.act(0, actions(box)[-1])
    assert box.state.cults[0].curses == 3


def test_there_is_no_fourth_curse():
    assert actions(turn_with("herald", rival={"curses": 3}), "curse") == ["curse:0"]


@pytest.mark.parametrize(("action", "influence", "curses"), [("curse:0", 2, 2), ("dispel:0:curse", 3, 0)])
def test_a_change_in_ones_own_curses_waits_for_the_next_turn(action, influence, curses):
    box = turn_with("herald", "herald", curses=1)
    box.act(0, action)
    assert (left(box, "influence"), box.state.cults[0].curses) == (influence, curses)


def test_auras_stack_stay_in_play_and_go_to_the_discard_pile_when_dispelled():
    box = turn_with("silver-tongue", auras=["silver-tongue"], rival={"auras": ["third-eye"] * 2})
    box.act(0, "play:silver-tongue")
    assert (left(box, "influence"), actions(box, "sacrifice")) == (2, [])
    box.act(0, "dispel:1:third-eye")
    assert [(cult.auras, cult.discard) for cult in box.state.cults] == [
        (["silver-tongue"] * 2, []),
        (["third-eye"], ["third-eye"]),
    ]


def test_dispelling_ones_own_aura_spares_only_the_influence_already_counted():
    box = turn_with("herald", "initiate", auras=["silver-tongue", "mantle-of-wrath"])
    box.act(0, "dispel:0:silver-tongue")
    box.act(0, "dispel:0:mantle-of-wrath")
    assert (left(box, "influence"), left(box, "aggression")) == (1, 0)
