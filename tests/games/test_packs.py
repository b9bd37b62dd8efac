"""Every installed game's standard pack, exported and saved again as people do."""

import pytest

from eonlog.events.canonical import digest
from eonlog.games.kit import read_pack, write_pack
from eonlog.games.kit.packs.reading import inspect_pack
from eonlog.games.registry import installed_games
from tests.games.kit.packs.savings import resave

every_game = pytest.mark.parametrize("game", installed_games().values(), ids=lambda game: game.id)


@every_game
def test_an_export_reads_back_with_nothing_to_remark(game, tmp_path):
    write_pack(game.standard_pack, tmp_path)
    reading = inspect_pack(game.pack, tmp_path)
    assert (reading.faults, reading.notes) == ([], [])
    assert digest(reading.pack.document) == digest(game.standard_pack.document)


@every_game
@pytest.mark.parametrize("saving", ["everything at once", "lower case", "UTF-16", "3.0", "extra columns"])
def test_the_hash_does_not_depend_on_how_the_tables_were_saved(game, saving, tmp_path):
    write_pack(game.standard_pack, tmp_path)
    resave(tmp_path, saving)
    assert digest(read_pack(game.pack, tmp_path).document) == digest(game.standard_pack.document)
