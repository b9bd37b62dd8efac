"""Reads what a person types as a choice, or as the value of one of the four kinds of field."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from eonlog.cli.terminal.screen import WIDTH
from eonlog.client import Field
from eonlog.games.kit import joined, slug

_NUMBER = r"[0-9]{1,9}"
_MOST_IN_ONE_COLUMN = 12
_NOTHING = ("none", "nothing", "-")


class Typo(ValueError):
    """Its message says what to type instead."""


class Menu:
    """Options, each of which may be chosen by its number, its id, its label, or a part that no other has."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = dict(labels)
        texts = list(labels.values())
        # Options that are numbers keep their own, or "2" could mean two things.
        are_numbers = all(re.fullmatch(_NUMBER, text) for text in texts) and len(set(texts)) == len(texts)
        self.keys = dict(zip(texts if are_numbers else map(str, range(1, len(texts) + 1)), labels, strict=True))

    def lines(self, note: Callable[[str], str] = lambda _: "") -> list[str]:
        """A long list is set in columns, so that it does not push the table off the screen."""
        entries = [
            f"{key:>4}  {'' if self.labels[option] == key else self.labels[option]}{note(option)}"
            for key, option in self.keys.items()
        ]
        width = max(map(len, entries), default=0) + 1
        columns = max(1, WIDTH // width) if len(entries) > _MOST_IN_ONE_COLUMN else 1
        rows = math.ceil(len(entries) / columns)
        return ["".join(each.ljust(width) for each in entries[row::rows]).rstrip() for row in range(rows)]

    def choose(self, text: str) -> str:
        if text in self.keys:
            return self.keys[text]
        wanted = slug(text)
        if wanted and not re.fullmatch(r"[0-9\s,=+-]+", text):
            tests: list[Callable[[str], bool]] = [
                lambda name: name == wanted,
                lambda name: name.startswith(wanted),
                lambda name: f"-{wanted}" in name,
            ]
            for test in tests:
                found = [each for each, label in self.labels.items() if test(slug(each)) or test(slug(label))]
                if len(found) == 1:
                    return found[0]
                if found:
                    keys = [key for key, option in self.keys.items() if option in found]
                    raise Typo(f'"{text}" fits {joined(keys)}. Type one of those numbers.')
        raise Typo(f'"{text}" is not one of the choices. Type a number from the list, or a name.')


def menu_of(field: Field, name: Callable[[str], str]) -> Menu:
    labels = field.get("labels", {})
    return Menu({each: name(labels.get(each, each)) for each in field.get("options") or field.get("limits", {})})


def only_value(field: Field) -> Any:
    """The value of a field that leaves no choice, or None."""
    if field["kind"] == "one":
        return field["options"][0] if len(field["options"]) == 1 else None
    if field["kind"] == "integer":
        return field["min"] if field["min"] == field["max"] else None
    if field["kind"] == "many":
        if not field["max"]:
            return []
        has_order = field.get("ordered") and len(field["options"]) > 1
        return field["options"] if field["min"] == len(field["options"]) and not has_order else None
    if not field["max"]:
        return {}
    return field["limits"] if field["min"] == sum(field["limits"].values()) else None


def instruction(field: Field) -> str:
    if field["kind"] == "one":
        return "choose one"
    if field["kind"] == "integer":
        return f"a number from {field['min']} to {field['max']}"
    or_none = "" if field["min"] else ', or "none"'
    if field["kind"] == "many":
        return f"choose {_between(field)}{', in order' if field.get('ordered') else ''} (with spaces between{or_none})"
    budget = f", costing {field['budget']} at most" if "costs" in field else ""
    return f'choose {_between(field)} in all{budget} ("1=3" is three of the first, "1 2" one of each{or_none})'


def note_on(field: Field, option: str) -> str:
    if field["kind"] != "counts":
        return ""
    cost = f", {field['costs'].get(option, 0)} each" if "costs" in field else ""
    return f" (up to {field['limits'][option]}{cost})"


def read_value(field: Field, menu: Menu, text: str) -> Any:
    if field["kind"] == "one":
        return menu.choose(text)
    if field["kind"] == "integer":
        if not (re.fullmatch(rf"[+-]?{_NUMBER}", text) and field["min"] <= int(text) <= field["max"]):
            raise Typo(f"Type {instruction(field)}.")
        return int(text)
    is_nothing = text.casefold() in _NOTHING and text not in menu.labels
    is_counted = field["kind"] == "counts"
    picks = (
        [] if is_nothing else _picks(text, lambda part: _counted(menu, part) if is_counted else (menu.choose(part), 1))
    )
    counts = Counter[str]()
    for option, count in picks:
        counts[option] += count
    for option, count in counts.items():
        if count > (limit := field.get("limits", {}).get(option, 1)):
            raise Typo(f"That is {count} of {menu.labels[option]}, and you may choose {limit} at most.")
    if not field["min"] <= counts.total() <= field["max"]:
        raise Typo(f"That is {counts.total()} in all. Choose {_between(field)}.")
    price = sum(field.get("costs", {}).get(option, 0) * count for option, count in counts.items())
    if price > field.get("budget", 0):
        raise Typo(f"That costs {price}, and you have {field['budget']}.")
    return list(+counts) if field["kind"] == "many" else dict(+counts)


def spell_value(value: Any, menu: Menu) -> str:
    if isinstance(value, dict):
        return joined((f"{count} {menu.labels.get(each, each)}" for each, count in value.items() if count), "none")
    if isinstance(value, list):
        return joined((spell_value(each, menu) for each in value), "none")
    return menu.labels.get(value, str(value))


def _picks(text: str, read: Callable[[str], tuple[str, int]]) -> list[tuple[str, int]]:
    """Commas part the choices. So do spaces, where the words do not make one name."""
    picks = []
    for part in filter(None, (each.strip() for each in re.sub(r"\s*=\s*", "=", text).split(","))):
        try:
            picks.append(read(part))
        except Typo as typo:
            try:
                picks += map(read, part.split())
            except Typo as typo_in_word:
                raise (typo_in_word if part[0].isdigit() else typo) from None
    if not picks:
        raise Typo("Type numbers from the list, or names.")
    return picks


def _counted(menu: Menu, text: str) -> tuple[str, int]:
    """`iron`, `iron=2`, `2 iron` or `iron 2`."""
    if counted := re.fullmatch(rf"([^=]+)=({_NUMBER})", text):
        return menu.choose(counted[1]), int(counted[2])
    try:
        return menu.choose(text), 1
    except Typo:
        if counted := re.fullmatch(rf"({_NUMBER})\s+([^0-9=][^=]*)", text):
            return menu.choose(counted[2]), int(counted[1])
        if counted := re.fullmatch(rf"([^0-9=][^=]*?)\s+({_NUMBER})", text):
            return menu.choose(counted[1]), int(counted[2])
        raise


def _between(field: Field) -> str:
    return str(field["min"]) if field["min"] == field["max"] else f"{field['min']} to {field['max']}"
