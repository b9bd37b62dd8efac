from random import Random

from eonlog.games.eons import GAME
from eonlog.games.kit import Answer, Ending, Sandbox, Sight, Viewer
from tests.games.eons.arranging import STANDARD, Universe, cubes


def choice(match, seat=0):
    return GAME.bots["standard"](Sight(seat, match.view(Viewer(seat)), match.prompt(seat), STANDARD), Random(0))


def test_it_beats_random_play():
    for seed in range(6):
        levels = ["standard", "random"] if seed % 2 == 0 else ["random", "standard"]
        assert Sandbox(GAME, 2, seed).play_out(levels).winners == [seed % 2]


def test_its_matches_end_by_entropy_in_six_to_fourteen_eons():
    for seats in GAME.seats:
        match = Sandbox(GAME, seats)
        match.play_out(["standard"] * seats)
        assert GAME.ending(match.state) is Ending.RULES
        assert 6 <= match.state.eon <= 14


def test_it_pays_for_fission_and_leaves_the_star_fuel():
    match = Universe()
    star = match.place(0, "blue-giant", "2 Fe")
    match.begin("fusion")
    assert choice(match) == Answer(f"fuse:{star}", {"reaction": "fission:1"})
    match.act(0, f"fuse:{star}", reaction="fission:1")
    match.resolve()
    assert "hydrogen" not in choice(match).args[star]


def test_it_strikes_the_leaders_best_planet():
    match = Universe(3)
    for seat in (1, 2):
        match.place(seat, "red-giant", "3 H")
        match.place(seat, "gas-giant")
    best = match.place(2, "garden-planet", carrying=["life"])
    match.give(0, hand=["cosmic-collision"], pool="1 Fe")
    assert choice(match) == Answer("play:cosmic-collision", {"target": best})


def test_it_rescues_a_rogue_planet_with_its_focus():
    match = Universe()
    match.place(0, "dark-nebula", focus=True)
    assert choice(match).action == "pass"
    planet = match.place(0, "iron-planet")
    assert choice(match).action == f"focus:{planet}"


def test_it_buys_what_its_hand_lacks():
    match = Universe()
    match.give(1, hand=["yellow-star"], pool="1 H")
    match.begin("purchase")
    assert choice(match, 1) == Answer("buy", {"cubes": cubes("2 H")})
