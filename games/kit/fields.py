"""The four kinds of field. Each describes itself, checks a value, and lists or samples the values that fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from random import Random
from typing import Any, TypeAlias


class Misfit(ValueError):
    """A value does not fit. The message repeats only what the prompt says, so it cannot leak."""


def _listed(options: Sequence[str]) -> str:
    return ", ".join(options[:20]) + (", ..." if len(options) > 20 else "")


def _between(low: int, high: int) -> str:
    return f"exactly {low}" if low == high else f"{low} to {high}"


def _whole(value: object) -> int | None:
    if type(value) is int:
        return value
    return int(value) if type(value) is float and value.is_integer() else None


def _labelled(described: dict[str, Any], labels: Mapping[str, str] | None) -> dict[str, Any]:
    if labels:
        described["labels"] = dict(labels)
    return described


@dataclass(slots=True)
class One:
    name: str
    options: Sequence[str]
    labels: Mapping[str, str] | None = None

    def describe(self) -> dict[str, Any]:
        return _labelled({"name": self.name, "kind": "one", "options": list(self.options)}, self.labels)

    def fit(self, value: object) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise Misfit(f"Choose one of: {_listed(self.options)}.")
        return value

    def values(self) -> Iterator[str]:
        return iter(self.options)

    def sample(self, random: Random) -> str:
        return random.choice(self.options)


@dataclass(slots=True)
class Many:
    """Distinct options. For a hand that can hold copies of a card, use `Counts`."""

    name: str
    options: Sequence[str]
    min: int
    max: int
    ordered: bool = False
    labels: Mapping[str, str] | None = None

    def describe(self) -> dict[str, Any]:
        described = {"name": self.name, "kind": "many", "options": list(self.options), "min": self.min, "max": self.max}
        if self.ordered:
            described["ordered"] = True
        return _labelled(described, self.labels)

    def fit(self, value: object) -> list[str]:
        if (
            not isinstance(value, list | tuple)
            or not self.min <= len(value) <= self.max
            or not all(isinstance(item, str) and item in self.options for item in value)
            or len(set(value)) != len(value)
        ):
            raise Misfit(f"Send a list of {_between(self.min, self.max)}, all different, of: {_listed(self.options)}.")
        return list(value) if self.ordered else sorted(value)

    def values(self) -> Iterator[list[str]]:
        for size in range(self.min, min(self.max, len(self.options)) + 1):
            if self.ordered:
                yield from map(list, permutations(self.options, size))
            else:
                yield from map(sorted, combinations(self.options, size))

    def sample(self, random: Random) -> list[str]:
        return random.sample(self.options, random.randint(self.min, min(self.max, len(self.options))))


@dataclass(slots=True)
class Integer:
    name: str
    min: int
    max: int

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "kind": "integer", "min": self.min, "max": self.max}

    def fit(self, value: object) -> int:
        number = _whole(value)
        if number is None or not self.min <= number <= self.max:
            raise Misfit(f"Send a whole number, {_between(self.min, self.max)}.")
        return number

    def values(self) -> Iterator[int]:
        return iter(range(self.min, self.max + 1))

    def sample(self, random: Random) -> int:
        return random.randint(self.min, self.max)


@dataclass(slots=True)
class Counts:
    """How many of each name. `min` and `max` bound the total; with `costs`, `budget` bounds the total price."""

    name: str
    limits: Mapping[str, int]
    min: int
    max: int
    costs: Mapping[str, int] | None = None
    budget: int = 0
    labels: Mapping[str, str] | None = None

    def describe(self) -> dict[str, Any]:
        described = {"name": self.name, "kind": "counts", "limits": dict(self.limits), "min": self.min, "max": self.max}
        if self.costs is not None:
            described |= {"costs": dict(self.costs), "budget": self.budget}
        return _labelled(described, self.labels)

    def fit(self, value: object) -> dict[str, int]:
        if not isinstance(value, dict) or not all(name in self.limits for name in value):
            raise Misfit(f"Send an object that gives counts for any of: {_listed(list(self.limits))}.")
        counts = {}
        for name in sorted(value):
            number = _whole(value[name])
            if number is None or not 0 <= number <= self.limits[name]:
                raise Misfit(f"The count of {name} must be a whole number, {_between(0, self.limits[name])}.")
            if number:
                counts[str(name)] = number
        if not self.min <= sum(counts.values()) <= self.max:
            raise Misfit(f"The counts must add up to {_between(self.min, self.max)}.")
        price = sum(self._cost(name) * number for name, number in counts.items())
        if price > self.budget:
            raise Misfit(f"That costs {price}, and the budget is {self.budget}.")
        return counts

    def values(self) -> Iterator[dict[str, int]]:
        names = sorted(self.limits, key=self._cost)
        for total in range(self.min, min(self.max, sum(self.limits.values())) + 1):
            for counts in self._spread(total, names, self.budget):
                yield dict(sorted(counts.items()))

    def sample(self, random: Random) -> dict[str, int]:
        units = [name for name, limit in self.limits.items() for _ in range(min(limit, self.max))]
        random.shuffle(units)
        wanted = random.randint(self.min, min(self.max, len(units)))
        picked = self._afford(units, wanted)
        if len(picked) < self.min:
            picked = self._afford(sorted(units, key=self._cost), wanted)
        return {name: picked.count(name) for name in dict.fromkeys(picked)}

    def _cost(self, name: str) -> int:
        return self.costs.get(name, 0) if self.costs else 0

    def _spread(self, total: int, names: list[str], budget: int) -> Iterator[dict[str, int]]:
        """Every way to take `total` of these names, which come cheapest first."""
        if not total:
            yield {}
            return
        for index, name in enumerate(names):
            if not self._within_reach(total, names[index:], budget):
                return
            for number in range(min(total, self.limits[name]), 0, -1):
                for rest in self._spread(total - number, names[index + 1 :], budget - number * self._cost(name)):
                    yield {name: number, **rest}

    def _within_reach(self, total: int, names: list[str], budget: int) -> bool:
        for name in names:
            number = min(total, self.limits[name])
            total, budget = total - number, budget - number * self._cost(name)
        return not total and budget >= 0

    def _afford(self, units: list[str], wanted: int) -> list[str]:
        picked: list[str] = []
        left = self.budget
        for name in units:
            if len(picked) < wanted and self._cost(name) <= left:
                picked.append(name)
                left -= self._cost(name)
        return picked


Field: TypeAlias = One | Many | Integer | Counts
