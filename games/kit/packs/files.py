"""Finds a pack's files and decodes them, however they were saved."""

import re
import unicodedata
from collections.abc import Collection
from itertools import groupby
from pathlib import Path

import chardet

from eonlog.games.kit.packs.findings import Findings
from eonlog.games.kit.words import slug

MOST_BYTES = 256 * 1024
MOST_MARKS = 100
"""In a row. Unicode's normal forms sort them, at a cost that grows with the square of their number."""
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

# Left to choose among all code pages, chardet takes some Western tables for Central European ones.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Western words hardly ever have three accented letters in a row; other scripts, misread, have little else.
_NOT_WESTERN = re.compile(r"[\xc0-\xff]{3}|[a-z][\u017d\u0160\u0152\u0178\u2021\u02c6\u2030\u0192]")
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
        text, guessed = _decode(raw)
    except OSError as error:
        findings.fault(path.name, f"The file cannot be read: {error.strerror}.")
        return None
    except ValueError as error:
        findings.fault(path.name, str(error))
        return None
    if guessed:
        findings.note(path.name, "Read as Windows-1252, since it is not UTF-8. Look over its accented letters.")
    # Without the look back, a long run of CRs would be searched again from each one.
    return re.sub(r"(?<!\r)\r+\n", "\n", text.lstrip("\ufeff").removesuffix(_END)).replace("\r", "\n")


def _is_mark(letter: str) -> bool:
    return unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf", "Lm")


def _decode(raw: bytes) -> tuple[str, bool]:
    """The text, and whether its encoding is a guess."""
    if len(raw) > MOST_BYTES:
        raise ValueError(f"The file is larger than the limit of {MOST_BYTES // 1024} KiB.")
    if raw.startswith(_WORKBOOKS):
        raise ValueError(f"This is a workbook or an archive, not text. {_RESAVE}")
    found = chardet.detect(
        raw.removesuffix(_END.encode()), max_bytes=MOST_BYTES, include_encodings=_ENCODINGS, compat_names=False
    )
    # Control characters make chardet call a file binary. The cell that holds one gets a fault of its own.
    encoding = found["encoding"] or "utf-8"
    guessed = encoding == "cp1252"
    unknown = f"The file is not in UTF-8, UTF-16 or Windows-1252. {_RESAVE}"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        damaged = f"The file starts as {encoding.upper().removesuffix('-SIG')}, but is damaged. {_RESAVE}"
        raise ValueError(unknown if guessed or not found["encoding"] else damaged) from None
    if guessed and _NOT_WESTERN.search(text):
        raise ValueError(unknown)
    if not text.isascii() and any(is_mark and len([*run]) > MOST_MARKS for is_mark, run in groupby(text, _is_mark)):
        raise ValueError(f"The file has more than {MOST_MARKS} accents or invisible characters in a row.")
    return text, guessed
