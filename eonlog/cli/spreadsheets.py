"""Players' text in CSV, in a form that neither a terminal nor a spreadsheet will obey."""

import csv
import io
import re
from collections.abc import Iterable

from eonlog.output import plain

# After a semicolon too, which starts a new cell for spreadsheets in much of Europe.
_FORMULA_START = re.compile('(^|;)(?=[\\s"]*[-=+@\uff0b\uff0d\uff1d\uff20])')


def csv_line(cells: Iterable[str | int | None]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(_FORMULA_START.sub(r"\1'", plain(c)) if isinstance(c, str) else c for c in cells)
    return line.getvalue().encode()
