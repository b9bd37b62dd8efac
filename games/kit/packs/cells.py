"""A column's type, and its values to and from the text of a cell."""

import dataclasses
import re
import unicodedata
from dataclasses import MISSING, dataclass
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec

from eonlog.games.kit.packs.findings import quoted, suggestion
from eonlog.games.kit.packs.format import Row
from eonlog.games.kit.words import slug

MOST_CHARACTERS = 1000
MOST_DIGITS = 15

# As spreadsheets in English, German, French and Spanish write them too.
_YES = ("yes", "y", "true", "t", "x", "1", "ja", "wahr", "oui", "vrai", "si", "verdadero")
_NO = ("no", "n", "false", "f", "0", "nein", "falsch", "non", "faux", "falso")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\xad\u200e\u200f"))
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|N/A|ERROR!|#+)|Err:\d+", re.IGNORECASE)
_FORMULA = re.compile(r"'*[=+\-@]")


def tidy(text: str) -> str:
    """Text without what nobody sees or means: odd spaces, and the marks that keep a spreadsheet from computing it."""
    text = " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def disarmed(text: str) -> str:
    """Text that no spreadsheet takes for a formula. `tidy` undoes it."""
    return f"'{text}" if _FORMULA.match(text) and not re.fullmatch(r"-[0-9]+", text) else text


@dataclass(frozen=True)
class Kind:
    """A type hint, taken apart. For a list, `base` is `tuple` and `item` is the kind of its items."""

    hint: Any
    base: Any
    bounds: tuple[msgspec.Meta, ...]
    optional: bool
    item: "Kind | None"

    @classmethod
    def of(cls, hint: Any) -> "Kind":
        base, bounds, optional = hint, [], False
        while True:
            arguments = get_args(base)
            if get_origin(base) is Annotated:
                bounds += [each for each in arguments[1:] if isinstance(each, msgspec.Meta)]
                base = arguments[0]
            elif get_origin(base) in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
                base, optional = next(each for each in arguments if each is not NoneType), True
            elif get_origin(base) is tuple:
                return cls(hint, tuple, tuple(bounds), optional, cls.of(arguments[0]))
            else:
                return cls(hint, base, tuple(bounds), optional, None)

    def bound(self, name: str) -> Any:
        return next((getattr(each, name) for each in self.bounds if getattr(each, name) is not None), None)

    def read(self, text: str) -> Any:
        """The value of a tidy cell that is not empty, or `ValueError` with the cause."""
        _require_plain(text)
        if self.item:
            return self.bounded(tuple(self.item.read(each.strip()) for each in text.split("|") if each.strip()))
        if self.base is bool:
            return _truth(text)
        if self.base is int:
            return self.bounded(_whole_number(text))
        if self.base is str:
            return self.bounded(text)
        if hasattr(self.base, "from_cell"):
            return _notation(self.base, text)
        if isinstance(self.base, type) and issubclass(self.base, Enum):
            return _word(self.base, text)
        raise TypeError(f"a pack cannot hold a {self.hint}")

    def bounded(self, value: Any) -> Any:
        if isinstance(value, int):
            size, low, high, what = value, self.bound("ge"), self.bound("le"), f"{value} is too"
            unit, words = "", ("small", "large")
        else:
            size, low, high, what = len(value), self.bound("min_length"), self.bound("max_length"), "This is too"
            unit, words = " characters" if isinstance(value, str) else " items", ("short", "long")
        if low is not None and size < low:
            raise ValueError(f"{what} {words[0]}: the least is {low}{unit}.")
        if high is not None and size > high:
            raise ValueError(f"{what} {words[1]}: the most is {high}{unit}.")
        try:
            msgspec.convert(msgspec.to_builtins(value), self.hint)
        except msgspec.ValidationError as error:
            raise ValueError(f"{quoted(self.write(value))} is not allowed: {error}.") from None
        return value

    def write(self, value: Any) -> str:
        if value is None:
            return ""
        if self.item:
            return "|".join(map(self.item.write, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, Enum):
            return str(value.value)
        return str(value.to_cell() if hasattr(value, "to_cell") else value)


@dataclass(frozen=True)
class Column:
    """A field of a row, or of a pack's contents. Its `default` is `MISSING` where it has none."""

    name: str
    kind: Kind
    default: Any

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def row_type(self) -> type[Row] | None:
        """The type of its rows, if this field is a table."""
        base = self.kind.item and self.kind.item.base
        return base if isinstance(base, type) and issubclass(base, Row) else None

    def read(self, text: str) -> Any:
        if text:
            return self.kind.read(text)
        if not self.required:
            return self.default
        if self.kind.optional:
            return None
        if self.kind.item and not self.kind.bound("min_length"):
            return ()
        raise ValueError("This cell is empty, and needs a value.")

    def write(self, value: Any) -> str:
        # An empty cell would mean the default.
        return "|" if value == () and self.default not in (MISSING, ()) else self.kind.write(value)


def columns_of(kind: type[Any]) -> dict[str, Column]:
    """In the order of the class, but with `source` last."""
    hints = get_type_hints(kind, include_extras=True)
    return {
        each.name: Column(
            each.name,
            Kind.of(hints[each.name]),
            each.default if each.default_factory is MISSING else each.default_factory(),
        )
        for each in sorted(dataclasses.fields(kind), key=lambda each: each.name == "source")
    }


def _require_plain(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"A cell may hold {MOST_CHARACTERS} characters, and this one has {len(text)}.")
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"{quoted(text)} is a spreadsheet's error, not a value.")
    if unseen := re.search(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", text):
        raise ValueError(f"{quoted(text)} holds the control character U+{ord(unseen[0]):04X}.")
    if "\ufffd" in text:
        raise ValueError(f"{quoted(text)} was garbled by being opened in the wrong encoding. Type it again.")


def _whole_number(text: str) -> int:
    plain = re.sub("^[\u2212\u2013]", "-", re.sub(r"""^'|^="(.*)"$""", r"\1", text))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([., ']\d{3})+", plain):
        raise ValueError(f"{quoted(text)} could be thousands or decimals. Write the digits alone.")
    if found := re.fullmatch(rf"([+-]?\d{{1,{MOST_DIGITS}}})([.,]0*)?", plain):
        return int(found[1])
    if re.fullmatch(r"[+-]?\d([.,]\d{1,9})?[eE]\+?0?\d", plain):
        number = Decimal(plain.replace(",", "."))
        if number == int(number):
            return int(number)
    raise ValueError(f"{quoted(text)} is not a whole number.")


def _truth(text: str) -> bool:
    word = text.casefold().replace("í", "i")
    word = re.sub(r"^([01])[.,]0{1,2}$", r"\1", word)
    if word not in _YES + _NO:
        raise ValueError(f"{quoted(text)} is neither yes nor no.")
    return word in _YES


def _word(vocabulary: type[Enum], text: str) -> Enum:
    spelled = re.sub("[ _\u2010-\u2014-]+", "-", text.casefold())
    for member in vocabulary:
        if spelled == slug(str(member.value)) or text == member.value:
            return member
    known = [str(member.value) for member in vocabulary]
    raise ValueError(f"{quoted(text)} is unknown. {suggestion(spelled, known)}")


def _notation(kind: Any, text: str) -> Any:
    try:
        value = kind.from_cell(text)
    except ValueError as error:
        try:
            value = kind.from_cell(re.sub(r"(?<![\d.,])(\d+)[.,]0{1,2}\b", r"\1", text.lower()))
        except ValueError:
            raise error from None
    try:
        return msgspec.convert(msgspec.to_builtins(value), kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"{quoted(text)} is out of bounds: {error}.") from None
