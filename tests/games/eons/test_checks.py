from dataclasses import fields, replace
from random import Random

import pytest

from eonlog.games.eons import GAME
from eonlog.games.eons.cards import Impact, Kind, Price, Recipe, Target, Whose
from eonlog.games.eons.checks import check
from eonlog.games.eons.cubes import ELEMENTS, Cubes, Element
from eonlog.games.kit import Pack, Sandbox
from tests.games.eons.arranging import STANDARD

ROW = {card.id: row for row, card in enumerate(STANDARD.cards)}


def changed(pack, table, row, **cells):
    rows = list(getattr(pack, table))
    rows[row] = replace(rows[row], **cells)
    return replace(pack, **{table: tuple(rows)})


def places(pack):
    return [(fault.table, fault.row, fault.column) for fault in check(pack)]


@pytest.mark.parametrize("text", ["2 H + 1 Fe", "2h+fe", " 1 IRON + 2 hydrogen ", "H + H + Fe"])
def test_cubes_are_read_as_people_write_them(text):
    assert Cubes.from_cell(text).to_cell() == "2 H + 1 Fe"


@pytest.mark.parametrize("text", ["2 He", "-1 H", "2 H 1 C", "13 H", "2", "1.5 H", "2 H +", "9" * 5000 + " H"])
def test_cubes_that_make_no_sense_are_refused(text):
    with pytest.raises(ValueError, match="cubes"):
        Cubes.from_cell(text)


@pytest.mark.parametrize(
    ("table", "row", "column", "value"),
    [
        ("cards", ROW["red-dwarf"], "name", "???"),
        ("cards", ROW["red-dwarf"], "name", "Iron"),
        ("cards", ROW["red-dwarf"], "fuel", Cubes()),
        ("cards", ROW["red-dwarf"], "fuel", Cubes(hydrogen=12, carbon=1)),
        ("cards", ROW["red-dwarf"], "habitable", True),
        ("cards", ROW["gas-giant"], "fuel", Cubes(hydrogen=1)),
        ("cards", ROW["gas-giant"], "orbits", 1),
        ("cards", ROW["gas-giant"], "counts_as_star", True),
        ("cards", ROW["black-hole"], "target", Target.PLANET),
        ("cards", ROW["black-hole"], "every", True),
        ("cards", ROW["life"], "target", Target.STAR),
        ("cards", ROW["life"], "effect", Impact.DESTROY),
        ("cards", ROW["civilization"], "target", Target.PLANET),
        ("cards", ROW["supernova"], "points", 1),
        ("cards", ROW["supernova"], "target", Target.NONE),
        ("cards", ROW["supernova"], "effect", Impact.NONE),
        ("cards", ROW["comet-strike"], "target", Target.STAR),
        ("cards", ROW["tidal-stripping"], "target", Target.PLANET),
        ("alternatives", 0, "card", "Quasar"),
        ("alternatives", 0, "way", "!"),
        ("alternatives", 0, "fuel", Cubes()),
        ("recipes", 0, "takes", Cubes()),
        ("recipes", 0, "gives", Cubes()),
        ("recipes", 0, "name", "Life"),
        ("prices", 1, "element", Element.HYDROGEN),
        ("prices", 1, "element", Element.URANIUM),
        ("stockpile", 3, "hydrogen", 19),
    ],
)
def test_a_fault_is_reported_at_its_cell(table, row, column, value):
    assert places(changed(STANDARD, table, row, **{column: value})) == [(table, row, column)]


def test_faults_of_whole_tables_are_all_reported_at_once():
    chart = tuple(Recipe(f"Recipe {n}", Cubes(hydrogen=1), Cubes(carbon=n)) for n in range(1, 6))
    pack = replace(STANDARD, cards=STANDARD.cards[:2], alternatives=(), recipes=chart)
    assert places(changed(pack, "entropy", 1, seats=2)) == [
        ("cards", None, "copies"),
        ("recipes", None, "takes"),
        ("entropy", 1, "seats"),
        ("entropy", None, "seats"),
    ]


def test_a_chart_of_single_cubes_is_accepted():
    pack = changed(STANDARD, "recipes", 1, takes=Cubes(carbon=1), gives=Cubes(oxygen=1))
    assert places(changed(pack, "recipes", 2, takes=Cubes(oxygen=1), gives=Cubes(iron=1))) == []


def mutated(pack, random):
    table = random.choice(["cards"] * 8 + ["alternatives", "recipes", "recipes", "prices", "stockpile", "entropy"])
    row = random.randrange(len(getattr(pack, table)))
    original = getattr(pack, table)[row]
    column = random.choice([each.name for each in fields(original) if each.name not in ("source", "seats")])
    match getattr(original, column):
        case bool(flag):
            value = not flag
        case Kind() | Target() | Whose() | Impact() | Element() as member:
            value = random.choice(list(type(member)))
        case Cubes():
            value = Cubes(**{element: random.choice([0, 0, 0, 1, 3]) for element in ELEMENTS})
        case int():
            least = 1 if column in ("copies", "entropy") or isinstance(original, Price) else 0
            value = random.choice([least, 1, 2, 30])
        case _:
            value = random.choice(["Life", "x-1", "\u661f", "-"])
    return changed(pack, table, row, **{column: value})


@pytest.mark.parametrize("seed", range(8))
def test_any_pack_that_passes_plays_to_the_end(seed):
    random, contents = Random(seed), STANDARD
    for _ in range(150):
        candidate = mutated(contents, random)
        contents = contents if places(candidate) else candidate
    pack = Pack.of(GAME.pack, "eons", "mutant", contents)
    seats = 2 + seed % 4
    match = Sandbox(GAME, seats, seed, pack=pack)
    census = GAME.census(match.state)
    match.play_out((["standard", "random"] * 3)[:seats])
    assert contents != STANDARD
    assert GAME.census(match.state) == census
    assert all(entry["text"] for entry in pack.catalogue)
