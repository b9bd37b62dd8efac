"""Points and tiebreaks, worked out from the winners that the log stores. They are fractions, so ties are exact."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from eonlog.referee.tournaments.state import Tournament


@dataclass
class Standing:
    player: str
    points: Fraction
    buchholz: Fraction = Fraction()
    sonneborn_berger: Fraction = Fraction()
    rank: int = 0
    """Players who are level on all three figures share it."""

    @property
    def figures(self) -> tuple[Fraction, Fraction, Fraction]:
        return self.points, self.buchholz, self.sonneborn_berger

    def describe(self) -> dict[str, Any]:
        tiebreaks = {"buchholz": float(self.buchholz), "sonneborn_berger": float(self.sonneborn_berger)}
        return {"rank": self.rank, "player": self.player, "points": float(self.points), "tiebreaks": tiebreaks}


def points_of(tournament: Tournament) -> dict[str, Fraction]:
    points = dict.fromkeys(tournament.players, Fraction())
    for each in tournament.started_rounds:
        for player in each.byes:
            points[player] += 1
    for player, _, taken in _sittings(tournament):
        points[player] += taken
    return points


def standings_of(tournament: Tournament) -> list[Standing]:
    """Best first."""
    points = points_of(tournament)
    by_player = {player: Standing(player, points[player]) for player in tournament.players}
    for player, opponents, taken in _sittings(tournament):
        strength = sum((points[opponent] for opponent in opponents), Fraction())
        by_player[player].buchholz += strength
        by_player[player].sonneborn_berger += strength * taken
    standings = sorted(by_player.values(), key=lambda standing: standing.figures, reverse=True)
    for place, standing in enumerate(standings):
        above = standings[place - 1]
        standing.rank = above.rank if place and above.figures == standing.figures else place + 1
    return standings


def _sittings(tournament: Tournament) -> Iterator[tuple[str, list[str], Fraction]]:
    """For each player at each decided table: their opponents, and the points that they took."""
    for each in tournament.rounds:
        for table in each.tables:
            if table.result:
                winners = table.result.winners
                for player in table.players:
                    taken = Fraction(1, len(winners)) if player in winners else Fraction()
                    yield player, [other for other in table.players if other != player], taken
