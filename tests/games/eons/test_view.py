from eonlog.games.eons import GAME
from eonlog.games.kit import ALL, PUBLIC, Sandbox, Viewer, Words
from tests.games.eons.arranging import STANDARD, Universe

WORDS = Words(["Ada", "Bo"], GAME.standard_pack.card_names)


def test_only_hands_and_the_deck_are_hidden():
    match = Sandbox(GAME, 2)
    everything = match.view(ALL)
    assert len(everything["deck"]) == 133
    everything["deck"] = everything["seats"][1]["hand"] = None
    assert match.view(Viewer(0)) == everything
    everything["seats"][0]["hand"] = None
    assert match.view(PUBLIC) == everything


def test_a_view_shows_what_an_account_would_give_now():
    match = Universe()
    for card in ("white-dwarf", "gas-giant", "iron-planet"):
        match.place(0, card)
    seat = match.view(PUBLIC)["seats"][0]
    assert [seat[key] for key in ("points", "projected_points", "income", "orbits", "planets")] == [0, 6, 3, 1, 2]
    assert [body["rogue"] for body in seat["bodies"]] == [False, True, False]


def test_the_table_is_drawn_with_names():
    match = Universe()
    match.place(0, "red-dwarf", "2 H", focus=True)
    match.place(1, "ocean-planet", carrying=["life"])
    lines = [" ".join(line.split()) for line in GAME.draw(match.view(Viewer(0)), STANDARD, WORDS).splitlines()]
    assert "Red Dwarf #1 1 VP +2 fuel 2 H, Focus" in lines
    assert "Ocean Planet #2 5 VP +3 with Life, rogue" in lines
    assert lines.count("Hand:") == 1


def test_a_black_hole_is_narrated_step_by_step():
    match = Universe()
    star = match.place(1, "red-dwarf")
    match.give(0, hand=["black-hole"], pool="1 U", essence=11)
    assert [GAME.narrate(effect, PUBLIC, WORDS) for effect in match.act(0, "play:black-hole", target=star)] == [
        "Ada plays Black Hole for 11 Essence, removing 1 uranium from the game.",
        "Bo's Red Dwarf #1 is destroyed.",
        "Entropy falls to 9.",
        "Ada creates Black Hole #2.",
    ]
