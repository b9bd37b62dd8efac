from importlib.resources import files

import pytest

from eonlog.cli.terminal.narration import seat_name
from eonlog.projections.matches import confusables
from eonlog.projections.matches.names import tags_for


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (blank, "blank")
            for blank in ("\u3164", "\u115f\u1160", "\uffa0 ", "\u2800", "\u200b\ufe0f", "\u0301", "\U000e0041")
        ),
        *((f"Ada{override}", "direction") for override in "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"),
    ],
    ids=ascii,
)
def test_a_name_that_shows_nothing_or_turns_text_round_is_refused(tally_world, name, cause):
    ada = tally_world.player()
    for refusal in (ada.post("/v1/players", {"name": name}), ada.request("PATCH", "/v1/me", json={"name": name})):
        assert (refusal.status_code, cause in refusal.json["errors"]["name"][0]) == (422, True)


def test_real_scripts_and_emoji_pass(tally_world):
    persian = "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645"
    for name in ("王明", persian, "דנה\u200f", "क्\u200dष", "👩\u200d🔬", "❤\ufe0f", "Zoe\u0308"):
        assert tally_world.player(name).ok("GET", "/v1/me")["name"] == name


@pytest.mark.parametrize(
    "other", ["Bill", "bill ", "BiII", "Bi1l", "\u0412ill", "B\u200dill", "\uff22ill", "B ill"], ids=ascii
)
def test_two_who_look_alike_are_tagged(other):
    assert tags_for({"p_aaaaaa111111": "Bill", "p_bbbbbb222222": other, "p_cccccc333333": "Bella"}) == {
        "p_aaaaaa111111": "111111",
        "p_bbbbbb222222": "222222",
    }


@pytest.mark.parametrize(
    "pair",
    [
        ("\u529b", "\u30ab"),  # The kanji for strength, and the katakana ka.
        ("\u53e3\u4e8c", "\u30ed\u30cb"),
        ("\u0412\u043e\u0432\u0430", "\u0432\u043e\u0432\u0430"),
        ("\u039d\u03b9\u03ba\u03bf\u03c2", "\u039d\u0399\u039a\u039f\u03a3"),
        ("Noa", "\u039doa"),
        ("Eva", "E\u03bda"),
        ("Marn", "MAM"),
        ("\u0141ukasz", "Lukasz"),
        ("Ada", "\u1d00\u1d05\u1d00"),
        ("Ada", "\U0001f170da\u2800"),
    ],
    ids=ascii,
)
def test_names_in_any_script_or_case_look_alike(pair):
    assert len(tags_for(dict(zip(("p_1", "p_2"), pair, strict=True)))) == 2


def test_each_pair_in_unicodes_table_looks_alike():
    lines = files(confusables).joinpath("table.txt").read_text().splitlines()
    rows = [[chr(int(each, 16)) for each in line.split()] for line in lines if not line.startswith("#")]
    assert len(rows) > 5000
    assert [letter for letter, *looks in rows if len(tags_for({"p_1": letter, "p_2": "".join(looks)})) < 2] == []


def test_names_that_only_share_a_lookalike_of_another_case_are_not_tagged():
    names = ["Ivan", "Inan", "Han", "Nan", "Yma", "Uma", "\u738b\u660e", "\u738b\u670b", "\u30ab", "\u30ac"]
    assert tags_for({f"p_{number}": name for number, name in enumerate(names)}) == {}


def test_one_who_looks_like_a_bot_or_staff_or_a_tag_is_tagged():
    suspects = ["Bot 1", "Standard bot", "0perator", "\u0410dmin", "Seat 0", "Ada #111111"]
    names = {f"p_{number:012}": name for number, name in enumerate([*suspects, "Abbott", "Robot Rita"])}
    assert [names[player] for player in tags_for(names)] == suspects


def test_a_match_its_narration_its_row_and_the_terminal_tell_namesakes_apart(tally_world):
    match_id, players = tally_world.start("tally")
    for player in players:
        player.ok("PATCH", "/v1/me", {"name": "Ada"})
    labels = [f"Ada #{player.id[-6:]}" for player in players]
    seats = players[0].match(match_id)["seats"]
    assert [seat_name(seat) for seat in seats] == labels
    assert players[0].ok("GET", "/v1/matches")["items"][0]["seats"] == seats
    joins = players[0].ok("GET", f"/v1/matches/{match_id}/events")["items"][1:3]
    assert [event["effects"][0]["text"] for event in joins] == [f"{label} joins." for label in labels]
