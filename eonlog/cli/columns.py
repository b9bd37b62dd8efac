"""Lists in a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len

from eonlog.output import plain

_WIDEST = 40
"""A longer cell pushes the rest of its own row along, and no other."""


def in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    shown = [[plain(cell) for cell in row] for row in rows]
    widths = [min(_WIDEST, max(map(cell_len, column))) for column in zip(*shown, strict=True)]
    return [
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in shown
    ]
