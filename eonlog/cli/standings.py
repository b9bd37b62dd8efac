"""A tournament's standings, as commands print them."""

from collections.abc import Iterable, Mapping
from typing import Any

from eonlog.cli.columns import in_columns


def standings_lines(standings: Iterable[Mapping[str, Any]], names: Mapping[str, str]) -> list[str]:
    """Players who are not in `names` are shown by their ids."""
    rows = [
        [
            str(each["rank"] or "-"),
            names.get(each["player"]["id"], each["player"]["id"]),
            *(f"{round(figure, 2):g}" for figure in (each["points"], *each["tiebreaks"].values())),
            "disqualified" if each.get("disqualified") else "withdrawn" if each["withdrawn"] else "",
        ]
        for each in standings
    ]
    return in_columns([["RANK", "PLAYER", "POINTS", "BUCHHOLZ", "SONNEBORN-BERGER", ""], *rows])
