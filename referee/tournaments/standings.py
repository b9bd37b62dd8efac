"""Points and tiebreaks, worked out from the winners that the log stores. They are fractions, so ties are exact."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Any

from eonlog.referee.tournaments.berger import by_lot, fixtures
from eonlog.referee.tournaments.state import Result, System, Tournament
from eonlog.referee.tournaments.tiebreaks import Cell, CrossTable, in_one_unit, tiebreaks_of, total


@dataclass
class Standing:
    player: str
    points: Fraction
    buchholz: Fraction = Fraction()
    sonneborn_berger: Fraction = Fraction()
    rank: int | None = None
    """Players who are level on all three figures share it. One who is disqualified has none."""

    @property
    def figures(self) -> tuple[Fraction, Fraction, Fraction]:
        return self.points, self.buchholz, self.sonneborn_berger

    def describe(self) -> dict[str, Any]:
        tiebreaks = {"buchholz": float(self.buchholz), "sonneborn_berger": float(self.sonneborn_berger)}
        row = {"rank": self.rank, "player": self.player, "points": float(self.points), "tiebreaks": tiebreaks}
        return row if self.rank else row | {"disqualified": True}


def points_of(tournament: Tournament) -> dict[str, Fraction]:
    """As they were scored, which is what pairing goes by."""
    return {player: total(row) for player, row in _cross_table(tournament, _as_scored).items()}


def standings_of(tournament: Tournament) -> list[Standing]:
    """Best first."""
    left_out: set[str] = set()
    if tournament.terms.version == 1:
        rows = _cross_table(tournament, _as_scored)
        tiebreaks = _plain_tiebreaks(rows)
    elif tournament.terms.system is System.SWISS:
        rows = _cross_table(tournament, _as_played)
        tiebreaks = tiebreaks_of(rows, after_leaving=Fraction(1, tournament.terms.table_size))
    else:
        left_out = _early_leavers(tournament)
        rows = _round_robin(tournament, left_out)
        tiebreaks = tiebreaks_of(rows, after_leaving=Fraction())

    disqualified = tournament.disqualified  # They still count in the others' figures, who did nothing wrong.
    standings = [
        Standing(player, total(row), *tiebreaks[player]) for player, row in rows.items() if player not in disqualified
    ]
    columns = [in_one_unit(column)[1] for column in zip(*(each.figures for each in standings), strict=True)]
    merit = {x.player: (x.player not in left_out, *figures) for x, *figures in zip(standings, *columns, strict=True)}
    standings.sort(key=lambda standing: merit[standing.player], reverse=True)
    for place, standing in enumerate(standings):
        above = standings[place - 1]
        standing.rank = above.rank if place and merit[above.player] == merit[standing.player] else place + 1
    return standings + [Standing(player, Fraction()) for player in disqualified]


def _cross_table(
    tournament: Tournament,
    at_table: Callable[[str, list[str], Result], Cell | None],
    for_bye: Callable[[str, int], Cell | None] = lambda _player, _round: Cell(Fraction(1)),
) -> CrossTable:
    """A table that is not decided has no cell yet, and nor has a round for which a function gives None."""
    rows: dict[str, list[Cell | None]] = {player: [] for player in tournament.players}
    for each in tournament.started_rounds:
        cells = {player: for_bye(player, each.number) for player in each.byes}
        for table in each.tables:
            if table.replaced:  # Whoever is not at the table as it was last dealt did not come.
                cells |= dict.fromkeys(table.replaced[0].players, Cell(Fraction()))
            for player in table.players:
                cells[player] = at_table(player, table.players, table.outcome) if table.outcome else None
        for player, row in rows.items():
            if player not in cells or cells[player]:
                row.append(cells.get(player))
    return rows


def _as_scored(player: str, players: list[str], result: Result) -> Cell:
    points = Fraction(1, len(result.winners)) if player in result.winners else Fraction()
    return Cell(points, [other for other in players if other != player])


def _as_played(player: str, players: list[str], result: Result) -> Cell:
    """A table that closed for a no-show was played by nobody."""
    return _as_scored(player, [] if result.absent else players, result)


def _plain_tiebreaks(rows: CrossTable) -> dict[str, tuple[Fraction, Fraction]]:
    """Those of version 1: every opponent's points are added up, and a bye adds nothing."""
    points, tiebreaks = {player: total(row) for player, row in rows.items()}, {}
    for player, row in rows.items():
        met = [(points[opponent], cell.points) for cell in row if cell for opponent in cell.opponents]
        buchholz = sum((strength for strength, _ in met), Fraction())
        tiebreaks[player] = buchholz, sum((strength * taken for strength, taken in met), Fraction())
    return tiebreaks


def _round_robin(tournament: Tournament, left_out: set[str]) -> CrossTable:
    """A no-show, or a bye in place of someone who has left, counts as a game against them."""
    rivals = _rivals(tournament, len(tournament.rounds))

    def at_table(player: str, players: list[str], result: Result) -> Cell | None:
        if player in left_out:
            return _as_scored(player, players, result)
        counted = [each for each in players if each not in left_out]
        winners = [each for each in result.winners if each in counted]
        if result.winners and not winners:  # The others were level behind the winner.
            winners = [each for each in counted if each not in result.absent]
        return _as_scored(player, counted, replace(result, winners=winners)) if len(counted) > 1 else None

    def for_bye(player: str, number: int) -> Cell | None:
        rival = rivals.get((player, number))
        return None if rival in left_out and player not in left_out else Cell(Fraction(1), [rival] if rival else [])

    return _cross_table(tournament, at_table, for_bye)


def _early_leavers(tournament: Tournament) -> set[str]:
    """Those who left a round robin having played under half of their rounds."""
    rounds = tournament.planned_rounds or len(tournament.rounds)
    rivals, played = _rivals(tournament, rounds), Counter[str]()
    for each in tournament.started_rounds:
        played.update(player for player in each.byes if not rivals or (player, each.number) in rivals)
        for table in each.tables:
            played.update({*table.players} - {*(table.outcome.absent if table.outcome else ())})
    games = Counter(player for player, _ in rivals)
    return {player for player in tournament.withdrawn if 2 * played[player] < (games[player] if rivals else rounds)}


def _rivals(tournament: Tournament, rounds: int) -> dict[tuple[str, int], str]:
    """Whom each player was to meet, by the round's number. Larger tables are not fixed in advance."""
    drawn = by_lot(tournament)
    return {
        (player, played + 1): rival
        for played in range(rounds if tournament.terms.table_size == 2 else 0)
        for table in fixtures(drawn, played)
        for player, rival in permutations(table)
    }
