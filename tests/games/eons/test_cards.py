"""Each way to play each card of the standard pack."""

from collections import Counter

import pytest

from eonlog.games.eons import GAME
from tests.games.eons.arranging import STANDARD, Universe, cubes

STARS = [  # Essence, fuel, points, income, orbits
    ("red-dwarf", 1, "2H", 1, 2, 2),
    ("orange-dwarf", 2, "1H+2C", 2, 2, 2),
    ("yellow-star", 3, "3H", 2, 3, 3),
    ("white-dwarf", 1, "2C", 2, 2, 1),
    ("red-giant", 2, "1H+1C+2O", 3, 3, 4),
    ("blue-giant", 4, "2H+2O", 4, 4, 2),
    ("binary-star", 5, "3H+1C", 4, 4, 3),
    ("red-supergiant", 3, "2O+2Fe", 5, 4, 4),
]
PLANETS_AND_NEBULAE = [  # Essence, cubes, points, income
    ("rocky-planet", 1, "1C+1Fe", 2, 2),
    ("iron-planet", 1, "2Fe", 4, 1),
    ("carbon-planet", 1, "3C", 3, 1),
    ("gas-giant", 2, "2H+1C", 1, 3),
    ("ice-giant", 1, "1C+2O", 3, 2),
    ("desert-planet", 1, "1C+1O", 2, 1),
    ("ocean-planet", 2, "2H+2O", 3, 2),
    ("garden-planet", 2, "1C+1O+1Fe", 4, 2),
    ("molten-planet", 2, "1Fe+1U", 5, 2),
    ("dark-nebula", 1, "2C", 1, 1),
    ("emission-nebula", 3, "2H+1O", 1, 2),
    ("planetary-nebula", 3, "1C+2O", 3, 1),
]
REMNANTS = [  # whose star, Essence, points, income
    ("black-hole", 1, 11, 5, 0),
    ("black-hole:own-star", 0, 2, 5, 0),
    ("neutron-star", 0, 2, 4, 2),
    ("neutron-star:rival-star", 1, 12, 4, 2),
    ("pulsar", 0, 4, 5, 2),
]
NURSERIES = [("blue-giant:from-a-nebula", 0), ("binary-star:from-a-nebula", 1)]
ATTACHMENTS = [  # planet, what it carries, Essence, cubes, the planet's points and income after
    ("life", "desert-planet", [], 2, "1C", 4, 2),
    ("life:hostile-planet", "iron-planet", [], 4, "1C+1O", 6, 2),
    ("civilization", "desert-planet", ["life"], 4, "1Fe", 8, 4),
]
GAINS = [  # Essence and cubes paid, then gained
    ("stardust", 1, "", 0, "1H+1C+1O"),
    ("stardust:sell-it", 0, "1C", 4, ""),
    ("comet-strike:mine-it", 0, "", 0, "1O"),
]
STRIKES = [
    *("supernova", "supernova:own-star", "cosmic-collision", "comet-strike"),
    *("gamma-ray-burst", "tidal-stripping", "planetary-nebula:from-a-star"),
]


def play(match, way, essence, pool, **args):
    """Seat 0 plays with exactly the cost in hand. Returns what the stockpile gained."""
    before = Counter(match.state.stockpile)
    match.give(0, hand=[way.partition(":")[0]], essence=essence, pool=pool)
    match.act(0, f"play:{way}", **args)
    return dict(Counter(match.state.stockpile) - before)


def test_the_deck_has_147_cards_and_each_way_to_play_one_is_tested_here():
    assert sum(card.copies for card in STANDARD.cards) == 147
    tested = [row[0] for row in (*STARS, *PLANETS_AND_NEBULAE, *REMNANTS, *NURSERIES, *ATTACHMENTS, *GAINS)] + STRIKES
    assert sorted(f"play:{way}" for way in tested) == sorted(STANDARD.play)


@pytest.mark.parametrize(("card", "essence", "fuel", "points", "income", "orbits"), STARS)
def test_a_star_keeps_its_cubes(card, essence, fuel, points, income, orbits):
    match = Universe()
    assert play(match, card, essence, fuel) == {}
    assert (match[0].bodies[f"{card}-1"].fuel, match[0].pool) == (cubes(fuel), {})
    for _ in range(5):
        match.place(0, "iron-planet")
    match.account()
    assert (match[0].points, match[0].essence) == (points + 4 * orbits, income + orbits)


@pytest.mark.parametrize(("card", "essence", "cost", "points", "income"), PLANETS_AND_NEBULAE)
def test_a_planet_or_nebula_needs_no_star_and_returns_its_cubes(card, essence, cost, points, income):
    match = Universe()
    assert play(match, card, essence, cost) == cubes(cost)
    match.act(0, f"focus:{card}-1")
    match.account()
    assert (match[0].points, match[0].essence, match[0].pool) == (points, income, {})


@pytest.mark.parametrize(("way", "owner", "essence", "points", "income"), REMNANTS)
def test_a_remnant_replaces_a_star_and_destroys_its_uranium(way, owner, essence, points, income):
    match = Universe()
    star = match.place(owner, "red-dwarf", "1H+1C")
    assert play(match, way, essence, "1U", target=star) == cubes("1H+1C")
    assert (match.state.destroyed, match.state.entropy, match.state.discards) == (cubes("1U"), 9, ["red-dwarf"])
    assert match[owner].pool == {}, "no uranium for the star's owner"
    match.account()
    assert (match[0].points, match[0].essence, match[1].points) == (points, income, 0)


@pytest.mark.parametrize(("card", "points"), [("pulsar", 5 + 2 * 4), ("neutron-star", 4), ("black-hole", 5)])
def test_of_the_remnants_only_a_pulsar_holds_planets(card, points):
    match = Universe()
    for body in (card, *["iron-planet"] * 3):
        match.place(0, body)
    match.account()
    assert match[0].points == points


@pytest.mark.parametrize(("way", "essence"), NURSERIES)
def test_a_star_born_from_a_nebula_is_cheaper_and_costs_no_entropy(way, essence):
    match = Universe()
    play(match, way, essence, "2H", target=match.place(0, "dark-nebula"))
    assert [(body.card.id, body.fuel) for body in match[0].bodies.values()] == [(way.partition(":")[0], cubes("2H"))]
    assert (match.state.entropy, match[0].essence) == (10, 0)


def test_a_planetary_nebula_can_be_made_from_a_star():
    match = Universe()
    play(match, "planetary-nebula:from-a-star", 2, "1O", target=match.place(0, "red-dwarf"))
    assert (list(match[0].bodies), match.state.entropy, match[0].essence) == (["planetary-nebula-2"], 9, 0)


@pytest.mark.parametrize(("way", "planet", "carrying", "essence", "cost", "points", "income"), ATTACHMENTS)
def test_life_and_civilization_add_to_their_planet(way, planet, carrying, essence, cost, points, income):
    match = Universe()
    assert play(match, way, essence, cost, target=match.place(0, planet, carrying=carrying, focus=True)) == cubes(cost)
    match.account()
    assert (match[0].points, match[0].essence) == (points, income)


@pytest.mark.parametrize(("way", "essence", "cost", "gained_essence", "gained"), GAINS)
def test_an_event_that_gathers(way, essence, cost, gained_essence, gained):
    match = Universe()
    play(match, way, essence, cost)
    assert (match[0].essence, match[0].pool) == (gained_essence, cubes(gained))
    assert (match.state.discards, match.state.entropy) == ([way.partition(":")[0]], 10)


def test_a_supernova_destroys_a_star_and_leaves_its_planets():
    match = Universe()
    star, planet = match.place(1, "red-dwarf", "2H"), match.place(1, "gas-giant")
    assert play(match, "supernova", 5, "1Fe", target=star) == cubes("2H+1Fe")
    assert (list(match[1].bodies), match[1].pool, match.state.entropy, match[0].essence) == ([planet], {}, 9, 0)


def test_a_supernova_of_your_own_star_gives_heavy_elements():
    match = Universe()
    play(match, "supernova:own-star", 1, "", target=match.place(0, "red-dwarf"))
    assert (match[0].bodies, match[0].pool, match[0].essence, match.state.entropy) == ({}, cubes("1O+1Fe+1U"), 0, 9)


def test_a_cosmic_collision_destroys_a_planet():
    match = Universe()
    assert play(match, "cosmic-collision", 4, "1Fe", target=match.place(1, "gas-giant")) == cubes("1Fe")
    assert (match[1].bodies, match.state.entropy, match[0].essence) == ({}, 9, 0)


def test_a_comet_strike_ends_life_and_spares_the_planet():
    match = Universe()
    planet = match.place(1, "ocean-planet", carrying=["life", "civilization"])
    play(match, "comet-strike", 2, "1O", target=planet)
    assert (match[1].bodies[planet].attachments, match.state.entropy, match[0].essence) == ([], 10, 0)
    assert match.state.discards == ["comet-strike", "life", "civilization"]


def test_a_gamma_ray_burst_ends_all_rival_life_that_has_no_focus():
    match = Universe(3)
    for seat, focus in ((0, False), (1, False), (1, True), (2, False)):
        match.place(seat, "ocean-planet", carrying=["life"], focus=focus)
    play(match, "gamma-ray-burst", 3, "1U")
    living = [bool(body.attachments) for seat in range(3) for body in match[seat].bodies.values()]
    assert (living, match.state.destroyed, match[0].essence) == ([True, False, True, False], cubes("1U"), 0)


def test_tidal_stripping_takes_a_stars_cubes_and_leaves_it_to_die():
    match = Universe()
    star = match.place(1, "red-dwarf", "1H+2O")
    play(match, "tidal-stripping", 7, "", target=star)
    assert (match[0].pool, match[0].essence, match[1].bodies[star].fuel) == (cubes("1H+2O"), 0, {})


def test_the_catalogue_says_what_each_way_costs_and_does():
    text = {entry["id"]: entry["text"] for entry in GAME.standard_pack.catalogue}
    assert text["supernova"] == (
        "Pay 1 iron and 5 Essence. Destroy a rival's star. Or (own star): Pay 1 Essence. Destroy a star of yours. "
        "Take 1 oxygen, 1 iron and 1 uranium from the stockpile."
    )
    assert text["red-dwarf"] == (
        "Worth 1 point and 2 Essence an eon. Holds 2 planets in orbit. Pay 1 Essence and put 2 hydrogen on it as fuel."
    )
