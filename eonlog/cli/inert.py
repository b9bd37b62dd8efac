"""Players' text in JSON and CSV, in forms that neither a terminal nor a spreadsheet will obey."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

import orjson

from eonlog.cli.output import plain

_OBEYED_BY_TERMINALS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# After a semicolon too, which starts a new cell for spreadsheets in much of Europe.
_FORMULA_START = re.compile('(^|;)(?=[\\s"]*[-=+@\uff0b\uff0d\uff1d\uff20])')


def json_text(value: Any, *, indent: bool = False) -> bytes:
    text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0).decode()
    return _OBEYED_BY_TERMINALS.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def csv_line(cells: Iterable[str | int | None]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(_FORMULA_START.sub(r"\1'", plain(c)) if isinstance(c, str) else c for c in cells)
    return line.getvalue().encode()
