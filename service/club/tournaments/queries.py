"""What callers can read of tournaments. All of it is public."""

from collections.abc import Iterator
from dataclasses import dataclass

from eonlog.events.exports.writing import Export
from eonlog.projections.follower import Follower
from eonlog.projections.match_index import place_of
from eonlog.projections.matches.names import describe_players
from eonlog.projections.matches.views import timestamp
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.projections.tournaments.standings import Row, Standings, detail
from eonlog.referee.refusals import NotFound
from eonlog.referee.tournaments.state import Stage, Tournament, is_tournament
from eonlog.service.accounts.records import Accounts
from eonlog.service.matches.titles import Titles


def no_such_tournament() -> NotFound:
    return NotFound("There is no such tournament.")


@dataclass(frozen=True)
class TournamentQueries:
    logs: TournamentLogs
    standings: Standings
    follower: Follower
    accounts: Accounts
    titles: Titles

    def find(self, tournament_id: str) -> Row:
        self.follower.catch_up()  # So that a caller finds what they have just done, workers or none.
        row = self.standings.details(tournament_id)
        if row is None:
            self.logs.read(tournament_id)  # This raises if the log is damaged or closed.
            raise no_such_tournament()
        return self._show_whole(row) | ({"damaged": True} if self.logs.matches.damage.cause_in(tournament_id) else {})

    def show(self, tournament: Tournament) -> Row:
        return self._show_whole(detail(tournament))

    def search(
        self, *, limit: int, cursor: str | None = None, status: str | None = None, player: str | None = None
    ) -> Row:
        self.follower.catch_up()
        found = self.standings.search(player, [status] if status else tuple(Stage), cursor, limit + 1)
        page = found[:limit]
        titles = self.titles.shown(row["id"] for row in page)
        items = [_show_summary(row, titles[row["id"]]) for row in page]
        return {"items": items, "next": place_of(page[-1]) if len(found) > limit else None}

    def all_of(self, account_id: str) -> Iterator[Row]:
        """The summaries of the tournaments that the account created or has entered."""
        self.follower.catch_up()
        return self.standings.all_of(account_id)

    def damaged_without_row(self) -> list[str]:
        """The tournaments that were damaged before the read model had them, as in a store that was restored."""
        damaged = filter(is_tournament, self.logs.matches.damage.found())
        return [each for each in damaged if self.standings.details(each) is None]

    def export(self, tournament_id: str) -> Export:
        export = self.logs.export(tournament_id)
        if export is None:
            raise no_such_tournament()
        return export

    def _show_whole(self, row: Row) -> Row:
        named = [each for each in (*row["standings"], *row.get("rulings", ())) if "player" in each]
        players = describe_players(self.accounts.names(each["player"] for each in named))

        def with_names(rows: list[Row]) -> list[Row]:
            return [each | {"player": players[each["player"]]} if "player" in each else each for each in rows]

        shown: Row = {name: with_names(row[name]) for name in ("standings", "rulings") if name in row}
        shown["rounds"] = [each | {"check_in_until": timestamp(each["check_in_until"])} for each in row["rounds"]]
        return _show_summary(row, self.titles.shown([row["id"]])[row["id"]]) | shown


def _show_summary(row: Row, title: Row) -> Row:
    """A summary as replies show it. The terms' `rounds`, a number, is left out: replies call it `planned_rounds`."""
    shown = {name: value for name, value in row.items() if name not in ("rounds", "smallest_table")}
    return shown | title | {"created_at": timestamp(row["created_at"]), "ended_at": timestamp(row["ended_at"])}
