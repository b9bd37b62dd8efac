"""What reading a pack turned up, and where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches


@dataclass(frozen=True)
class Finding:
    """`row` is as a spreadsheet or an editor numbers it, from 1. `column` is a column's or a setting's name."""

    file: str
    row: int | None
    column: str | None
    cause: str

    def __str__(self) -> str:
        place = [self.file, f"row {self.row}" if self.row else "", self.column and f"column {self.column}"]
        line = f"{', '.join(filter(None, place))}: {self.cause}"
        return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


@dataclass
class Findings:
    """A fault stops a pack. A note says what was skipped or assumed, so that nothing is misread in silence."""

    faults: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)

    def fault(self, file: str, cause: str, row: int | None = None, column: str | None = None) -> None:
        self.faults.append(Finding(file, row, column, cause))

    def note(self, file: str, cause: str, row: int | None = None, column: str | None = None) -> None:
        self.notes.append(Finding(file, row, column, cause))


class FaultyPack(ValueError):
    def __init__(self, faults: Sequence[Finding]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = list(faults)


class UnreadablePack(FaultyPack):
    """There is no pack to check: the folder or its pack.toml is missing, or is not TOML."""


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def closest(word: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    return next(iter(get_close_matches(word, list(known), 1, cutoff)), None)


def suggestion(word: str, known: Sequence[str]) -> str:
    choices = f"Use one of: {', '.join(known)}." if known else "There are none."
    near = closest(word, known)
    return f"Did you mean {near}? {choices}" if near else choices
