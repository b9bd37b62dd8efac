"""Finds a pack's files and decodes them, however they were saved."""

import codecs
import re
from collections.abc import Collection
from pathlib import Path

from eonlog.games.kit.packs.findings import Findings
from eonlog.games.kit.words import slug

MOST_BYTES = 256 * 1024
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

# UTF-32 first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    # DOS programs end a file with Ctrl-Z.
    return re.sub(r"\r*\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def _decode(raw: bytes) -> tuple[str, bool]:
    """The text, and whether its encoding is a guess."""
    if len(raw) > MOST_BYTES:
        raise ValueError(f"The file is larger than the limit of {MOST_BYTES // 1024} KiB.")
    if raw.startswith(_WORKBOOKS):
        raise ValueError(f"This is a workbook or an archive, not text. {_RESAVE}")
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8")
    if encoding == "utf-8" and raw.count(0) * 4 > len(raw):
        encoding = "utf-16-be" if raw[::2].count(0) > raw[1::2].count(0) else "utf-16-le"
    try:
        return raw.decode(encoding), False
    except UnicodeDecodeError:
        if encoding != "utf-8" or raw.startswith(codecs.BOM_UTF8):
            raise ValueError(f"The file starts as {encoding.upper()}, but is damaged. {_RESAVE}") from None
    text = raw.decode("cp1252", errors="replace")
    # Western words hardly ever have three accented letters in a row; other scripts, misread, have little else.
    if re.search(r"\ufffd|[\xc0-\xff]{3}|[a-z][\u017d\u0160\u0152\u0178\u2021\u02c6\u2030\u0192]", text):
        raise ValueError(f"The file is not in UTF-8, UTF-16 or Windows-1252. {_RESAVE}")
    return text, True
