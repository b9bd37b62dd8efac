"""Looks for accounts that help one another to win. What it finds are leads, not verdicts."""

from dataclasses import dataclass

from eonlog.analysis.engine import Database
from eonlog.analysis.screening.leads import Lead
from eonlog.analysis.screening.pairs import feeding_pairs
from eonlog.analysis.screening.rings import rings
from eonlog.analysis.screening.sittings import read_sittings, unknown_games
from eonlog.games.registry import Games


@dataclass(frozen=True)
class Screening:
    matches: int
    """Those that ended with a result, and had two players or more."""
    leads: list[Lead]
    """The least likely by chance first."""
    unknown_games: list[str]
    """They are not installed, so their transfers were not looked at."""


def screen(database: Database, games: Games) -> Screening:
    matches = read_sittings(database, games)
    leads = sorted([*feeding_pairs(matches), *rings(matches)], key=lambda lead: (lead.chance, lead.players))
    return Screening(len(matches), leads, unknown_games(database, games))
