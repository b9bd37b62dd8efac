from dataclasses import fields, replace
from itertools import combinations
from math import dist
from random import Random

import msgspec
import pytest

from eonlog.games.eschaton import GAME, favor
from eonlog.games.eschaton.vocabulary import Bonus, Comparison, Condition, Deed, Measure, Stat, Verb
from eonlog.games.kit import ALL, Pack, Sandbox, Setup, Words
from tests.games.eschaton.arranging import CARDS, CITADEL, cleared


def edited(table, row, cards=CARDS, **cells):
    rows = list(getattr(cards, table))
    rows[row] = replace(rows[row], **cells)
    return replace(cards, **{table: tuple(rows)})


def test_the_pack_has_the_boxs_components():
    assert sum(row.copies for row in CARDS.cultists) + 4 == 204
    assert (len(CARDS.arcana), sum(row.copies for row in CARDS.fiends)) == (90, 20)
    assert (len(CARDS.cultists), len(CARDS.events), len(CARDS.omens), len(CARDS.territories)) == (14, 23, 11, 13)


def test_the_map_is_well_spread_and_no_borders_cross():
    spot = {row.id: (row.x, row.y) for row in CARDS.territories}
    borders = [(spot[a], spot[b]) for a in spot for b in CARDS.neighbours[a] if a < b]

    def parts(line, ends):
        (ax, ay), (bx, by) = line
        first, second = ((bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in ends)
        return first * second <= 0

    assert min(dist(a, b) for a, b in combinations(spot.values(), 2)) >= 20
    assert not [(a, b) for a, b in combinations(borders, 2) if len({*a, *b}) == 4 and parts(a, b) and parts(b, a)]


@pytest.mark.parametrize(
    ("text", "cell", "tidy"),
    [
        (" Zeal  2", Bonus(Stat.ZEAL, 2), "zeal +2"),
        ("influence \u2212 1 per Sacred Cow", Bonus(Stat.INFLUENCE, -1, "sacred-cow"), "influence -1 per sacred-cow"),
        ("PLAGUE", Deed(Verb.PLAGUE, 1), "plague 1"),
        (
            "At least 3 cubes in The Citadel",
            Condition(Comparison.AT_LEAST, Measure.CUBES_IN, CITADEL, 3),
            "at least 3 cubes in the-citadel",
        ),
        ("fewest Curses", Condition(Comparison.FEWEST, Measure.CURSES), "fewest curses"),
        ("First player", Condition(Comparison.FIRST_PLAYER), "first player"),
    ],
)
def test_cells_are_read_as_people_type_them(text, cell, tidy):
    assert (cell.from_cell(text), cell.to_cell(), cell.from_cell(tidy)) == (cell, tidy, cell)


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        (Bonus, "luck +1", "unknown stat 'luck'"),
        (Bonus, "zeal +10", "1 to 9"),
        (Bonus, "much zeal", "write a bonus as"),
        (Deed, "explode 2", "unknown deed 'explode'"),
        (Deed, "smite 0", "1 to 9"),
        (Deed, "smite -1", "write a deed as"),
        (Condition, "most hats", "unknown measure 'hats'"),
        (Condition, "at least 100 cubes", "1 to 99"),
        (Condition, "relics", "write a condition as"),
    ],
)
def test_a_bad_cell_names_its_cause(kind, text, cause):
    with pytest.raises(ValueError, match=cause):
        kind.from_cell(text)


@pytest.mark.parametrize(
    ("condition", "figure"),
    [
        ("cultists", 3),
        ("copies of Thrall", 2),
        ("auras", 1),
        ("curses", 2),
        ("divination", 5),
        ("influence", 1),
        ("aggression", 1),
    ],
)
def test_the_measures_that_the_standard_pack_leaves_to_designers(condition, figure):
    box = cleared(deck=["seer", "thrall", "imp"], pyre=["thrall"], auras=["third-eye"], curses=2)
    assert favor.progress(box.state, Condition.from_cell(f"most {condition}")) == [figure, 0]


@pytest.mark.parametrize(
    ("table", "row", "column", "value", "cause"),
    [
        ("cultists", 0, "copies", 17, "too few cards to deal"),
        ("fiends", 1, "name", "SEER", "already in cultists"),
        ("auras", 0, "name", "Curse", "the rules use the name"),
        ("omens", 0, "name", "???", "a letter or a digit"),
        ("auras", 2, "bonus", (), "needs a bonus"),
        ("auras", 2, "bonus", (Bonus(Stat.ZEAL, 1, "goat"),), "not 'goat'"),
        ("relics", 0, "pair", (Bonus(Stat.DISCOUNT, 1, "fiend"),), "per card"),
        ("edicts", 0, "bonus", (Bonus(Stat.WARD, 1),), "cannot ward"),
        ("edicts", 1, "deeds", (), "does nothing"),
        ("edicts", 1, "deeds", (Deed(Verb.GIFT, 1),) * 5, "at most 4"),
        ("events", 0, "who", Condition.from_cell("most cubes in Narnia"), "no territory is called 'narnia'"),
        ("omens", 0, "condition", Condition.from_cell("most copies of Riots"), "no cultist or Arcana"),
        ("omens", 0, "condition", Condition(Comparison.MOST), "needs a measure"),
        ("territories", 12, "borders", ("Weeping Moor", "Frostgrave Peaks", "The Citadel"), "one-way border"),
        ("territories", 12, "borders", ("Narnia",), "no territory is called 'Narnia'"),
        ("territories", 12, "borders", ("The Hollow Throne",), "border itself"),
        ("territories", 12, "borders", ("Weeping Moor", "weeping moor"), "listed twice"),
    ],
)
def test_a_fault_names_its_table_row_column_and_cause(table, row, column, value, cause):
    faults = GAME.pack.check(edited(table, row, **{column: value}))
    assert [(fault.table, fault.row, fault.column) for fault in faults if cause in fault.cause] == [
        (table, row, column)
    ]


def test_faults_of_a_whole_table_or_setting_come_in_one_run():
    island = replace(CARDS.territories[0], name="Atlantis", borders=())
    cards = replace(CARDS, events=CARDS.events[:7], omens=(), legion="Goat", territories=(*CARDS.territories, island))
    assert {(fault.table, fault.column) for fault in GAME.pack.check(edited("cultists", 0, cards, starting=0))} == {
        ("events", None),
        ("omens", None),
        (None, "legion"),
        ("cultists", "starting"),
        ("territories", "borders"),
        ("territories", "x"),
    }


def test_a_pack_without_a_legacy_deck_is_refused_only_for_that_variant():
    cards = replace(CARDS, cultists=tuple(replace(row, legacy=0) for row in CARDS.cultists))
    assert list(GAME.pack.check(cards)) == []
    assert GAME.refuse_setup(Setup(2, cards, GAME.options(), 1)) is None
    assert "legacy column" in GAME.refuse_setup(Setup(2, cards, GAME.options(legacy_of_evil=True), 1))


def any_value(random, column):
    def bonus():
        return Bonus(
            random.choice(list(Stat)), random.randint(-9, 9), random.choice([None] * 4 + ["cultist", "initiate"])
        )

    match column:
        case "bonus" | "pair":
            return tuple(bonus() for _ in range(random.randint(0, 3)))
        case "deeds":
            return tuple(Deed(random.choice(list(Verb)), random.randint(1, 9)) for _ in range(random.randint(0, 4)))
        case "who" | "condition":
            subject = random.choice([None, None, CITADEL, "thrall"])
            return Condition(
                random.choice(list(Comparison)), random.choice([None, *Measure]), subject, random.randint(1, 9)
            )
        case "once" | "hasten":
            return random.random() < 0.5
        case "name":
            return random.choice(["Pass", "Curse", "Seer", "7", "Тьма", "a:b"])
        case "borders":
            return tuple(random.sample(list(CARDS.territory), random.randint(0, 2)))
    return random.choice([0, 1, 2, 9, 9, 60])


def mutated(random, changes):
    """A pack after random changes, keeping each that passes its bounds and `check`."""
    cards = CARDS
    for _ in range(changes):
        table, rows = random.choice([each for each in cards.tables.items() if each[1]])
        row = random.randrange(len(rows))
        column = random.choice([each.name for each in fields(rows[row]) if each.name != "source"])
        changed = edited(table, row, cards, **{column: any_value(random, column)})
        if random.random() < 0.05:
            changed = replace(cards, **{table: rows[:row]})
        try:
            changed = Pack.of(GAME.pack, GAME.id, "mutant", changed).contents
        except msgspec.ValidationError:
            continue
        if not any(GAME.pack.check(changed)):
            cards = changed
    return Pack.of(GAME.pack, GAME.id, "mutant", cards)


@pytest.mark.parametrize("seed", range(8))
def test_whatever_passes_the_check_plays_to_the_end(seed):
    pack = mutated(Random(seed), 120)
    assert pack.contents != CARDS
    box = Sandbox(GAME, 3, seed, pack=pack)
    census = GAME.census(box.state)
    box.play_out(["standard", "random", "standard"])
    assert GAME.census(box.state) == census
    assert "Conclave" in GAME.draw(box.view(ALL), pack.contents, Words("ABC", pack.card_names))


def test_the_catalogue_says_what_cards_do():
    text = {entry["id"]: entry["text"] for entry in GAME.standard_pack.catalogue}
    assert text["thrall"] == "Aggression 1. Worth 1 Favor."
    assert text["ruinous-bargain"] == "+7 Influence this turn. Take 1 Curse. This card then goes to your Pyre."
    assert text["riots"] == "Each cult: +1 Aggression for each Fanatic played this round."
    assert "the only cult with the most cubes in The Citadel" in text["omen-of-the-siege"]
