"""JSON values from a file, however an editor, a shell or `jq` has saved it.

Parsed JSON can take 50 times the memory of its text. So a file is read through a window, one value at a time.
"""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any, NoReturn, TypeAlias

MOST_BYTES = 128 * 2**20
"""The limit on a file, and on what a gzip file unpacks to."""
MOST_DELIMITERS = 16_000_000
"""The limit on a file's commas and opening brackets. Counting them shows its cost before any of it is parsed."""
MOST_VALUES = 400_000
MOST_VALUE_LENGTH = 4 * 2**20
MOST_VALUE_BRACKETS = 250_000

Pace: TypeAlias = Callable[[Iterable[Any]], Iterable[Any]]
"""Wraps the items of every long loop, so that a server can let other work run between them."""

_GZIP = b"\x1f\x8b"
_GAP = re.compile(r"[ \t\r\n\ufeff]*")
_PIECE = 64 * 1024
_NEAR_THE_END = 16
"""A number or a word that stops this close to the window's end may go on beyond it."""


class UnreadableJson(ValueError):
    """Its message completes a sentence whose subject is the file."""


def saved_values(
    data: bytes,
    lists: Mapping[str, Callable[[Any], Any]] | None = None,
    pace: Pace = iter,
    shortcut: Callable[[str], Any] = lambda line: None,
) -> Iterator[tuple[int, Any]]:
    """Each value with the line on which it starts. One array stands for its items.

    `lists` names the members of the first value that may be long lists. Each of their items counts as a value of its
    own, and is replaced by what the function makes of it.

    `shortcut` is offered each later line. It may give what stands for a line that is one whole value, or else None.
    """
    delimiters = 0
    for piece in pace(_pieces(data)):
        delimiters += sum(map(piece.count, ",[{"))
        if delimiters > MOST_DELIMITERS:
            raise UnreadableJson(f"has more than the limit of {MOST_DELIMITERS:,} commas and opening brackets")
    window = _Window(_pieces(data))
    if not window.peek():
        raise UnreadableJson("is empty")
    in_array = window.peek() == "["
    for number, _ in enumerate(pace(window.items("]") if in_array else iter(window.peek, ""))):
        if lists and number == 0 and window.peek() == "{":
            yield window.line(), _with_long_lists(window, lists, pace)
        else:
            yield window.line(), window.whole_line(shortcut) or window.value()
    if window.peek():
        raise UnreadableJson("goes on after its array has ended")


def _with_long_lists(window: "_Window", lists: Mapping[str, Callable[[Any], Any]], pace: Pace) -> dict[str, Any]:
    pairs, spent = [], 0
    for _ in window.items("}"):
        if window.peek() != '"':
            window.fail()
        name = window.value(spent)
        spent += window.last_length
        window.expect(":")
        if name in lists and window.peek() == "[":
            pairs.append((name, [lists[name](window.value()) for _ in pace(window.items("]"))]))
        else:
            pairs.append((name, window.value(spent)))
            spent += window.last_length
    return _object(pairs)


class _Window:
    """The text from where reading has come to, and as much more as has been needed."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0
        self._column = 0
        """The column of the window's first character."""
        self._values = 0
        self.last_length = 0

    def peek(self) -> str:
        """The next character that is no space, or none at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            self._at = gap.end() if gap else self._at
            if self._at < len(self._text) or not self._widen(1):
                return self._text[self._at : self._at + 1]

    def line(self) -> int:
        self._line, self._counted = self._line + self._text.count("\n", self._counted, self._at), self._at
        return self._line

    def expect(self, character: str) -> None:
        if self.peek() != character:
            self.fail()
        self._at += 1

    def items(self, closing: str) -> Iterator[None]:
        """Goes into the array or object that is next, and stops before each item for the caller to read it."""
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def whole_line(self, read: Callable[[str], Any]) -> Any:
        """What `read` makes of the rest of the line, if that is in the window and too short to pass any limit."""
        end = self._text.find("\n", self._at, self._at + min(MOST_VALUE_LENGTH, MOST_VALUE_BRACKETS))
        if end < 0 or self._values >= MOST_VALUES or not (value := read(self._text[self._at : end])):
            return None
        self._at, self._values = end, self._values + 1
        return value

    def value(self, spent: int = 0) -> Any:
        """`spent` is how much of the limit on length has gone to other parts of the same whole."""
        longest = MOST_VALUE_LENGTH - spent
        self._values += 1
        if self._values > MOST_VALUES:
            raise UnreadableJson(f"holds more than the limit of {MOST_VALUES:,} records")
        self.peek()
        while True:
            held, fault = len(self._text) - self._at, None
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                fault = error.pos - self._at, error.msg.startswith("Unterminated")
                value, end = None, len(self._text) if fault[1] else error.pos
            except RecursionError:
                raise UnreadableJson("is nested too deeply") from None
            if (length := end - self._at) > longest:
                limit = f"the limit of {MOST_VALUE_LENGTH:,} characters"
                raise UnreadableJson(f"has a value at line {self.line()} that is longer than {limit}")
            if length > MOST_VALUE_BRACKETS and self._brackets_before(end) > MOST_VALUE_BRACKETS:
                limit = f"the limit of {MOST_VALUE_BRACKETS:,} opening brackets"
                raise UnreadableJson(f"has a value at line {self.line()} with more than {limit}")
            if length + _NEAR_THE_END < held or not self._widen(max(held + 1, min(2 * held, longest))):
                if fault:
                    self._at += fault[0]
                    self.fail(is_in_string=fault[1])
                self._at, self.last_length = self._at + length, length
                return value
            del value

    def fail(self, *, is_in_string: bool = False) -> NoReturn:
        self._widen(MOST_VALUE_LENGTH)
        rest, line = self._text.strip(), self.line()
        is_last_line = "\n" not in self._text.rstrip() and not self._widen(len(self._text) + 1)
        ends_as_if_whole = rest.endswith(("}", "]")) and not is_in_string
        if is_last_line and (self._column or line > 1) and not ends_as_if_whole:
            raise UnreadableJson(f"is cut short: it stops in the middle of line {line}")
        raise UnreadableJson(f"is not JSON at line {line}, column {self._column + 1}")

    def _brackets_before(self, end: int) -> int:
        return self._text.count("[", self._at, end) + self._text.count("{", self._at, end)

    def _widen(self, length: int) -> bool:
        """Drop what has been read, and hold at least `length` characters. False if the file had no more."""
        self.line()
        newline = self._text.rfind("\n", 0, self._at)
        self._column = self._column + self._at if newline < 0 else self._at - newline - 1
        parts = [self._text[self._at :]]
        held = len(parts[0])
        while held < length and (piece := next(self._pieces, "")):
            parts.append(piece)
            held += len(piece)
        self._text, self._at, self._counted = "".join(parts), 0, 0
        return len(parts) > 1


def _pieces(data: bytes) -> Iterator[str]:
    """The file's text. No piece is empty."""
    decoder, offset = None, 0
    try:
        for raw in _unpacked(data):
            decoder = decoder or codecs.getincrementaldecoder(json.detect_encoding(raw))()
            offset += len(raw)
            if piece := decoder.decode(raw):
                yield piece
    except UnicodeDecodeError as error:
        at = offset - len(error.object) + error.start
        raise UnreadableJson(f"is not text in UTF-8 or UTF-16 (byte {at})") from None
    if decoder and decoder.getstate()[0]:
        raise UnreadableJson("is cut short: it stops in the middle of a character")


def _unpacked(data: bytes) -> Iterator[bytes]:
    limit = f"the limit of {MOST_BYTES // 2**20} MiB"
    if len(data) > MOST_BYTES:
        raise UnreadableJson(f"is larger than {limit}")
    file = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(_GZIP) else io.BytesIO(data)
    try:
        for raw in iter(partial(file.read, _PIECE), b""):
            if file.tell() > MOST_BYTES:
                raise UnreadableJson(f"unpacks to more than {limit}")
            yield raw
    except EOFError:
        raise UnreadableJson("is cut short: its gzip stream does not end") from None
    except (OSError, zlib.error):
        raise UnreadableJson("is a damaged gzip file") from None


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
