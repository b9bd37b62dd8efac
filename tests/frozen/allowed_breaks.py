"""The differences from a release that the tests let through. Each needs its entry in CHANGELOG.md."""

import re
from dataclasses import dataclass
from pathlib import Path

CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


@dataclass(frozen=True)
class Break:
    version: str
    """The one that made it. It excuses differences from earlier releases only."""
    entry: str
    """The bold words that begin its item under that version's "Breaking changes"."""
    pattern: str
    """Matches the whole of each line that `breaks.py` gives for it."""


ALLOWED = (
    Break(
        "1.1",
        "An erased player is no longer called by their seat",
        r"\.\S+ \S+/events\S+\.text was (.*)Seat (\d)(.*), and is \1Erased player \2\3",
    ),
    Break(
        "2.0.0",
        "Feed cursors of 1.1 expire",
        r"\.auditor /v1/feed\?cursor=\S+\.status was 200, and is 410",
    ),
    Break(
        "2.0.0",
        "`rated` says whether a match counts now",
        r"\.\S+ /v1/matches\S*\.body(\.items\[\d+\])?\.rated was True, and is False",
    ),
    Break(
        "2.0.0",
        "The time to sit down suits the clock",
        r"POST /v1/tournaments body\.check_in_seconds has another default",
    ),
    Break(
        "2.0.0",
        "A disqualified player's `rank` is null",
        r"\w+ /v1/tournaments\S* 20[01]\.standings\[]\.rank had the types \['integer'], and has \['integer', 'null']",
    ),
)


def not_allowed(differences, release, allowed=ALLOWED):
    """Those differences from that release which no break excuses."""
    changelog = CHANGELOG.read_text(encoding="utf-8")
    for each in allowed:
        assert each.entry in breaking_changes(changelog, each.version), f"CHANGELOG.md does not list {each}"
    patterns = [each.pattern for each in allowed if _numbers(each.version) > _numbers(release.version)]
    return [line for line in differences if not any(re.fullmatch(pattern, line) for pattern in patterns)]


def breaking_changes(changelog, version):
    section = _section(_section(changelog, "##", version), "###", "Breaking changes")
    return re.findall(r"^- \*\*(.+?)\.?\*\*", section, re.MULTILINE)


def _section(text, level, title):
    found = re.search(rf"^{level} {re.escape(title)}$(.*?)(?=^{level} |\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def _numbers(version):
    """Such that 1.1 and 1.1.0 are equal."""
    return [*map(int, version.split(".")), 0][:3]
