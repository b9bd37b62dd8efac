import json
import sys

import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.events.canonical import digest
from eonlog.games.kit import write_pack
from eonlog.games.registry import installed_games


def run(*args, **how):
    return CliRunner().invoke(main, ["simulate", *map(str, args)], catch_exceptions=False, **how)


def report(*args, **how):
    result = run(*args, "--json", **how)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, object_hook=without_times)


def without_times(part):
    assert all(part[name] > 0 for name in part if "cpu_seconds" in name)
    return {name: value for name, value in part.items() if "cpu_seconds" not in name}


def test_the_seed_fixes_the_report_on_any_number_of_processes():
    command = ("age-of-eon", "--matches", 6, "--bots", "random")
    alone = report(*command, "--processes", 1)
    assert report(*command, "--processes", 2) == alone
    assert report(*command, "--processes", 1, "--seed", 1)["cards"] != alone["cards"]


@pytest.mark.parametrize("game", ["epoch", "age-of-eon", "eons", "eschaton"])
def test_every_game_reports_its_cards_and_its_length(game):
    found = report(game, "--matches", 2, "--bots", "standard, random")
    assert (found["seats"], found["matches"]) == (2, 2)
    assert [each["bot"] for each in found["by_bot"]] == ["standard", "random"]
    assert 0 < found["length"]["turns"]["median"] < found["length"]["events"]["median"]
    assert len(found["unused_cards"]) < len(found["cards"])


OWN_BOTS = """
from eonlog.client import random_answer
from eonlog.games.age_of_eon import GAME

def as_the_kits(sight, random):
    return GAME.bots["standard"](sight, random)

def as_the_clients(view, prompt, match):
    assert (match["game"], match["view"], match["prompt"]) == ("age-of-eon", view, prompt)
    return random_answer(prompt)

def cheat(view, prompt):
    return "cheat"

def crash(sight, random):
    return sight.view["no such thing"]
"""


@pytest.fixture
def own_bots(tmp_path, monkeypatch):
    """A module in the working folder, under a name that no other test has imported."""
    (tmp_path / f"{tmp_path.name}.py").write_text(OWN_BOTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path.name


@pytest.mark.slow
def test_own_bots_of_both_forms_play_and_repeat_on_any_number_of_processes(own_bots):
    command = ("age-of-eon", "--matches", 5, "--bots")
    bots = [f"{own_bots}:as_the_kits", f"{own_bots}:as_the_clients"]
    found = report(*command, ",".join(bots), "--processes", 1)
    assert [each["bot"] for each in found["by_bot"]] == bots
    assert report(*command, ",".join(bots), "--processes", 2) == found
    assert report(*command, f"standard,{bots[1]}", "--processes", 1)["cards"] == found["cards"]


@pytest.mark.parametrize(
    ("bot", "cause"), [("cheat", "IllegalAnswer: action: Choose"), ("crash", "KeyError: 'no such thing' (test_a_bot")]
)
def test_a_bot_that_fails_is_named_with_its_line(own_bots, bot, cause):
    result = run("age-of-eon", "--matches", 1, "--bots", f"random,{own_bots}:{bot}")
    assert result.exit_code == 1
    assert f"{own_bots}:{bot} in seat 1: {cause}" in result.stderr


def test_options_a_pack_and_a_page(tmp_path):
    pack = installed_games()["eons"].standard_pack
    write_pack(pack, tmp_path)
    page = tmp_path / "report.html"
    result = run("eons", "--pack", tmp_path, "--option", "extra-entropy=2", "--html", page, env={"EONLOG_MATCHES": "1"})
    for text in (result.stdout, page.read_text()):
        assert "Eons: 1 match of 2 seats" in text
        assert "extra_entropy=2" in text
        assert digest(pack.document)[:12] in text
    assert not result.stderr
    assert "<svg" in page.read_text()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["chess"], "no game 'chess'"),
        (["epoch", "--seats", 9], "2 to 8 seats"),
        (["epoch", "--matches", 0], "--matches"),
        (["epoch", "--bots", "genius"], "one of: random, standard"),
        (["epoch", "--bots", "no_such_module:bot"], "No module named 'no_such_module'"),
        (["epoch", "--bots", "json:nothing"], "no attribute 'nothing'"),
        (["epoch", "--bots", "json:dumps"], "A bot takes (view, prompt) or (sight, random)"),
        (["epoch", "--bots", "random,random,random", "--seats", 2], "do not fit"),
        (["epoch", "--option", "fast"], "no option 'fast'"),
        (["eons", "--option", "extra_entropy=lots"], "extra_entropy"),
        (["epoch", "--pack", "no-such-folder"], "cannot be read"),
        (["epoch", "--against", "no-such-folder"], "--against"),
        (["epoch", "--against", ".", "--matches", 1], "at least 2"),
        (["epoch", "--html", "no-such-folder/report.html"], "--html"),
    ],
)
def test_a_mistake_is_named_before_any_match_is_played(args, cause):
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.slow
def test_a_second_pack_is_compared_on_the_same_seeds(tmp_path):
    write_pack(installed_games()["eons"].standard_pack, tmp_path)
    command = ("eons", "--matches", 3, "--bots", "random", "--against", tmp_path)
    same = report(*command)
    against = same.pop("against")
    assert against["report"] == same
    assert {each["wins"]["difference"] for each in against["by_seat"]} == {0}
    assert against["length"]["events"]["low"] == against["length"]["events"]["high"] == 0

    entropy = tmp_path / "entropy.csv"
    entropy.write_text(entropy.read_text().replace("2,11,", "2,1,"))
    shorter = report(*command, "--html", tmp_path / "report.html")
    means = [each["length"]["eons"]["mean"] for each in (shorter, shorter["against"]["report"])]
    change = shorter["against"]["length"]["eons"]
    assert [change["first"], change["second"]] == pytest.approx(means, abs=0.05)
    assert change["low"] <= change["difference"] <= change["high"] < 0
    for text in (run(*command).stdout, (tmp_path / "report.html").read_text()):
        assert f"* {change['difference']:+.2f}" in text


def test_another_games_pack_is_refused(tmp_path):
    write_pack(installed_games()["eons"].standard_pack, tmp_path)
    result = run("epoch", "--pack", tmp_path)
    assert result.exit_code == 1
    assert "for eons, not for epoch" in result.stderr
