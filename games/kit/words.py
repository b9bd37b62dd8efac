"""Names and phrases for narration."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """`Age of Empire` gives `age-of-empire`. Slugs become keys in the log, which must be ASCII."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    spelled = "".join(_ascii(letter) for letter in letters if letter not in "'\u2019")
    return re.sub(r"[^a-z0-9]+", "-", spelled).strip("-")


def _ascii(letter: str) -> str:
    if letter.isascii():
        return letter
    if "\u0300" <= letter <= "\u036f":  # The accents of Latin letters.
        return ""
    return f"u{ord(letter):x}" if unicodedata.category(letter)[0] in "LNM" else " "


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    return f"{number} {noun if number == 1 else nouns or noun + 's'}"


def joined(phrases: Iterable[str], empty: str = "nothing") -> str:
    *rest, last = list(phrases) or [empty]
    return f"{', '.join(rest)} and {last}" if rest else last


@dataclass(frozen=True)
class Words:
    """What the seats and the catalogue's entries are called."""

    seat_names: Sequence[str]
    card_names: Mapping[str, str]

    def seat(self, seat: int) -> str:
        return self.seat_names[seat]

    def card(self, card: str) -> str:
        return self.card_names.get(card, card)

    def cards(self, cards: Iterable[str]) -> str:
        return joined(map(self.card, cards))
