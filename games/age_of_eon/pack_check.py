"""The faults of a pack that span cells or rows."""

from collections.abc import Iterator

from eonlog.games.age_of_eon.cards import AttackEffect, Cards, Force, Symbol
from eonlog.games.age_of_eon.layout import CHARACTERS_AN_EMPIRE, HAND_SIZE, LAND_AND_SEAT, LAND_IDS, LANDS
from eonlog.games.kit import Fault, slug

MOST_EMPIRES = 8

_EFFECTS_WITH_AMOUNT = (AttackEffect.FLIP_POWER, AttackEffect.HOMELAND_BOOST)
_FORCES_WITH = {"cards": (Force.REDRAW, Force.PROTECT), "boost": (Force.PROTECT, Force.BOOST_FACE_DOWN)}


def check(pack: Cards) -> Iterator[Fault]:
    yield from _check_names(pack)
    yield from _check_empires(pack)
    yield from _check_attacks(pack)
    yield from _check_characters(pack)
    yield from _check_deck_size(pack)


def _check_names(pack: Cards) -> Iterator[Fault]:
    """Views and effects name everything by slug, so no two things may share one."""
    taken = {*LAND_IDS, *LAND_AND_SEAT, *Symbol}
    names = {"empires": [each.name for each in pack.empires], "characters": [each.name for each in pack.characters]}
    for table, column in names.items():
        for row, name in enumerate(column):
            ids = {slug(name)}
            if table == "empires":
                ids.update(pack.deck_of(slug(name)))
            if not slug(name):
                yield Fault("A name needs a letter or a digit.", table, row, "name")
            elif clashes := ids & taken:
                yield Fault(f"This name gives the id {min(clashes)}, which is in use already.", table, row, "name")
            taken |= ids


def _check_empires(pack: Cards) -> Iterator[Fault]:
    if not len(LANDS) <= len(pack.empires) <= MOST_EMPIRES:
        yield Fault(f"A pack needs {len(LANDS)} to {MOST_EMPIRES} empires, not {len(pack.empires)}.", "empires")
    for row, empire in enumerate(pack.empires):
        count = sum(slug(character.empire) == slug(empire.name) for character in pack.characters)
        if count != CHARACTERS_AN_EMPIRE:
            cause = f"An empire needs {CHARACTERS_AN_EMPIRE} characters, and {empire.name} has {count}."
            yield Fault(cause, "empires", row, "name")


def _check_attacks(pack: Cards) -> Iterator[Fault]:
    powers = [attack.power for attack in pack.attacks]
    for row, attack in enumerate(pack.attacks):
        if attack.power in powers[:row]:
            yield Fault(f"A deck holds one card of each power, and has a {attack.power}.", "attacks", row, "power")
        if not attack.symbols or len(set(attack.symbols)) < len(attack.symbols):
            yield Fault("Give physical, magical or both, each once.", "attacks", row, "symbols")
        if attack.effect not in _EFFECTS_WITH_AMOUNT:
            if attack.amount:
                yield Fault("Only flip-power and homeland-boost take an amount.", "attacks", row, "amount")
        elif not attack.amount:
            yield Fault(f"The effect {attack.effect} needs an amount of 1 or more.", "attacks", row, "amount")
        elif attack.effect is AttackEffect.FLIP_POWER and attack.amount not in powers:
            yield Fault(f"No card has power {attack.amount}, so there is none to flip.", "attacks", row, "amount")


def _check_characters(pack: Cards) -> Iterator[Fault]:
    for row, character in enumerate(pack.characters):
        if slug(character.empire) not in pack.empire:
            yield Fault(f"There is no empire called {character.empire}.", "characters", row, "empire")
        for column, figure in (("cards", character.cards), ("boost", character.boost)):
            needed = character.force in _FORCES_WITH[column]
            if needed and not figure:
                yield Fault(f"The force {character.force} needs 1 or more here.", "characters", row, column)
            elif figure and not needed:
                yield Fault(f"The force {character.force} takes no figure here.", "characters", row, column)


def _check_deck_size(pack: Cards) -> Iterator[Fault]:
    """A deck must outlast a hand, its own Mighty Force, and a rival's that makes both seats draw."""
    draws = {Force.REPLACE: 1, Force.DESTROY_PAIR: 1}
    own = max(
        (each.cards if each.force is Force.REDRAW else draws.get(each.force, 0) for each in pack.characters), default=0
    )
    needed = HAND_SIZE + own + any(each.force is Force.DESTROY_PAIR for each in pack.characters)
    if len(pack.attacks) < needed:
        cause = f"A hand and the draws of the Mighty Forces need {needed} cards, and a deck has {len(pack.attacks)}."
        yield Fault(cause, "attacks")
