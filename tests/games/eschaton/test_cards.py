"""Every card of the standard pack does what its text says."""

from collections import Counter

import pytest

from eonlog.games.eschaton.state import Phase
from eonlog.games.kit import PUBLIC
from tests.games.eschaton.arranging import (
    CARDS,
    CITADEL,
    CITY,
    ISLE,
    ROAD,
    THRONE,
    WOOD,
    actions,
    cleared,
    left,
    reveal,
    totals,
    turn_with,
)

# Zeal, Divination, Influence, Aggression, Scour, Inspire; then a cultist's cost.
CULTISTS = {
    "initiate": "001000 1", "acolyte": "020000 2", "fanatic": "000200 2", "thrall": "000100 2", "disciple": "000011 3",
    "seer": "030000 3", "supplicant": "002000 3", "zealot": "110100 3", "herald": "003000 4", "magus": "130000 4",
    "marauder": "100300 4", "templar": "200200 5", "archon": "000402 6", "pontiff": "113000 6",
}  # fmt: skip
FIENDS = {
    "basilisk": "111200", "behemoth": "000500", "crone": "200000", "devil": "002100", "familiar": "120000",
    "geist": "120000", "ghoul": "100200", "gorgon": "102000", "gremlin": "121000", "harpy": "100300", "imp": "121000",
    "incubus": "003000", "lamassu": "050000", "lich": "021200", "manticore": "000502", "necromancer": "210100",
    "succubus": "003000", "wraith": "200302", "wyrm": "200200",
}  # fmt: skip
STATS = ("zeal", "divination", "influence", "aggression", "scour", "inspire")

HAND = ["initiate", "initiate", "fanatic", "acolyte", "crone"]
EDICT_BONUSES = {
    "call-to-arms": {"inspire": 1},
    "dark-pilgrimage": {},
    "rain-of-fire": {},
    "forced-baptism": {},
    "pestilent-word": {"zeal": 1},
    "anathema": {"influence": 2},
    "unbinding": {"zeal": 1, "divination": 1},
    "absolution": {"zeal": 1, "influence": 2},
    "ordination": {},
    "cull-the-weak": {"zeal": 1},
    "gift-of-the-void": {},
    "crusade": {"aggression": 2, "inspire": 3},
    "revelation": {"divination": 3, "scour": 1},
    "blood-pact": {"zeal": 3},
    "day-of-wrath": {},
    "ruinous-bargain": {"influence": 7 - 1},
}
AURA_BONUSES = {
    "mantle-of-wrath": {"aggression": 2},
    "silver-tongue": {"influence": 1},
    "third-eye": {"divination": 2},
    "undying-fervor": {"zeal": 1},
    "parted-veil": {"scour": 1},
    "ghost-roads": {"inspire": 2},
    "carrion-ward": {"aggression": 1},
    "open-doors": {"discount": 1},
    "red-frenzy": {"aggression": 1},
    "infernal-choir": {"influence": 1, "aggression": 1},
    "martyrs-light": {"divination": 4},
}
EVENT_BONUSES = {
    "blood-moon": {"aggression": 2},
    "days-of-plenty": {"influence": 2},
    "thinning-veil": {"divination": 2, "scour": 1},
    "mass-hysteria": {"zeal": 1},
    "open-roads": {"inspire": 2},
    "desperate-times": {"discount": 1},
    "uneasy-truce": {"aggression": -2},
    "clouded-stars": {"divination": -2},
    "street-sermons": {"influence": 2},
    "riots": {"aggression": 1},
    "witching-hour": {"zeal": 1, "divination": 1},
}


def beyond_the_hand(box):
    gained = Counter(totals(box))
    gained.subtract(zeal=2, divination=2, influence=2, aggression=2)
    return {stat: amount for stat, amount in gained.items() if amount}


def played(edict, **position):
    box = turn_with(edict, "relic", **position)
    box.act(0, f"play:{edict}")
    return box


def test_the_tables_here_cover_the_pack():
    assert (set(CULTISTS), set(EDICT_BONUSES), set(AURA_BONUSES)) == (
        set(CARDS.cultist),
        set(CARDS.edict),
        set(CARDS.aura),
    )
    assert (set(FIENDS), set(OMENS)) == ({row.id for row in CARDS.fiends}, set(CARDS.omen))


@pytest.mark.parametrize(("card", "figures"), (CULTISTS | FIENDS).items())
def test_cultists_and_fiends_have_their_published_figures(card, figures):
    box = turn_with(card)
    assert [totals(box).get(stat, 0) for stat in STATS] == list(map(int, figures[:6]))
    assert box.result().scores[0] == (card in FIENDS or card == "thrall")
    if card in CULTISTS:
        buyer = turn_with("herald", "herald", "herald")
        buyer.act(0, f"recruit:{card}")
        assert left(buyer, "influence") == 9 - int(figures[-1])


@pytest.mark.parametrize(
    ("relic", "stat"), [("relic", "influence"), ("sacred-relic", "aggression"), ("divine-relic", "zeal")]
)
def test_each_pair_of_relics_in_the_pyre_gives_its_bonus(relic, stat):
    assert beyond_the_hand(turn_with(*HAND, pyre=[relic] * 5)) == {stat: 2}
    assert beyond_the_hand(turn_with(*HAND, pyre=[relic], discard=[relic] * 2)) == {}


@pytest.mark.parametrize(("card", "bonus"), (EDICT_BONUSES | AURA_BONUSES).items())
def test_the_bonus_of_an_edict_or_aura_counts_on_the_turn_it_is_played(card, bonus):
    box = turn_with(card, *HAND)
    box.act(0, f"play:{card}")
    assert beyond_the_hand(box) == bonus


@pytest.mark.parametrize(("event", "bonus"), EVENT_BONUSES.items())
def test_the_bonus_of_an_event_is_everyones_for_one_round(event, bonus):
    box = reveal(cleared(deck=HAND[:], rival={"deck": HAND[:]}), event)
    assert beyond_the_hand(box) == bonus
    while box.state.turn.seat == 0:
        box.act(0, actions(box)[-1])
    assert beyond_the_hand(box) == bonus
    assert beyond_the_hand(reveal(box, "omen-of-ashes")) == {}


def test_a_bonus_per_card_uses_the_card_when_it_is_spent():
    box = turn_with("crone", auras=["infernal-choir"])
    box.act(0, "recruit:initiate")
    assert actions(box, "sacrifice") == []


def test_carrion_ward_spares_two_cubes_in_each_territory():
    box = turn_with("relic", auras=["carrion-ward"], cubes={WOOD: [5, 0], CITY: [5, 0]}, plagues={WOOD: 1, CITY: 2})
    assert box.state.garrisons(0) == {WOOD: 5, CITY: 3}


@pytest.mark.parametrize(("card", "cost"), [("templar", 4), ("initiate", 1)])
def test_open_doors_takes_one_off_a_cultist_but_none_is_free(card, cost):
    box = turn_with("herald", "herald", auras=["open-doors"])
    box.act(0, f"recruit:{card}")
    assert left(box, "influence") == 6 - cost


@pytest.mark.parametrize(("elsewhere", "placed"), [(0, 4), (24, 1), (25, 0)])
def test_call_to_arms_fills_the_citadel_from_the_pool(elsewhere, placed):
    assert played("call-to-arms", cubes={WOOD: [elsewhere, 0]}).state.cubes[CITADEL] == [placed, 0]


def test_dark_pilgrimage_reaches_any_territory():
    box = played("dark-pilgrimage")
    assert len(actions(box)) == 13
    assert box.view(PUBLIC)["deed"] == {"seat": 0, "card": "dark-pilgrimage", "verb": "summon", "amount": 2}
    box.act(0, f"summon:{THRONE}")
    assert box.state.garrisons(0) == {THRONE: 2}


def test_rain_of_fire_needs_no_presence():
    box = played("rain-of-fire", cubes={THRONE: [0, 5], WOOD: [0, 1], CITADEL: [2, 0]})
    assert actions(box) == [f"smite:{WOOD}:1", f"smite:{THRONE}:1"]
    box.act(0, f"smite:{THRONE}:1")
    assert (box.state.cubes[THRONE], box.state.cults[0].kills) == ([0, 2], 3)


def test_a_deed_with_one_target_asks_nothing():
    box = played("rain-of-fire", cubes={WOOD: [0, 1]}, plagues={WOOD: 1})
    assert (box.state.cubes[WOOD], box.state.plagues, box.state.deeds) == ([0, 0], {}, [])


def test_forced_baptism_needs_presence():
    box = played("forced-baptism", cubes={WOOD: [1, 3], THRONE: [0, 3]})
    assert (box.state.cubes[WOOD], box.state.cubes[THRONE]) == ([3, 1], [0, 3])


def test_pestilent_word_starts_a_plague():
    assert played("pestilent-word", cubes={WOOD: [0, 1]}).state.plagues == {WOOD: 1}


@pytest.mark.parametrize(("before", "after"), [(0, 1), (3, 3)])
def test_anathema_curses_a_rival_or_nobody(before, after):
    assert [cult.curses for cult in played("anathema", rival={"curses": before}).state.cults] == [0, after]


def test_unbinding_never_harms_its_caster():
    box = played("unbinding", curses=1, auras=["third-eye"], rival={"curses": 1, "auras": ["open-doors"]})
    assert actions(box) == ["dispel:0:curse", "dispel:1:open-doors"]
    box.act(0, "dispel:1:open-doors")
    assert box.state.cults[1].discard == ["open-doors"]


def test_absolution_lifts_curses_before_influence_is_counted():
    box = played("absolution", curses=3)
    assert (box.state.cults[0].curses, left(box, "influence")) == (0, 2)


def test_ordination_recruits_up_to_five_for_free():
    box = played("ordination")
    assert set(actions(box)) == {"pass", *(f"recruit:{card}" for card in CULTISTS.keys() - {"archon", "pontiff"})}
    box.act(0, "recruit:templar")
    assert (box.state.cults[0].discard, box.state.conclave["templar"]) == (["templar"], 9)


def test_cull_the_weak_burns_two_discards():
    box = played("cull-the-weak", discard=["initiate", "relic", "seer"])
    box.act(0, "purge:relic")
    box.act(0, "purge:initiate")
    assert (box.state.cults[0].pyre, actions(box, "purge")) == (["relic", "initiate"], [])


def test_cull_the_weak_is_declined_once():
    box = played("cull-the-weak", discard=["initiate", "relic", "seer"])
    box.act(0, "pass")
    assert (box.state.cults[0].pyre, actions(box, "purge")) == ([], [])


@pytest.mark.parametrize("arcana", [["imp", "lich"], []])
def test_gift_of_the_void_takes_the_top_card(arcana):
    box = played("gift-of-the-void", arcana=arcana)
    assert (box.state.cults[0].discard, box.state.arcana) == (arcana[:1], arcana[1:])


def test_blood_pact_costs_a_cube():
    assert played("blood-pact", cubes={WOOD: [3, 3]}).state.cubes[WOOD] == [2, 3]


def test_day_of_wrath_strikes_lands_and_burns():
    box = played("day-of-wrath", cubes={THRONE: [0, 5]})
    box.act(0, f"summon:{THRONE}")
    assert (box.state.cubes[THRONE], box.state.cults[0].pyre) == ([4, 1], ["day-of-wrath"])


def test_ruinous_bargain_curses_its_caster_and_burns():
    cult = played("ruinous-bargain").state.cults[0]
    assert (cult.curses, cult.pyre) == (1, ["ruinous-bargain"])


def test_earthquake_takes_two_cubes_of_each_cult():
    box = reveal(cleared(cubes={WOOD: [2, 1], CITADEL: [3, 0]}), "earthquake")
    assert [cult.pool for cult in box.state.cults] == [22, 25]


def test_peasant_revolt_strikes_every_leader():
    box = reveal(cleared(seats=3, cubes={WOOD: [5, 0, 1], THRONE: [0, 4, 1]}), "peasant-revolt")
    assert (box.state.cubes[WOOD], box.state.cubes[THRONE]) == ([2, 0, 1], [0, 1, 1])


def test_inquisition_burns_a_card_before_hands_are_drawn():
    box = reveal(cleared(deck=["seer", "fanatic"], rival={"discard": ["thrall"]}), "inquisition")
    assert ([cult.pyre for cult in box.state.cults], box.state.turn.unused) == ([["seer"], ["thrall"]], ["fanatic"])


def test_black_sun_curses_everyone_but_not_a_fourth_time():
    assert [cult.curses for cult in reveal(cleared(curses=3), "black-sun").state.cults] == [3, 1]


def test_jubilee_lifts_curses_and_stays_the_plague():
    box = reveal(cleared(curses=3, cubes={WOOD: [2, 2]}, plagues={WOOD: 1}), "jubilee")
    assert (box.state.cults[0].curses, box.state.cubes[WOOD]) == (0, [2, 2])


def test_falling_star_goes_to_the_first_player():
    box = reveal(cleared(arcana=["imp", "lich"]), "falling-star")
    assert [box.state.owned(seat) for seat in (0, 1)] == [["imp"], []]


def test_pity_of_the_abyss_helps_whoever_is_last():
    box = reveal(cleared(arcana=["imp", "lich"], pyre=["thrall"]), "pity-of-the-abyss")
    assert [box.state.owned(seat) for seat in (0, 1)] == [["thrall"], ["imp"]]
    assert [cult["bonuses"] for cult in box.view(PUBLIC)["cults"]] == [{}, {"zeal": 1}]


def test_refugees_are_placed_in_turn_order_and_then_a_worker_deals():
    box = cleared(seats=3, deck=["fanatic"])
    box.state.phase, box.state.event_deck = Phase.ROUND_END, ["refugees"]
    box.resolve()
    for seat in (1, 2, 0):
        assert box.waiting_for() == [seat]
        box.act(seat, f"summon:{THRONE}")
    assert (box.state.cubes[THRONE], box.waiting_for(), box.state.cults[0].deck) == ([1, 1, 1], [], ["fanatic"])
    box.resolve()
    assert box.state.turn.unused == ["fanatic"]


def test_wandering_preachers_offer_a_cheap_cultist():
    box = reveal(cleared(), "wandering-preachers")
    assert "recruit:herald" not in actions(box)
    box.act(0, "recruit:seer")
    box.act(1, "pass")
    assert [box.state.owned(seat) for seat in (0, 1)] == [["seer"], []]


def test_night_of_pyres_asks_only_those_with_discards():
    box = reveal(cleared(rival={"discard": ["relic", "seer"]}), "night-of-pyres")
    box.act(1, "purge:relic")
    assert (box.state.cults[1].pyre, box.waiting_for()) == (["relic"], [])


def test_the_sands_run_low_can_bring_armageddon():
    assert reveal(cleared(), "the-sands-run-low").ended


def test_trumpet_blast_musters_and_then_reveals_another_card():
    box = reveal(cleared(), "trumpet-blast", "blood-moon")
    assert (box.state.cubes[CITADEL], totals(box)) == ([2, 2], {"aggression": 2})


def spread(territories):
    return {territory: [1, 1] if index else [1, 0] for index, territory in enumerate(territories)}


OMENS = {
    "omen-of-dominion": ({"cubes": {WOOD: [1, 0], CITY: [1, 0], THRONE: [1, 9]}}, [2, 1]),
    "omen-of-the-siege": ({"cubes": {CITADEL: [2, 1], WOOD: [0, 9]}}, [2, 1]),
    "omen-of-the-empty-seat": ({"cubes": {THRONE: [1, 0], CITADEL: [0, 9]}}, [1, 0]),
    "omen-of-the-swarm": ({"cubes": {WOOD: [2, 3], CITY: [2, 0]}}, [4, 3]),
    "omen-of-the-long-shadow": ({"cubes": spread(list(CARDS.territory)[:7])}, [7, 6]),
    "omen-of-the-pillars": ({"cubes": {CITY: [1, 0], ISLE: [1, 0], ROAD: [0, 1], WOOD: [0, 1]}}, [2, 1]),
    "omen-of-carnage": ({"kills": 3, "rival": {"kills": 2}}, [3, 2]),
    "omen-of-the-hoard": ({"pyre": ["relic"], "deck": ["relic"], "rival": {"pyre": ["divine-relic"]}}, [2, 1]),
    "omen-of-the-pit": ({"pyre": ["imp"], "rival": {"deck": ["thrall"]}}, [1, 0]),
    "omen-of-ashes": ({"pyre": ["seer"], "rival": {"discard": ["seer"] * 2}}, [1, 0]),
    "omen-of-the-flame": ({"deck": ["templar"], "rival": {"deck": ["imp"], "pyre": ["crone"]}}, [2, 1]),
}


@pytest.mark.parametrize("omen", OMENS)
def test_an_omen_shows_its_race_and_goes_to_the_winner(omen):
    position, progress = OMENS[omen]
    box = cleared(**position)
    box.state.omen = omen
    assert box.view(PUBLIC)["omen"] == {"card": omen, "progress": progress, "claimant": 0}
    assert [cult.omens for cult in reveal(box).state.cults] == [[omen], []]


def test_a_threshold_met_by_two_cults_rewards_neither_even_if_one_has_more():
    cubes = spread(list(CARDS.territory)[:8])
    assert reveal(cleared(cubes=cubes), omen="omen-of-the-long-shadow").state.cults[0].omens == []
