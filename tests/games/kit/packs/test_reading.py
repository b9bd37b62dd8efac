import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest

from eonlog.games.kit import FaultyPack, read_pack
from eonlog.games.kit.packs.files import MOST_BYTES
from eonlog.games.kit.packs.findings import UnreadablePack
from eonlog.games.kit.packs.reading import inspect_pack
from eonlog.games.kit.packs.sheets import MOST_ROWS
from tests.games.kit.packs.realm_format import FOLDER, FORMAT
from tests.games.kit.packs.savings import SAVINGS, resave

CLEAN = read_pack(FORMAT, FOLDER).document


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "pack")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def places(folder):
    return [(fault.file, fault.row, fault.column) for fault in inspect_pack(FORMAT, folder).faults]


def test_the_document_holds_every_value_defaults_included():
    assert (CLEAN["game"], CLEAN["name"], len(CLEAN)) == ("realm", "standard", 3)
    assert CLEAN["contents"]["cards"][1] == {
        "name": "Knight, Errant",
        "suit": "war-band",
        "cost": 12,
        "copies": 1,
        "rare": True,
        "gains": [{"amount": 1, "metal": "gold"}, {"amount": 1, "metal": "iron"}],
        "home": None,
        "source": "stand-in",
    }


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_way_of_saving_gives_the_same_pack(folder, saving):
    resave(folder, saving)
    assert read_pack(FORMAT, folder).document == CLEAN


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("cards.csv", "war-band", "War Band"),
        ("cards.csv", "12,1,yes", "+12,,x"),
        ("cards.csv", "12,1,yes", "1.20E+01,1,yes"),
        ("pack.toml", "hand = 2", "hand\xa0= 2"),
        ("cards.csv", "Marsh,owner", "Marsh"),
        ("cards.csv", "gain 2 iron", "Gain 2.0 Iron|"),
        ("pack.toml", "hand = 2", ""),
        ("pack.toml", "hand = 2", "Hand = 2.0"),
        ("pack.toml", "hand = 2", 'hand = "2"'),
        ("pack.toml", "Côte d'Or", "CÔTE D'OR"),
        ("pack.toml", 'game = "realm"', '\ufeffGame = "Realm"\nprivate = false'),
    ],
)
def test_another_spelling_gives_the_same_pack(folder, file, old, new):
    edit(folder / file, old, new)
    assert read_pack(FORMAT, folder).document == CLEAN


def test_a_file_is_found_in_any_letter_case(folder):
    (folder / "cards.csv").rename(folder / "Cards.TSV")
    assert read_pack(FORMAT, folder).document == CLEAN


def test_a_new_name_is_kept_as_typed_and_references_follow_it(folder):
    edit(folder / "lands.csv", "Peak,C", "山 McPeak,C")
    edit(folder / "lands.csv", "|Peak", "|山 MCPEAK")
    lands = read_pack(FORMAT, folder).contents.lands
    assert (lands[2].name, lands[0].borders) == ("山 McPeak", ("Marsh", "山 McPeak"))


def test_rows_keep_their_order(folder):
    header, *rows = (folder / "lands.csv").read_text().splitlines()
    (folder / "lands.csv").write_text("\n".join([header, *reversed(rows)]))
    assert [land.name for land in read_pack(FORMAT, folder).contents.lands] == ["Peak", "Marsh", "Côte d'Or"]


def test_a_private_pack_says_so(folder):
    edit(folder / "pack.toml", "\n\n", "\nprivate = true\n")
    assert read_pack(FORMAT, folder).document == CLEAN | {"private": True}


@pytest.mark.parametrize(
    ("file", "old", "new", "row", "column", "cause"),
    [
        ("cards.csv", "craft,3", "craft,-3", 2, "cost", "the least is 0"),
        ("cards.csv", "craft,3", "craft,3.5", 2, "cost", "not a whole number"),
        ("cards.csv", "craft,3", "craft,1.000", 2, "cost", "thousands or decimals"),
        ("cards.csv", "craft,3", "craft,3 coins", 2, "cost", "not a whole number"),
        ("cards.csv", "craft,3", "craft," + "9" * 900, 2, "cost", "not a whole number"),
        ("cards.csv", "craft,3", "craft,", 2, "cost", "empty"),
        ("cards.csv", "craft,3", "craft,3,0", 2, "number 9", "past the last column"),
        ("cards.csv", "craft,3", "carft,3", 2, "suit", "Did you mean craft?"),
        ("cards.csv", ",3,no", ",many,no", 4, "copies", "not a whole number"),
        ("cards.csv", "yes", "maybe", 3, "rare", "neither yes nor no"),
        ("cards.csv", "gain 2 iron", "steal 2 iron", 2, "gains", "Write a gain as"),
        ("cards.csv", "gain 2 iron", "gain 20 iron", 2, "gains", "out of bounds"),
        ("cards.csv", "Café", "SMITH!", 4, "name", "row 2"),
        ("cards.csv", "Café", "Total", 4, "name", "row of totals"),
        ("cards.csv", "Café", "???", 4, "name", "a letter or a digit"),
        ("cards.csv", "Café", "Caf\ufffd", 4, "name", "wrong encoding"),
        ("cards.csv", "Café", "#NAME?", 4, "name", "spreadsheet's error"),
        ("cards.csv", "Café", "\x1b[2JCafé", 4, "name", "U+001B"),
        ("cards.csv", "Café", "C" * 31, 4, "name", "the most is 30 characters"),
        ("cards.csv", "Café", '"Café', 4, None, "quotation mark"),
        ("cards.csv", "Marsh,owner\n", "Mar", 4, None, "stops in the middle"),
        ("cards.csv", ",Marsh", ",Moor", 4, "home", "no such land"),
        ("cards.csv", "copies", "copys", 1, "copies", "looks like copies"),
        ("cards.csv", "cost", "price", 1, "cost", "lacks this column"),
        ("cards.csv", "rare", "Cost", 1, "cost", "Two columns"),
        ("cards.csv", "name,", "Squire,craft,1\nname,", 1, None, "above the header"),
        ("lands.csv", "name,borders,source\n", "", 1, None, "No header row"),
        ("lands.csv", "Marsh|Peak", "Marsh", 4, "borders", "does not border Peak"),
        ("lands.csv", "Peak,Côte d'Or", "Peak,#REF!", 4, "borders", "spreadsheet's error"),
        ("pack.toml", "hand = 2", "hand = 0", 5, "hand", "the least is 1"),
        ("pack.toml", "hand = 2", "hand = [2]", 5, "hand", "one number"),
        ("pack.toml", "hand = 2", "hnad = 2", 5, "hnad", "Did you mean hand?"),
        ("pack.toml", "hand = 2", "private = true", 5, "private", "not a key here"),
        ("pack.toml", "\n\n", "\nprivat = true\n", 3, "privat", "Did you mean private?"),
        ("pack.toml", "Côte d'Or", "Moor", 6, "capital", "no such land"),
        ("pack.toml", '"standard"', "7", 2, "name", "in quotes"),
        ("pack.toml", '"realm"', '"epoch"', 1, "game", "not for realm"),
    ],
)
def test_a_fault_has_its_file_row_column_and_cause(folder, file, old, new, row, column, cause):
    edit(folder / file, old, new)
    with pytest.raises(FaultyPack) as caught:
        read_pack(FORMAT, folder)
    fault, *others = caught.value.faults
    assert (fault.file, fault.row, fault.column) == (file, row, column)
    assert cause in fault.cause
    assert str(fault).isprintable()
    assert others == [] or "stops in" in cause


def test_faults_in_cells_and_faults_between_rows_come_in_one_run(folder):
    edit(folder / "cards.csv", "craft,3", "magic,-3")
    edit(folder / "cards.csv", "name,", "My cards\n\nname,")
    edit(folder / "lands.csv", "Marsh|Peak", "Marsh")
    edit(folder / "lands.csv", "Peak,Côte d'Or,published", "Peak,Côte d'Or,hearsay")
    edit(folder / "pack.toml", "hand = 2", "hand = 9")
    assert places(folder) == [
        ("cards.csv", None, None),
        ("cards.csv", 4, "suit"),
        ("cards.csv", 4, "cost"),
        ("lands.csv", 4, "source"),
        ("lands.csv", 4, "borders"),
    ]


def test_a_lost_table_hides_no_fault_of_another_and_makes_up_none(folder):
    (folder / "cards.csv").unlink()
    edit(folder / "lands.csv", "Marsh,Côte d'Or", "Moor,Côte d'Or")
    assert places(folder) == [("cards.csv", None, None), ("lands.csv", 2, "borders"), ("lands.csv", 3, "borders")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name\n" + b" " * MOST_BYTES, "limit of 256 KiB"),
        (b"name,suit,cost\n" + b"".join(b"C%d,craft,1\n" % n for n in range(MOST_ROWS + 1)), "may have 1000 rows"),
        (b"PK\x03\x04...", "workbook"),
        ("name,suit,cost\n{},craft,1\n".format("Гильдия").encode("cp1251"), "not in UTF-8"),
        ("name,suit,cost\nCafé,craft,1\n".encode("mac-roman"), "not in UTF-8"),
        ("name,suit,cost\n".encode("utf-16")[:-1], "damaged"),
        (b'name,suit,cost,notes\nA,craft,1,"5\nB,craft,1,6"\n', "further rows"),
        (b"", "No header row"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_trusted_is_refused(folder, content, cause):
    (folder / "cards.csv").write_bytes(content)
    (fault,) = inspect_pack(FORMAT, folder).faults
    assert fault.file == "cards.csv"
    assert cause in fault.cause


def test_a_check_that_raises_refuses_the_pack(folder):
    (fault,) = inspect_pack(replace(FORMAT, standard=None, check=lambda realm: 1 / 0), folder).faults
    assert "check failed on this pack: ZeroDivisionError" in fault.cause


def test_two_files_for_one_table_are_refused(folder):
    shutil.copy(folder / "cards.csv", folder / "cards.tsv")
    assert places(folder) == [("cards.csv", None, None)]


def test_what_is_skipped_is_noted(folder):
    resave(folder, "everything at once")
    (folder / "spells.csv").touch()
    notes = "\n".join(map(str, inspect_pack(FORMAT, folder).notes))
    assert "cards.csv, row 1: Skipped" in notes
    assert "cards.csv, row 3: Columns that are not read: 'Notes'" in notes
    assert "spells.csv: Not read" in notes


@pytest.mark.parametrize("manifest", [None, "game = \u201crealm\u201d", "a = " + "[" * 5000, "a = " + "9" * 5000])
def test_without_a_manifest_there_is_nothing_to_check(folder, manifest):
    (folder / "pack.toml").unlink()
    if manifest:
        (folder / "pack.toml").write_text(manifest)
    with pytest.raises(UnreadablePack, match=r"pack\.toml"):
        inspect_pack(FORMAT, folder)


def test_damaged_files_give_a_pack_or_faults_and_never_a_crash(folder):
    random, outcomes = Random(0), set()
    for path in sorted(folder.iterdir()) * 150:
        clean = path.read_bytes()
        at = random.randrange(len(clean))
        junk = bytes(random.choices(b'",;|\t\n\r\x00\xff\xc3 =-9[.', k=random.randint(0, 3)))
        path.write_bytes(clean[:at] + junk + clean[at + random.randint(0, 6) :])
        try:
            outcomes.add(bool(read_pack(FORMAT, folder).contents))
        except FaultyPack as error:
            outcomes.add(not error.faults)
        path.write_bytes(clean)
    assert outcomes == {True, False}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["Größe", "Niño à São", "Œuvre €5"])
def test_letters_that_fit_other_code_pages_too_are_read_as_typed(folder, name, encoding):
    path = folder / "cards.csv"
    path.write_bytes(path.read_text("utf-8").replace("Café", name).encode(encoding))
    assert read_pack(FORMAT, folder).contents.cards[2].name == name


def test_a_table_may_end_with_the_ctrl_z_of_dos(folder):
    path = folder / "lands.csv"
    path.write_bytes(path.read_bytes() + b"\x1a")
    assert read_pack(FORMAT, folder).document == CLEAN


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize(("code_page", "name"), [("WINDOWS-1252", "Größe"), ("WINDOWS-1250", "Łódź")])
def test_a_legacy_code_page_is_refused_and_converting_it_keeps_the_hash(folder, code_page, name, end):
    path = folder / "cards.csv"
    edit(path, "Café", name)
    before = read_pack(FORMAT, folder).document
    path.write_bytes(path.read_text("utf-8").replace("\n", end).encode(code_page))
    (fault,) = inspect_pack(FORMAT, folder).faults
    assert str(fault).startswith("cards.csv: Line 2 is not in UTF-8")  # Its first letter beyond ASCII.
    assert "iconv -f WINDOWS-1252 -t UTF-8" in fault.cause
    path.write_bytes(subprocess.check_output(["iconv", "-f", code_page, "-t", "UTF-8", path]))
    assert read_pack(FORMAT, folder).document == before


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir()))
@pytest.mark.parametrize(
    ("code_page", "word"), [("cp1250", "Żółć"), ("cp1251", "Меч"), ("mac_roman", "Café"), ("shift_jis", "騎士")]
)
def test_no_file_of_a_pack_may_be_in_a_legacy_code_page(folder, name, code_page, word):
    (folder / name).write_bytes((folder / name).read_bytes() + f"# {word}\n".encode(code_page))
    with pytest.raises((FaultyPack, UnreadablePack), match=f"{name}: Line .* legacy code page.*`iconv "):
        read_pack(FORMAT, folder)
