import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.cli.store import open_service
from eonlog.events.canonical import digest
from eonlog.events.store.packs import PackStore
from eonlog.games.kit.packs.proving import prove
from eonlog.games.registry import installed_games
from eonlog.settings import Settings
from tests.games.kit import bluff


def run(*args):
    return CliRunner().invoke(main, ["pack", *map(str, args)], catch_exceptions=False)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.fixture
def folder(tmp_path):
    assert run("export", "epoch", tmp_path / "mine", "--name", "My Pack").exit_code == 0
    return tmp_path / "mine"


@pytest.mark.parametrize("game", installed_games())
def test_an_export_checks_with_the_standard_packs_hash(game, tmp_path):
    exported = json.loads(run("export", game, tmp_path, "--json").stdout)
    checked = run("check", tmp_path)
    assert (checked.exit_code, checked.stderr) == (0, "")
    assert exported["hash"] == digest(installed_games()[game].standard_pack.document)
    assert f"hash  {exported['hash']}\n" in checked.stdout


def test_an_export_writes_over_nothing(folder):
    result = run("export", "epoch", folder)
    assert result.exit_code == 2
    assert "exists already" in result.stderr
    assert "my-pack" in (folder / "pack.toml").read_text()


def test_all_faults_come_in_one_run(folder):
    edit(folder / "ages.csv", "positive,2", "positive,-2")
    edit(folder / "advances.csv", "Great Conquerors", "Great Cooks")
    result = run("check", folder, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["ok"], found["hash"]) == (1, False, None)
    assert [(each["file"], each["row"], each["column"]) for each in found["faults"]] == [
        ("advances.csv", 2, "set"),
        ("ages.csv", 2, "level"),
    ]
    assert "ages.csv, row 2, column level: -2 is too small: the least is 1.\n2 faults." in run("check", folder).stdout


def test_a_pack_too_small_for_some_seat_counts_says_which(folder):
    edit(folder / "pack.toml", "opening_hand = 3", "opening_hand = 12")
    found = json.loads(run("check", folder, "--json").stdout)
    assert found["seats"] == [2, 3, 4, 5]  # 80 cards, and 15 for each seat.
    assert "Not for 6 seats" in found["notes"][0]["cause"]


def test_an_unknown_game_is_a_fault(folder):
    edit(folder / "pack.toml", "epoch", "chess")
    result = run("check", folder)
    assert result.exit_code == 1
    assert "pack.toml, row 1, column game: There is no game 'chess'" in result.stdout


@pytest.mark.parametrize("path", ["nowhere", ".", "mine/ages.csv"])
def test_what_is_no_pack_is_unreadable(folder, path):
    assert run("check", folder.parent / path).exit_code == 2
    assert json.loads(run("check", folder.parent / path, "--json").stdout)["faults"]


def test_a_pack_that_breaks_a_match_is_refused_though_its_game_let_it_pass():
    _, findings = prove(replace(bluff.GAME, resolve=lambda table: 1 / 0), bluff.GAME.standard_pack)
    assert "A trial match of 2 seats failed: ZeroDivisionError" in findings.faults[0].cause


def test_a_refused_pack_never_reaches_the_store(folder, tmp_path):
    edit(folder / "pack.toml", "my-pack", "Standard")
    result = run("add", folder, "--data", tmp_path / "data")
    assert result.exit_code == 1
    assert "Give yours another name" in result.stdout
    assert not (tmp_path / "data").exists()


def test_adding_a_changed_pack_moves_its_name_and_keeps_the_old_one(folder, tmp_path):
    first = json.loads(run("add", folder, "--data", tmp_path / "data", "--json").stdout)
    edit(folder / "pack.toml", "\n\n", "\nprivate = true\n\n")
    second = json.loads(run("add", folder, "--data", tmp_path / "data", "--json").stdout)
    assert (first["replaces"], second["replaces"], second["private"]) == (None, first["hash"], True)
    with open_service(Settings(data=str(tmp_path / "data"))) as service:
        store = PackStore(service.redis)
        assert store.names("epoch") == {"my-pack": second["hash"]}
        assert "private" not in store.document(first["hash"])
