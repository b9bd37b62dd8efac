"""How a game says what its packs may hold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

P = TypeVar("P")


class Source(StrEnum):
    """Where a row's figures come from."""

    RULEBOOK = "rulebook"
    PUBLISHED = "published"
    STAND_IN = "stand-in"
    OWNER = "owner"


class Cell(Protocol):
    """A frozen dataclass with a notation of its own in a table, such as `gain 2 zeal`. It is stored by its fields."""

    @classmethod
    def from_cell(cls, text: str) -> Self:
        """Read the notation, or raise `ValueError` with the cause."""

    def to_cell(self) -> str: ...


@dataclass(frozen=True)
class Row:
    """One line of a table. A subclass's fields are the columns; one with a default may be empty or left out.

    A column is a `str`, `int`, `bool`, `StrEnum` or `Cell`; one of these or None; or a `tuple[X, ...]` of one of
    them, written with `|` between the items. Bound a column with `Annotated[int, msgspec.Meta(ge=0, le=9)]`.
    A `name` column must be unique in its table by its slug.
    """

    source: Source = field(default=Source.OWNER, kw_only=True)


@dataclass(frozen=True)
class Fault:
    """What is wrong with a pack. `table` names a field of the pack, `row` is an index into it, from 0."""

    cause: str
    table: str | None = None
    row: int | None = None
    column: str | None = None


@dataclass(frozen=True)
class NoCards:
    """The pack of a game that needs none."""


@dataclass(frozen=True)
class PackFormat(Generic[P]):
    """`contents` is a frozen dataclass. Each `tuple[SomeRow, ...]` field is the table FIELD.csv, and any other field
    is a key under `[settings]` in pack.toml. Lookups that the rules need go in `functools.cached_property`s.

    `check` finds the faults that span cells or rows; it runs once every cell has been read. A pack that passes must
    not be able to hang or crash a match. `catalogue` lists what views and effects name by slug: each entry has
    `id`, `name` and `kind`, and its figures and `text` where it has them.
    """

    contents: type[P]
    standard: Path | None = None
    check: Callable[[P], Iterable[Fault]] = lambda _: ()
    catalogue: Callable[[P], list[dict[str, Any]]] = lambda _: []
