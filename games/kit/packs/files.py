"""Finds a pack's files and decodes them, however they were saved."""

import re
import unicodedata
from collections.abc import Collection
from itertools import groupby
from pathlib import Path

from eonlog.games.kit.packs.findings import Findings
from eonlog.games.kit.words import slug
from eonlog.text import decode

MOST_BYTES = 256 * 1024
MOST_COMBINING = 100
"""Accents in a row. Unicode's normal forms sort them, at a cost that grows with the square of their number."""
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

# DOS programs end a file with Ctrl-Z.
_END = "\x1a"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RESAVE = "Save it as UTF-8 (in a spreadsheet, as CSV UTF-8)."


def files_called(folder: Path, stem: str, suffixes: Collection[str]) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if slug(path.stem) == slug(stem) and path.suffix.lower() in suffixes and path.name[0] not in ".~"
    )


def read_text(path: Path, findings: Findings) -> str | None:
    try:
        if not path.is_file():
            raise ValueError("This is not a file.")
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
        text = _checked_text(raw)
    except OSError as error:
        findings.fault(path.name, f"The file cannot be read: {error.strerror}.")
        return None
    except ValueError as error:
        findings.fault(path.name, str(error))
        return None
    # Without the look back, a long run of CRs would be searched again from each one.
    return re.sub(r"(?<!\r)\r+\n", "\n", text.lstrip("\ufeff").removesuffix(_END)).replace("\r", "\n")


def _is_combining(letter: str) -> bool:
    return unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf", "Lm")


def _checked_text(raw: bytes) -> str:
    if len(raw) > MOST_BYTES:
        raise ValueError(f"The file is larger than the limit of {MOST_BYTES // 1024} KiB.")
    if raw.startswith(_WORKBOOKS):
        raise ValueError(f"This is a workbook or an archive, not text. {_RESAVE}")
    try:
        text = decode(raw)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        raise ValueError(
            f"Line {len(f'{before}.'.splitlines())} is not in {error.encoding.upper()}: the file is in a legacy code "
            f"page, or damaged. {_RESAVE} Or run `iconv -f WINDOWS-1252 -t UTF-8` on it, with its own code page. "
            "Converting keeps the pack's hash."
        ) from None
    runs = () if text.isascii() else groupby(text, _is_combining)
    if any(is_combining and len([*run]) > MOST_COMBINING for is_combining, run in runs):
        raise ValueError(f"The file has more than {MOST_COMBINING} accents or invisible characters in a row.")
    return text
