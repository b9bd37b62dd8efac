from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from eonlog.games.epoch import GAME
from eonlog.games.epoch.cards import Advance, AdvanceSet, Aspect, check
from eonlog.games.kit import Pack, Sandbox, Setup

CARDS = GAME.standard_pack.contents


def with_row(table, row, **changes):
    rows = list(getattr(CARDS, table))
    rows[row] = replace(rows[row], **changes)
    return replace(CARDS, **{table: tuple(rows)})


def test_the_deck_is_the_rulebooks():
    assert len(CARDS.deck) == 80
    assert Counter((age.aspect, age.level) for age in CARDS.ages) == {
        (aspect, level): 4 for aspect in Aspect for level in range(2, 7)
    }
    assert (len(CARDS.advances), len(CARDS.sets), sum(CARDS.set_points.values())) == (40, 12, 40)


def test_the_cards_that_are_easily_misread():
    aspects = [CARDS.age[card].aspect for card in ("revolutionary-age", "age-of-reformation", "age-of-migrations")]
    assert aspects == ["positive", "negative", "negative"]
    kinds = {entry["id"]: entry["kind"] for entry in GAME.standard_pack.catalogue}
    assert (kinds["industry"], kinds["age-of-industry"], len(kinds)) == ("advance", "age", 92)


@pytest.mark.parametrize(
    ("cards", "place", "cause"),
    [
        (with_row("advances", 2, set="Great Cooks"), ("advances", 2, "set"), "no set called 'Great Cooks'"),
        (with_row("advances", 2, name="DARK AGE"), ("advances", 2, "name"), "already used in the ages table"),
        (with_row("ages", 3, name="?!"), ("ages", 3, "name"), "a letter or a digit"),
        (replace(CARDS, sets=(*CARDS.sets, AdvanceSet("Cooks", 3))), ("sets", 12, "name"), "No Advance"),
        (replace(CARDS, ages=CARDS.ages[:20]), ("ages", None, "aspect"), "a negative Age"),
        (replace(CARDS, advances=CARDS.advances[:5]), ("ages", 4, "level"), "needs 6 Advances"),
        (replace(CARDS, ages=CARDS.ages[:2], advances=CARDS.advances[:9]), ("advances", None, None), "deals 12 cards"),
        (
            replace(CARDS, advances=tuple(Advance(f"Art {number}", "Great Artists") for number in range(201))),
            ("advances", None, None),
            "200 rows",
        ),
    ],
)
def test_a_fault_names_its_place_and_cause(cards, place, cause):
    assert any((fault.table, fault.row, fault.column) == place and cause in fault.cause for fault in check(cards))


def test_a_small_pack_refuses_seats_that_it_cannot_deal_to():
    small = replace(CARDS, ages=CARDS.ages[19:21])
    assert GAME.refuse_setup(Setup(7, small, GAME.options(), 1)) is None
    assert "48 cards to 8 seats" in GAME.refuse_setup(Setup(8, small, GAME.options(), 1))


def mutated(random):
    sets = random.sample(CARDS.sets, random.randint(1, 6))
    return replace(
        CARDS,
        ages=tuple(
            replace(age, level=random.choice([1, 1, 2, 3, 12]))
            for age in random.sample(CARDS.ages, random.randint(1, 20))
        ),
        advances=tuple(
            replace(each, set=random.choice(sets).name) for each in random.sample(CARDS.advances, random.randint(1, 40))
        ),
        sets=tuple(replace(each, points=random.choice([0, 3, 99])) for each in sets),
        opening_hand=random.choice([0, 3, 12]),
        discovery_cards=random.choice([1, 3, 6]),
        hand_limit=random.choice([1, 7, 20]),
        melds_to_go_out=random.choice([1, 4, 30]),
        lead_points=random.choice([0, 1, 99]),
        turn_limit=random.choice([1, 10]),
        offers_per_turn=random.choice([1, 8]),
    )


def test_whatever_pack_passes_plays_to_the_end():
    played = 0
    for seed in range(80):
        random = Random(seed)
        cards, seats = mutated(random), random.randint(2, 5)
        if list(check(cards)) or cards.too_few_for(seats):
            continue
        match = Sandbox(GAME, seats, seed, pack=Pack.of(GAME.pack, "epoch", "mutant", cards))
        assert match.play_out(random.choices(["random", "standard"], k=seats)).winners
        assert GAME.census(match.state) == Counter(cards.deck)
        played += 1
    assert played >= 20
