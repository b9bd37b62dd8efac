"""How a failed check is reported."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Check(StrEnum):
    DECLARATION = "declaration"
    PROMPT = "prompt"
    ANSWER = "answer"
    NEAR_MISS = "near-miss"
    DEAD_END = "dead-end"
    PURITY = "purity"
    CLONE = "clone"
    EFFECT = "effect"
    REPLAY = "replay"
    TAKE_BACK = "take-back"
    REWIND = "rewind"
    CENSUS = "census"
    NARRATION = "narration"
    VIEW = "view"
    DRAW = "draw"
    SCORE = "score"
    BOT = "bot"
    SAMPLE = "sample"
    LEAK = "leak"
    TELL = "tell"
    TWINS = "twins"


class Nonconformance(AssertionError):
    """A game broke the contract. `step` counts from 0, the set-up; the same `seed` finds the fault again."""

    def __init__(self, check: Check, cause: str, match: str, seed: int, step: int) -> None:
        super().__init__(f"[{check}] {cause} ({match}, seed {seed}, step {step})")
        self.check, self.cause, self.seed, self.step = check, cause, seed, step


@dataclass(frozen=True)
class Spot:
    """A moment of a match under test."""

    match: str
    seed: int
    step: int

    def failure(self, check: Check, cause: str) -> Nonconformance:
        return Nonconformance(check, cause, self.match, self.seed, self.step)

    def require_equal(self, check: Check, cause: str, one: object, other: object) -> None:
        if one != other:
            raise self.failure(check, f"{cause}: {difference(one, other)}")

    @contextmanager
    def running(self, check: Check, what: str) -> Iterator[None]:
        """Whatever the game raises in here fails this check."""
        try:
            yield
        except Nonconformance:
            raise
        except Exception as error:
            raise self.failure(check, f"{what} raised {type(error).__name__}: {error}") from error


def parts(value: Any) -> Mapping[Any, Any] | None:
    """What a container holds, by key, index or field."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return None


def difference(one: object, other: object, path: str = "") -> str:
    """The first place at which two unequal values differ."""
    left, right = parts(one), parts(other)
    if left is not None and right is not None and type(one) is type(other):
        for key in {**left, **right}:
            if key not in left or key not in right:
                return f"only one has {path}.{key}, {left.get(key, right.get(key))!r:.200}"
            if left[key] != right[key]:
                return difference(left[key], right[key], f"{path}.{key}")
    return f"{path or 'it'} is {one!r:.200} in one and {other!r:.200} in the other"
