"""Markdown that reads the same on the site and in a git browser."""

from collections.abc import Iterable, Sequence


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """With a blank line at each end, as a table needs."""
    lines = [head, ["---"] * len(head), *rows]
    return "\n" + "".join("| " + " | ".join(map(_cell, line)) + " |\n" for line in lines)


def codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _cell(text: str) -> str:
    # The two readers disagree on an escaped bar inside backticks, so alternatives are written out with "or".
    assert "|" not in text, text
    return " ".join(text.split())
