"""The ways in which people save a table. Each takes its rows, and gives the file's bytes."""

import csv
import io
import re
import unicodedata


def text(rows, delimiter=",", end="\n", **style):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, lineterminator=end, **style).writerows(rows)
    return saved.getvalue()


def cells(change, delimiter=","):
    return lambda rows: text([[change(cell) for cell in row] for row in rows], delimiter).encode()


def decimals(mark):
    return lambda cell: re.sub(r"^-?\d+$", rf"\g<0>{mark}0", cell)


def everything(rows):
    rows = [[f" {decimals(',')(cell).upper()} " for cell in reversed(row)] for row in rows]
    noted = [[*row, "Notes" if row is rows[0] else "to do; maybe"] for row in rows]
    return text([["My cards; draft 2"], [], *noted, [""] * 3], ";", "\r\n").encode("utf-16")


SAVINGS = {
    "semicolons": lambda rows: text(rows, ";").encode(),
    "tabs": lambda rows: text(rows, "\t").encode(),
    "a sep line": lambda rows: ("sep=;\n" + text(rows, ";")).encode(),
    "a BOM": lambda rows: text(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: text(rows, "\t", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda rows: text(rows).encode("utf-16-le"),
    "UTF-16, big-endian": lambda rows: text(rows).encode("utf-16-be"),
    "UTF-32": lambda rows: text(rows).encode("utf-32"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", text(rows)).encode(),
    "CRLF": lambda rows: text(rows, end="\r\n").encode(),
    "CR": lambda rows: text(rows, end="\r").encode(),
    "no last line end": lambda rows: text(rows).rstrip().encode(),
    "quotes everywhere": lambda rows: text(rows, quoting=csv.QUOTE_ALL).encode(),
    "spaces round quotes": lambda rows: text(rows, quoting=csv.QUOTE_ALL).replace('","', '" , "').encode(),
    "upper case": cells(str.upper),
    "lower case": cells(str.lower),
    "title case": cells(str.title),
    "spaces": cells(lambda cell: f" {cell.replace(' ', '  ').replace('|', ' | ')}\xa0"),
    "curly apostrophes": cells(lambda cell: cell.replace("'", "\u2019")),
    "3.0": cells(decimals(".")),
    "3,0": cells(decimals(","), ";"),
    "3,0 in quotes": cells(decimals(",")),
    "TRUE and FALSE": cells(lambda cell: {"yes": "TRUE", "no": "FALSE"}.get(cell, cell)),
    "other column order": lambda rows: text([row[::-1] for row in rows]).encode(),
    "extra columns": lambda rows: text([[n or "", *row, "Remarks", ""] for n, row in enumerate(rows)]).encode(),
    "empty rows": lambda rows: text([line for row in rows for line in ([], [""] * len(row), row)]).encode(),
    "a title": lambda rows: text([["Cards, by name"], ["Name"], [], *rows]).encode(),
    "a repeated header": lambda rows: text([*rows[:2], rows[0], *rows[2:]]).encode(),
    "a comment": lambda rows: text([*rows, ["# more to come"]]).encode(),
    "everything at once": everything,
}


def resave(folder, saving):
    for path in folder.glob("*.csv"):
        path.write_bytes(SAVINGS[saving](list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))))
