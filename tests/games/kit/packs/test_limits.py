"""Files within the limit on size, but shaped so that reading them would take minutes."""

import shutil
from pathlib import Path

import pytest

from eonlog.games.kit.packs.findings import FaultyPack
from eonlog.games.kit.packs.reading import read_pack
from eonlog.games.registry import installed_games

EPOCH = installed_games()["epoch"]


def read_with(folder, name, change):
    shutil.copytree(EPOCH.pack.standard, folder, dirs_exist_ok=True)
    path = Path(folder, name)
    path.write_text(change(path.read_text()), newline="")
    return read_pack(EPOCH.pack, folder)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("sets.csv", lambda text: text.replace("\n", ",a" * 60_000 + "\n", 1), "row 1: A table may have 1000 columns"),
        ("sets.csv", lambda text: "a," * 2000 + text, "row 1: A table may have 1000 columns"),
        ("sets.csv", lambda text: text + "# x\n" * 3000, "row 1002: A table may have 1000 rows"),
        ("sets.csv", lambda text: text + "a" + "\u0301\u0316" * 50_000, "more than 100 accents"),
        ("pack.toml", lambda text: text + "a." * 100_000 + "a = 1", "1000 dots"),
        ("pack.toml", lambda text: text + "".join(f"k{n} = 1\n" for n in range(20_000)), "500 lines"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_it(tmp_path, name, change, cause):
    with pytest.raises(FaultyPack, match=cause):
        read_with(tmp_path, name, change)


@pytest.mark.parametrize(
    "change", [lambda text: text.replace("\n", "," * 2000 + "\n"), lambda text: text + "\r" * 50_000]
)
def test_empty_columns_and_lines_count_for_nothing(tmp_path, change):
    assert read_with(tmp_path, "sets.csv", change).document == EPOCH.standard_pack.document
