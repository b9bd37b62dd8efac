"""The page itself: one file that needs no script, font or network. Everything that it is given is text."""

import html
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import click

from eonlog.files import write_output
from eonlog.output import explained, plain


class Result(Enum):
    PASSED = "\u2713 Passed"
    FAILED = "\u2717 Failed"
    UNKNOWN = "? Not checked"


class Wording(NamedTuple):
    """One check in plain words."""

    claim: str
    """What holds if it passes."""
    failure: str


class Check(NamedTuple):
    name: str
    claim: str
    result: Result
    note: str = ""


class Problem(NamedTuple):
    where: str
    meaning: str
    detail: str
    evidence: Sequence[str] = ()


class Listing(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_folded: bool = True
    """If it is long."""


@dataclass(frozen=True)
class Page:
    title: str
    result: Result
    headline: str
    summary: str
    facts: Mapping[str, str]
    failures: Sequence[Problem]
    obstacles: Sequence[str]
    checks: Sequence[Check]
    listings: Sequence[Listing]
    limits: Sequence[tuple[str, str]]
    """What it does not prove: each is a short claim and its explanation."""
    command: str
    results: Sequence[Listing] = ()
    """What the reader came for, which stands above the checks."""


def _check_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Before the work, and so that `--html *.jsonl` cannot write over a log."""
    if path and path.suffix.lower() in (".jsonl", ".json", ".gz"):
        raise click.BadParameter(plain(f"{path} is not a name for a page. Give one such as report.html."))
    if path and not os.access(path if path.exists() else path.parent, os.W_OK):
        raise click.BadParameter(plain(f"{path} cannot be written: its folder is missing, or is not yours."))
    return path


html_option = click.option(
    "--html",
    "html_file",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_check_path,
    help="Also write a report in plain words, as one page.",
)


def wording_of(name: str, known: Mapping[str, Wording]) -> Wording:
    return known.get(name) or Wording(f"The check \u201c{name}\u201d holds.", f"The check \u201c{name}\u201d failed.")


def write_page(path: Path, page: Page) -> None:
    with explained(f"{path} cannot be written"):
        write_output(path, _render(page).encode())


def _render(page: Page) -> str:
    facts = "".join(f"<div><dt>{_text(name)}</dt><dd>{_text(value)}</dd></div>" for name, value in page.facts.items())
    limits = _list(f"<b>{_text(claim)}</b> {_text(why)}" for claim, why in page.limits)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_text(page.title)}: {_text(page.headline)}</title>
<style>{files(__package__).joinpath("page.css").read_text("utf-8")}</style>
<main>
<p class="kind">{_text(page.title)}</p>
<header class="{page.result.name.lower()}"><h1>{_text(page.headline)}</h1><p>{_text(page.summary)}</p></header>
<dl>{facts}</dl>
{_section("What failed, and where", "".join(map(_problem, page.failures)))}
{_section("What could not be checked", _list(map(_text, page.obstacles)))}
{"".join(_section(listing.title, _table(listing)) for listing in page.results)}
{_section("What was checked", _checks(page.checks))}
{"".join(_section(listing.title, _table(listing)) for listing in page.listings)}
{_section("What this does not prove", limits)}
<footer>Made on {datetime.now(UTC):%d %B %Y at %H:%M} UTC by Eonlog {version("eonlog")}. This page is not signed, so it
is only as trustworthy as whoever gave it to you. To be sure, have someone you trust run
<code>{_text(page.command)}</code>.</footer>
</main>
</html>
"""


def _text(text: str) -> str:
    return html.escape(plain(text))


def _section(title: str, body: str) -> str:
    return f"<section><h2>{_text(title)}</h2>\n{body}</section>" if body else ""


def _list(items: Iterable[str]) -> str:
    body = "\n".join(f"<li>{item}</li>" for item in items)
    return body and f"<ul>{body}</ul>"


def _problem(problem: Problem) -> str:
    notes = "".join(f"<pre>{html.escape(plain(note, keep=os.linesep))}</pre>" for note in problem.evidence)
    evidence = notes and f"<details><summary>What the service signed</summary>{notes}</details>"
    return (
        f"<article><h3>{_text(problem.where)}</h3><p>{_text(problem.meaning)}</p>"
        f'<p class="faint">In detail: {_text(problem.detail)}</p>{evidence}</article>\n'
    )


def _checks(checks: Sequence[Check]) -> str:
    rows = "\n".join(
        f'<tr><th scope="row" class="{check.result.name.lower()}">{check.result.value}</th>'
        f'<td>{_text(check.claim)} <span class="faint">{_text(check.note)}</span></td>'
        f"<td><code>{_text(check.name)}</code></td></tr>"
        for check in checks
    )
    return rows and f'<table class="checks">{rows}</table>'


def _table(listing: Listing) -> str:
    head = "".join(f'<th scope="col">{_text(heading)}</th>' for heading in listing.headings)
    rows = "\n".join(f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in row)}</tr>" for row in listing.rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"
    if listing.is_folded and len(listing.rows) > 20:
        return f"<details><summary>Show all {len(listing.rows):,}</summary>{table}</details>"
    return rows and table
