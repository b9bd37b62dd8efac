"""What every report says of operators' looks at the secrets of unfinished matches."""

from collections.abc import Iterable, Mapping
from typing import Any

from eonlog.cli.reports.page import Listing

WHAT_IS_COVERED = "Looks are counted through the API only. Someone who reads Redis or a backup leaves no mark."


def looks_listing(looks: Iterable[Mapping[str, Any]]) -> Listing:
    rows = [[look["match"], _place(look), look["account"], _time(look)] for look in looks]
    return Listing("When an operator looked at secrets during play", ["Match", "Event", "Operator", "Time (UTC)"], rows)


def look_line(look: Mapping[str, Any]) -> str:
    where = f"event {look['seq']}" if look["seq"] else "in the operators' log alone"
    return f"{look['account']} looked at the secrets of {look['match']} at {_time(look)} UTC ({where})"


def _place(look: Mapping[str, Any]) -> str:
    return str(look["seq"] or "In the operators' diary alone")


def _time(look: Mapping[str, Any]) -> str:
    return str(look["at"][:19].replace("T", " "))
