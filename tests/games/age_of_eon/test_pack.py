from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from eonlog.games.age_of_eon import GAME
from eonlog.games.age_of_eon.cards import Attack, AttackEffect, Force, Symbol
from eonlog.games.kit import Pack, Sandbox
from tests.games.age_of_eon.arranging import PACK


def edited(pack, table, row, **cells):
    rows = list(getattr(pack, table))
    rows[row] = replace(rows[row], **cells)
    return replace(pack, **{table: tuple(rows)})


def faults(pack):
    return [(fault.table, fault.row, fault.column) for fault in GAME.pack.check(pack)]


def test_the_catalogue_has_the_books_components():
    kinds = Counter(entry["kind"] for entry in GAME.standard_pack.catalogue)
    assert kinds == {"empire": 4, "character": 12, "attack": 40, "command": 2, "land": 3}


def test_each_empire_has_thresholds_of_18_16_and_14_marked_as_stand_ins():
    for empire in PACK.empire:
        assert [PACK.character[each].threshold for each in PACK.characters_of(empire)] == [18, 16, 14]
    assert {character.source for character in PACK.characters} == {"stand-in"}


@pytest.mark.parametrize(
    ("table", "row", "column", "value"),
    [
        ("empires", 1, "name", "Land"),
        ("empires", 1, "name", "???"),
        ("characters", 2, "name", "Tikan 7"),
        ("characters", 2, "name", "Magical"),
        ("characters", 2, "empire", "Atlantis"),
        ("characters", 0, "cards", 0),
        ("characters", 1, "cards", 2),
        ("characters", 9, "boost", 0),
        ("attacks", 4, "power", 4),
        ("attacks", 4, "symbols", ()),
        ("attacks", 4, "amount", 2),
        ("attacks", 6, "amount", 0),
        ("attacks", 0, "amount", 11),
    ],
)
def test_a_faulty_cell_is_named(table, row, column, value):
    assert (table, row, column) in faults(edited(PACK, table, row, **{column: value}))


def test_a_deck_must_outlast_every_draw():
    assert faults(replace(PACK, attacks=PACK.attacks[1:])) == [("attacks", None, None)]
    assert faults(edited(PACK, "characters", 0, cards=3)) == [("attacks", None, None)]


def test_three_lands_need_three_empires_of_three_characters():
    assert faults(replace(PACK, empires=PACK.empires[:2], characters=PACK.characters[:6])) == [("empires", None, None)]
    assert faults(replace(PACK, characters=PACK.characters[1:])) == [("empires", 0, "name")]


def mutated(pack, random):
    attack, character = random.randrange(len(pack.attacks)), random.randrange(len(pack.characters))
    force = random.choice(list(Force))
    figures = {
        "cards": random.randint(1, 4) * (force in (Force.REDRAW, Force.PROTECT)),
        "boost": random.randint(1, 30) * (force in (Force.PROTECT, Force.BOOST_FACE_DOWN)),
    }
    effect = random.choice([None, *AttackEffect])
    amount = random.randint(1, 10) * (effect not in (None, AttackEffect.FLIP))
    return random.choice(
        [
            edited(pack, "characters", character, force=force, threshold=random.choice([0, 5, 200]), **figures),
            replace(
                pack, characters=tuple(replace(each, force=force, threshold=0, **figures) for each in pack.characters)
            ),
            edited(pack, "attacks", attack, effect=effect, amount=amount),
            edited(pack, "attacks", attack, symbols=tuple(random.sample(list(Symbol), random.randint(0, 2)))),
            replace(pack, attacks=pack.attacks[:attack] + pack.attacks[attack + 1 :]),
            replace(pack, attacks=(*pack.attacks, Attack(random.randint(1, 30), (Symbol.MAGICAL,)))),
            replace(pack, empires=pack.empires[:3], characters=pack.characters[:9]),
        ]
    )


def test_any_pack_that_passes_plays_to_the_end():
    random, played = Random(1), 0
    for seed in range(120):
        contents = PACK
        for _ in range(random.randint(1, 4)):
            contents = mutated(contents, random)
        if not faults(contents):
            match = Sandbox(GAME, 2, seed, pack=Pack.of(GAME.pack, GAME.id, "mutant", contents))
            cards = GAME.census(match.state)
            match.play_out(["random", "standard"], most_events=1000)
            assert GAME.census(match.state) == cards
            played += 1
    assert 40 < played < 120
