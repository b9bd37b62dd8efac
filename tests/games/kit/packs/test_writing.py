import csv
from dataclasses import replace

import pytest

from eonlog.games.kit import Pack, read_pack, write_pack
from tests.games.kit.packs.realm_format import FOLDER, FORMAT

STANDARD = read_pack(FORMAT, FOLDER)


def test_a_pack_is_written_as_plain_tables(tmp_path):
    for path in write_pack(STANDARD, tmp_path):
        if path.suffix == ".csv":
            assert path.read_text("utf-8-sig") == (FOLDER / path.name).read_text("utf-8")
    assert read_pack(FORMAT, tmp_path).document == STANDARD.document


@pytest.mark.parametrize(
    "name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=A1", "''=A1", "'Tis", 'Say "hi"; go', "# 1", "星"]
)
def test_no_name_becomes_a_formula_and_each_comes_back(tmp_path, name):
    realm = STANDARD.contents
    cards = (replace(realm.cards[0], name=name), *realm.cards[1:])
    pack = Pack.of(FORMAT, "realm", "mine", replace(realm, cards=cards), private=True)
    write_pack(pack, tmp_path)
    with (tmp_path / "cards.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv.reader(file) for cell in row)
    assert read_pack(FORMAT, tmp_path).document == pack.document


def test_nothing_is_written_over(tmp_path):
    (tmp_path / "lands.csv").write_text("mine")
    with pytest.raises(FileExistsError, match=r"lands\.csv"):
        write_pack(STANDARD, tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("lands.csv", "mine")]
