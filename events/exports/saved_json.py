"""JSON values from a file, however an editor, a shell or `jq` has saved it."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NoReturn

MOST_BYTES = 128 * 2**20
"""Of a file, and of what a gzip file unpacks to."""

_GZIP = b"\x1f\x8b"
_GAP = re.compile(r"[ \t\r\n\ufeff]*")


class UnreadableJson(ValueError):
    """Its message completes a sentence whose subject is the file."""


def saved_values(data: bytes) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it starts. One array stands for its items."""
    text = _decode(_unpack(data))
    line, counted = 1, 0
    try:
        for start, value in _values(text):
            line, counted = line + text.count("\n", counted, start), start
            yield line, value
    except json.JSONDecodeError as error:
        if "\n" not in text[error.pos :].rstrip() and (error.pos or line > 1) and not _closes(text, error):
            raise UnreadableJson(f"is cut short: it stops in the middle of line {error.lineno}") from None
        raise UnreadableJson(f"is not JSON at line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise UnreadableJson("is nested too deeply") from None


def saved_text(data: bytes) -> str:
    """The text of a file that starts with ASCII, without its byte order mark. It may be empty."""
    return _decode(data) if data.strip() else ""


def _closes(text: str, error: json.JSONDecodeError) -> bool:
    """Whether the fault lies within a last line that ends as a whole one would."""
    rest = text[error.pos :].strip()
    return rest.endswith(("}", "]")) and not error.msg.startswith("Unterminated")


def _unpack(data: bytes) -> bytes:
    limit = f"the limit of {MOST_BYTES // 2**20} MiB"
    if len(data) > MOST_BYTES:
        raise UnreadableJson(f"is larger than {limit}")
    if not data.startswith(_GZIP):
        return data
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES + 1)
    except EOFError:
        raise UnreadableJson("is cut short: its gzip stream does not end") from None
    except (OSError, zlib.error):
        raise UnreadableJson("is a damaged gzip file") from None
    if len(unpacked) > MOST_BYTES:
        raise UnreadableJson(f"unpacks to more than {limit}")
    return unpacked


def _decode(data: bytes) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if error.end == len(error.object) and error.reason.startswith(("unexpected end", "truncated")):
            raise UnreadableJson("is cut short: it stops in the middle of a character") from None
        raise UnreadableJson(f"is not text in UTF-8 or UTF-16 (byte {error.start})") from None
    if _skip(text, 0) == len(text):
        raise UnreadableJson("is empty")
    return text


def _values(text: str) -> Iterator[tuple[int, Any]]:
    at = _skip(text, 0)
    in_array = text[at] == "["
    at = _skip(text, at + in_array)
    while not (text.startswith("]", at) if in_array else at == len(text)):
        value, end = _DECODER.raw_decode(text, at)
        yield at, value
        at = _skip(text, end)
        if in_array and not text.startswith("]", at):
            if not text.startswith(",", at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
            at = _skip(text, at + 1)
    if in_array and _skip(text, at + 1) < len(text):
        raise UnreadableJson("goes on after its array has ended")


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for name, _ in pairs:
            if name in seen:  # Readers differ on which of the two counts, so one file could tell two stories.
                raise UnreadableJson(f"has a duplicate key in one object: {name[:40]!r}")
            seen.add(name)
    return members


def _integer(text: str) -> int:
    if len(text) > 100:
        raise UnreadableJson("holds a number of more than 100 digits")
    return int(text)


def _fraction(text: str) -> int | float:
    """Some tools write 1798804800000 as 1.7988048e12, which is the same number."""
    number = float(text)
    is_whole = number.is_integer() and len(text) < 40 and len(text.lower().partition("e")[2]) < 5
    return int(number) if is_whole and Decimal(text) == int(number) else number


def _constant(text: str) -> NoReturn:
    raise UnreadableJson(f"is not JSON: it holds {text}")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_integer, parse_float=_fraction, parse_constant=_constant
)
