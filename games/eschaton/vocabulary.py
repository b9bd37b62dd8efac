"""The three notations that a pack combines into cards: bonuses, deeds and conditions."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Self, TypeVar

from msgspec import Meta

from eonlog.games.kit import slug

Word = TypeVar("Word", bound=StrEnum)


def _word(kind: type[Word], text: str, what: str) -> Word:
    try:
        return kind(text)
    except ValueError:
        raise ValueError(f"unknown {what} {text!r}; use one of: {', '.join(kind)}") from None


def _tidied(text: str) -> str:
    return " ".join(text.casefold().replace("\u2212", "-").split())


class Stat(StrEnum):
    ZEAL = "zeal"
    DIVINATION = "divination"
    INFLUENCE = "influence"
    AGGRESSION = "aggression"
    SCOUR = "scour"
    INSPIRE = "inspire"
    WARD = "ward"
    DISCOUNT = "discount"


PRINTED = (Stat.ZEAL, Stat.DIVINATION, Stat.INFLUENCE, Stat.AGGRESSION, Stat.SCOUR, Stat.INSPIRE)
"""The stats that a cultist or Fiend can have."""


@dataclass(frozen=True)
class Bonus:
    """`zeal +1` changes a total. `zeal +1 per fiend` changes each played card of that name or kind."""

    stat: Stat
    amount: Annotated[int, Meta(ge=-9, le=9)]
    per: str | None = None

    @classmethod
    def from_cell(cls, text: str) -> Self:
        found = re.fullmatch(r"([a-z]+) ?([+-]?) ?([0-9]{1,9})(?: per (.+))?", _tidied(text))
        if not found:
            raise ValueError("write a bonus as 'zeal +1' or 'aggression +1 per fanatic'")
        stat, sign, amount, per = found.groups()
        if not 1 <= int(amount) <= 9:
            raise ValueError("a bonus adds or takes away 1 to 9")
        return cls(_word(Stat, stat, "stat"), int(sign + amount), per and slug(per))

    def to_cell(self) -> str:
        return f"{self.stat} {self.amount:+}" + (f" per {self.per}" if self.per else "")


class Verb(StrEnum):
    MUSTER = "muster"
    SUMMON = "summon"
    SMITE = "smite"
    CONVERT = "convert"
    WITHER = "wither"
    PLAGUE = "plague"
    CURSE = "curse"
    DISPEL = "dispel"
    SUFFER = "suffer"
    CLEANSE = "cleanse"
    RECRUIT = "recruit"
    GIFT = "gift"
    PURGE = "purge"
    FORGET = "forget"


@dataclass(frozen=True)
class Deed:
    """Something that an Edict or an Event has a cult do once, such as `smite 3`."""

    verb: Verb
    amount: Annotated[int, Meta(ge=1, le=9)]

    @classmethod
    def from_cell(cls, text: str) -> Self:
        found = re.fullmatch(r"([a-z]+)(?: ?([0-9]{1,9}))?", _tidied(text))
        if not found:
            raise ValueError("write a deed as a verb and a number, such as 'smite 3'")
        verb, amount = _word(Verb, found[1], "deed"), int(found[2] or 1)
        if not 1 <= amount <= 9:
            raise ValueError("a deed's number is 1 to 9")
        return cls(verb, amount)

    def to_cell(self) -> str:
        return f"{self.verb} {self.amount}"

    def one_target_at_a_time(self) -> list["Deed"]:
        if self.verb in (Verb.PLAGUE, Verb.CURSE, Verb.DISPEL, Verb.PURGE):
            return [Deed(self.verb, 1)] * self.amount
        return [self]


class Measure(StrEnum):
    """Everything here is public, so that every seat can follow the race for an Omen."""

    TERRITORIES = "territories"
    STRONGHOLDS = "strongholds"
    PRESENCE = "presence"
    CUBES = "cubes"
    CUBES_IN = "cubes in"
    KILLS = "kills"
    CULTISTS = "cultists"
    FIENDS = "fiends"
    RELICS = "relics"
    COPIES_OF = "copies of"
    AURAS = "auras"
    SACRIFICES = "sacrifices"
    CURSES = "curses"
    FAVOR = "favor"
    ZEAL = "zeal"
    DIVINATION = "divination"
    INFLUENCE = "influence"
    AGGRESSION = "aggression"


class Comparison(StrEnum):
    MOST = "most"
    FEWEST = "fewest"
    AT_LEAST = "at least"
    FIRST_PLAYER = "first player"


@dataclass(frozen=True)
class Condition:
    """Picks out cults: `most relics`, `fewest cubes in the-citadel`, `at least 3 territories`, `first player`."""

    comparison: Comparison
    measure: Measure | None = None
    subject: str | None = None
    threshold: Annotated[int, Meta(ge=1, le=99)] = 1

    @classmethod
    def from_cell(cls, text: str) -> Self:
        tidy = _tidied(text)
        if tidy == Comparison.FIRST_PLAYER:
            return cls(Comparison.FIRST_PLAYER)
        found = re.fullmatch(r"(?:(most|fewest)|at least ([0-9]{1,9})) (?:(cubes in|copies of) (.+)|(.+))", tidy)
        if not found:
            raise ValueError("write a condition as 'most X', 'fewest X', 'at least 3 X' or 'first player'")
        extreme, threshold, named_measure, subject, measure = found.groups()
        if not 1 <= int(threshold or 1) <= 99:
            raise ValueError("the number after 'at least' is 1 to 99")
        return cls(
            Comparison(extreme or Comparison.AT_LEAST),
            _word(Measure, named_measure or measure, "measure"),
            subject and slug(subject),
            int(threshold or 1),
        )

    def to_cell(self) -> str:
        threshold = str(self.threshold) if self.comparison is Comparison.AT_LEAST else None
        return " ".join(filter(None, (self.comparison, threshold, self.measure, self.subject)))
