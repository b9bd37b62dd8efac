import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eonlog.cli.terminal.answers import Menu, Typo, menu_of, only_value, read_value
from eonlog.cli.terminal.screen import Screen, seat_names
from eonlog.games.kit import Counts, Integer, Many, One

CARD = One("card", ["dark-age", "dance", "law"], labels={"dark-age": "Dark Age"})
VALUE = One("value", ["4", "2", "17"])
CARDS = Many("cards", ["dark-age", "dance", "law"], 0, 2, ordered=True)
BID = Integer("bid", -1, 3)
CUBES = Counts("cubes", {"hydrogen": 3, "iron": 2}, 1, 4, costs={"hydrogen": 1, "iron": 3}, budget=7)


def read(field, text):
    return read_value(field.describe(), menu_of(field.describe(), str), text)


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        *((CARD, text, "dark-age") for text in ("1", "DARK AGE", "dark-age", "dar", "age")),
        (VALUE, "2", "2"),
        (VALUE, "17", "17"),
        *((CARDS, text, ["law", "dark-age"]) for text in ("3 1", "3,1", "law, dark age", "law dark", "3 dark")),
        (CARDS, "dark age", ["dark-age"]),
        (CARDS, "None", []),
        (BID, "-1", -1),
        *(
            (CUBES, text, {"hydrogen": 3, "iron": 1})
            for text in ("1=3 2=1", "1 1 1 2", "3 hydrogen, iron", "h 3, i 1", "hyd = 3 iron")
        ),
        (CUBES, "1=0, 2=2", {"iron": 2}),
    ],
)
def test_each_kind_of_field_is_read_as_people_type_it(field, text, value):
    assert read(field, text) == value


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        (CARD, "da", "fits 1 and 2"),
        *((CARD, text, "not one of") for text in ("0", "4", "lwa", "1 2", "!")),
        (VALUE, "1", "not one of"),
        (CARDS, "1 1", "1 at most"),
        (CARDS, "1 2 3", "Choose 0 to 2"),
        (CARDS, "1 lwa", '"lwa" is not'),
        (CARDS, ",", "Type numbers"),
        *((BID, text, "from -1 to 3") for text in ("4", "1.5", "two", "\u00b2", "9" * 5000)),
        (CUBES, "none", "Choose 1 to 4"),
        (CUBES, "iron=3", "2 at most"),
        (CUBES, "2 h, 2 iron", "costs 8"),
    ],
)
def test_a_typo_says_what_is_wrong(field, text, message):
    with pytest.raises(Typo, match=message):
        read(field, text)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"01234 ,=-", "iron", "h", "law", "da"]) | st.characters(), max_size=6).map("".join))
def test_whatever_is_accepted_fits_the_field(text):
    for field in (CARD, VALUE, CARDS, BID, CUBES):
        try:
            value = read(field, text)
        except Typo:
            continue
        assert field.fit(value) == value


def test_only_a_field_with_no_choice_is_filled_in():
    forced = [One("f", ["a"]), Integer("f", 0, 0), Many("f", ["a", "b"], 2, 2), Counts("f", {"a": 2}, 2, 2)]
    assert [only_value(each.describe()) for each in forced] == ["a", 0, ["a", "b"], {"a": 2}]
    free = [CARD, BID, CARDS, CUBES, Many("f", ["a", "b"], 2, 2, ordered=True), Many("f", ["a"], 0, 1)]
    assert [only_value(each.describe()) for each in free] == [None] * 6


def test_a_long_menu_is_set_in_columns():
    lines = Menu({f"c{number}": f"Card {number}" for number in range(1, 75)}).lines()
    assert len(lines) < 15
    assert max(map(len, lines)) <= 100
    assert all(f"{number}  Card {number} " in " ".join([*lines, ""]) for number in range(1, 75))


def test_seats_are_called_by_their_players_names():
    players = [{"name": "Ada"}, {"name": "Ada"}, {"name": "\u202eBo"}, None]
    match = {
        "seats": [{"seat": n, "player": each, "bot": None if each else "random"} for n, each in enumerate(players)]
    }
    assert seat_names(match) == ["Ada (0)", "Ada (1)", "\\u202eBo", "Bot 3"]
    assert Screen({"catalogue": []}).name(match, "Give Seat 1 what seat 3 has") == "Give Ada (1) what Bot 3 has"


@pytest.mark.parametrize("game", ["epoch", "age-of-eon", "eons", "eschaton"])
def test_the_table_is_drawn_by_the_game_or_else_outlined(world, game):
    match_id, players = world.start(game)
    world.work()
    match, pack = players[0].match(match_id), players[0].ok("GET", f"/v1/matches/{match_id}/pack")
    drawn, outlined = Screen(pack).table(match), Screen(pack).table(match | {"game": "not-installed"})
    assert "Player 1" in drawn
    assert drawn != outlined
    assert all(f"{name.replace('_', ' ').capitalize()}:" in outlined for name in match["view"])


def test_the_table_is_drawn_with_the_pack_that_the_match_has(world):
    match_id, players = world.start("eons")
    match, pack = players[0].match(match_id), players[0].ok("GET", f"/v1/matches/{match_id}/pack")
    pack["contents"]["recipes"][0]["essence"] = 7
    assert "+ 7 Essence >" in Screen(pack).table(match)
