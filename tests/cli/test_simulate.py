import json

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
    return json.loads(result.stdout)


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


def test_options_a_pack_and_a_page(tmp_path):
    pack = installed_games()["eons"].standard_pack
    write_pack(pack, tmp_path)
    page = tmp_path / "report.html"
    result = run("eons", "--pack", tmp_path, "--option", "extra-entropy=2", "--html", page, env={"EONLOG_MATCHES": "1"})
    for text in (result.stdout, page.read_text()):
        assert "Eons: 1 match of 2 seats" in text
        assert "extra_entropy=2" in text
        assert digest(pack.document)[:12] in text
    assert "1/1" in result.stderr
    assert "<svg" in page.read_text()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["chess"], "no game 'chess'"),
        (["epoch", "--seats", 9], "2 to 8 seats"),
        (["epoch", "--matches", 0], "--matches"),
        (["epoch", "--bots", "genius"], "one of: random, standard"),
        (["epoch", "--bots", "random,random,random", "--seats", 2], "do not fit"),
        (["epoch", "--option", "fast"], "no option 'fast'"),
        (["eons", "--option", "extra_entropy=lots"], "extra_entropy"),
        (["epoch", "--pack", "no-such-folder"], "cannot be read"),
        (["epoch", "--html", "no-such-folder/report.html"], "--html"),
    ],
)
def test_a_mistake_is_named_before_any_match_is_played(args, cause):
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_another_games_pack_is_refused(tmp_path):
    write_pack(installed_games()["eons"].standard_pack, tmp_path)
    result = run("epoch", "--pack", tmp_path)
    assert result.exit_code == 1
    assert "for eons, not for epoch" in result.stderr
