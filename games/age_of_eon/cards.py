"""What a pack may say."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, TypeAlias

from msgspec import Meta

from eonlog.games.kit import Row, slug

Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=24)]


class Colour(StrEnum):
    RED = "red"
    GREEN = "green"
    YELLOW = "yellow"
    BLUE = "blue"
    PURPLE = "purple"
    ORANGE = "orange"
    BLACK = "black"
    WHITE = "white"


class Symbol(StrEnum):
    PHYSICAL = "physical"
    MAGICAL = "magical"


class AttackEffect(StrEnum):
    FLIP = "flip"
    FLIP_POWER = "flip-power"
    HOMELAND_BOOST = "homeland-boost"


class Force(StrEnum):
    REDRAW = "redraw"
    REPLACE = "replace"
    DESTROY_PAIR = "destroy-pair"
    PROTECT = "protect"
    SWITCH_SIDES = "switch-sides"
    MOVE = "move"
    SWITCH_LANDS = "switch-lands"
    BOOST_FACE_DOWN = "boost-face-down"
    FLIP_ANY = "flip-any"
    FLIP_RIVAL = "flip-rival"


COMMAND_CARDS = (Symbol.PHYSICAL, Symbol.PHYSICAL, Symbol.MAGICAL, Symbol.MAGICAL)


@dataclass(frozen=True)
class Empire(Row):
    name: Name
    colour: Colour


@dataclass(frozen=True)
class Attack(Row):
    """One card of every empire's deck. `amount` is the power that `flip-power` strikes, or the size of a boost."""

    power: Annotated[int, Meta(ge=1, le=30)]
    symbols: tuple[Symbol, ...]
    effect: AttackEffect | None = None
    amount: Annotated[int, Meta(ge=0, le=30)] = 0

    @cached_property
    def homeland_power(self) -> int:
        return self.power + (self.amount if self.effect is AttackEffect.HOMELAND_BOOST else 0)


@dataclass(frozen=True)
class Character(Row):
    name: Name
    empire: Name
    threshold: Annotated[int, Meta(ge=0, le=200)]
    force: Force
    cards: Annotated[int, Meta(ge=0, le=7)] = 0
    boost: Annotated[int, Meta(ge=0, le=30)] = 0


@dataclass(frozen=True)
class Cards:
    empires: tuple[Empire, ...]
    attacks: tuple[Attack, ...]
    characters: tuple[Character, ...]

    @cached_property
    def empire(self) -> dict[str, Empire]:
        return {slug(empire.name): empire for empire in self.empires}

    @cached_property
    def character(self) -> dict[str, Character]:
        return {slug(character.name): character for character in self.characters}

    @cached_property
    def attack(self) -> dict[str, Attack]:
        return {attack_id(empire, attack): attack for empire in self.empire for attack in self.attacks}

    @cached_property
    def power(self) -> dict[str, int]:
        return {card: attack.power for card, attack in self.attack.items()}

    @cached_property
    def attack_name(self) -> dict[str, str]:
        return {
            attack_id(empire_id, attack): f"{empire.name} {attack.power}"
            for empire_id, empire in self.empire.items()
            for attack in self.attacks
        }

    @cached_property
    def bearing(self) -> dict[Symbol, frozenset[str]]:
        """The Attack cards that show each symbol."""
        return {
            symbol: frozenset(card for card, attack in self.attack.items() if symbol in attack.symbols)
            for symbol in Symbol
        }

    def deck_of(self, empire: str) -> tuple[str, ...]:
        return tuple(attack_id(empire, attack) for attack in self.attacks)

    def characters_of(self, empire: str) -> tuple[str, ...]:
        return tuple(name for name, character in self.character.items() if slug(character.empire) == empire)


def attack_id(empire: str, attack: Attack) -> str:
    return f"{empire}-{attack.power}"
