"""Where each part of a view goes in an array."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32]

_OTHER = "<other>"
_SERIAL = re.compile(r"-[0-9]{1,9}$")


class UnencodedWarning(UserWarning):
    """A view holds something that its observation does not tell in full."""


class _Shape(msgspec.Struct, tag=True, dict=True):
    def features(self, path: str) -> Iterator[str]:
        """A name for each of its numbers."""
        raise NotImplementedError

    def write(self, value: Any, out: Array, at: int, missed: set[str]) -> None:
        """Add the value to `out` from index `at` on, and to `missed` whatever has no place."""
        raise NotImplementedError

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in self.features(""))


class Number(_Shape):
    """Booleans too. `scale` is a power of two, so that dividing by it loses nothing."""

    scale: int

    def features(self, path: str) -> Iterator[str]:
        yield path if self.scale == 1 else f"{path}/{self.scale}"

    def write(self, value: float, out: Array, at: int, missed: set[str]) -> None:
        if value:
            out[at] += value / self.scale


class Named(_Shape):
    """It has a place for each of its names, and one that all others share."""

    names: tuple[str, ...]

    def place(self, name: str, missed: set[str]) -> int:
        place = self._places.get(name)
        if place is None:
            missed.add(repr(name))
            return len(self.names)
        return place

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


class Name(Named):
    """A string, as a 1 in its place. In `red-dwarf-3`, the numbers after a catalogue's id are `serials`."""

    serials: tuple[Number, ...]

    def features(self, path: str) -> Iterator[str]:
        yield from (f"{path}={name}" for name in (*self.names, _OTHER))
        for index, serial in enumerate(self.serials):
            yield from serial.features(f"{path}#{index}")

    def write(self, value: str, out: Array, at: int, missed: set[str]) -> None:
        name, numbers = without_serials(value, self._places) if self.serials else (value, [])
        out[at + self.place(name, missed)] += 1
        for index, (serial, number) in enumerate(zip(self.serials, numbers, strict=False)):
            serial.write(number, out, at + len(self.names) + 1 + index, missed)


class Pile(Named):
    """A list of strings: each name's count, and if the list is `ordered`, how far down it the name first comes."""

    ordered: bool

    def features(self, path: str) -> Iterator[str]:
        for measure in ("count", "position")[: 1 + self.ordered]:
            yield from (f"{path}:{measure}({name})" for name in (*self.names, _OTHER))

    def write(self, value: Sequence[Any], out: Array, at: int, missed: set[str]) -> None:
        for position in range(len(value), 0, -1):
            place = at + self.place(str(value[position - 1]), missed)
            out[place] += 1
            if self.ordered:
                out[place + len(self.names) + 1] = position / len(value)


class Row(_Shape):
    """Any other list: its length, and its last `slots` items."""

    slots: int
    item: "Place"

    def features(self, path: str) -> Iterator[str]:
        yield f"{path}:length/{self.slots}"
        for slot in range(self.slots):
            yield from self.item.features(f"{path}[{slot}]")

    def write(self, value: Sequence[Any], out: Array, at: int, missed: set[str]) -> None:
        out[at] += len(value) / self.slots
        if len(value) > self.slots:
            missed.add(f"a list of more than {self.slots}")
            value = value[len(value) - self.slots :]
        for slot, item in enumerate(value):
            self.item.write(item, out, at + 1 + slot * self.item.size, missed)


class Lookup(Named):
    """An object whose values are alike, such as counts by card."""

    item: "Place"

    def features(self, path: str) -> Iterator[str]:
        for name in (*self.names, _OTHER):
            yield from self.item.features(f"{path}.{name}")

    def write(self, value: Mapping[Any, Any], out: Array, at: int, missed: set[str]) -> None:
        for name, item in value.items():
            self.item.write(item, out, at + self.place(str(name), missed) * self.item.size, missed)


class Record(_Shape):
    """An object whose fields each have a shape of their own."""

    fields: dict[str, "Place"]

    def features(self, path: str) -> Iterator[str]:
        for name, field in self.fields.items():
            yield from field.features(f"{path}.{name}")

    def write(self, value: Mapping[Any, Any], out: Array, at: int, missed: set[str]) -> None:
        for name, item in value.items():
            if found := self._starts.get(str(name)):
                found[0].write(item, out, at + found[1], missed)
            else:
                missed.add(f"the field {name!r}")

    @cached_property
    def _starts(self) -> dict[str, tuple["Place", int]]:
        return _laid_out(self.fields, 0)


class Place(_Shape):
    """Any JSON value: a shape for each kind that it can be. If it `varies` in kind or can be null, a 1 tells which."""

    kinds: dict[str, Number | Name | Pile | Row | Lookup | Record]
    varies: bool

    def features(self, path: str) -> Iterator[str]:
        for kind, shape in self.kinds.items():
            if self.varies:
                yield f"{path}:is({kind})"
            yield from shape.features(path)

    def write(self, value: Any, out: Array, at: int, missed: set[str]) -> None:
        if value is None:
            return
        kind = _KINDS.get(type(value)) or kind_of(value)
        if found := self._starts.get(kind):
            shape, start = found
            if self.varies:
                out[at + start - 1] = 1
            shape.write(value, out, at + start, missed)
        elif value:
            missed.add(f"an unexpected {kind}")

    def fill(self, view: Mapping[str, Any], out: Array) -> None:
        missed: set[str] = set()
        self.write(view, out, 0, missed)
        for each in sorted(missed):
            advice = "Make an Encoding from more matches, or from better bots."
            warnings.warn(f"Observations have no place for {each} in this view. {advice}", UnencodedWarning, 1)

    @cached_property
    def _starts(self) -> dict[str, tuple[Any, int]]:
        return _laid_out(self.kinds, self.varies)


def _laid_out(shapes: Mapping[str, Any], gap: int) -> dict[str, tuple[Any, int]]:
    starts, at = {}, 0
    for name, shape in shapes.items():
        starts[name] = shape, at + gap
        at += gap + shape.size
    return starts


_KINDS = {bool: "number", int: "number", float: "number", str: "string", list: "list", tuple: "list", dict: "object"}


def kind_of(value: object) -> str:
    for base, kind in _KINDS.items():
        if isinstance(value, base):
            return kind
    raise TypeError(f"a view must be JSON, and cannot hold a {type(value).__name__}")


def without_serials(text: str, known: Mapping[str, Any]) -> tuple[str, list[int]]:
    name, numbers = text, list[int]()
    while name not in known and (serial := _SERIAL.search(name)):
        name, numbers = name[: serial.start()], [-int(serial[0]), *numbers]
    return (name, numbers) if name in known else (text, [])
