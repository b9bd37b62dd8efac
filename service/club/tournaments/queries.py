"""What callers can read of tournaments. All of it is public."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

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
from eonlog.service.matches.parts import NO_SECRETS, Parted, parted
from eonlog.service.matches.titles import Titles

_MOST_KEPT = 16
"""One of 512 players takes about 3 MiB."""


class Shown(NamedTuple):
    """A tournament as a reply shows it. It is shared: do not change it."""

    row: Row
    json: Parted


def no_such_tournament() -> NotFound:
    return NotFound("There is no such tournament.")


@dataclass(frozen=True)
class TournamentQueries:
    logs: TournamentLogs
    standings: Standings
    follower: Follower
    accounts: Accounts
    titles: Titles
    _kept: dict[str, tuple[Any, Shown]] = field(default_factory=dict)
    """Each with all that it was made from. All its players keep asking for a tournament, and it seldom differs."""

    def find(self, tournament_id: str) -> Shown:
        self.follower.catch_up()  # So that a caller finds what they have just done, workers or none.
        stored = self.standings.details_as_json(tournament_id)
        if not stored:
            self.logs.read(tournament_id)  # This raises if the log is damaged or closed.
            raise no_such_tournament()
        damage = {"damaged": True} if self.logs.matches.damage.cause_in(tournament_id) else {}
        more = self._title_of(tournament_id) | damage
        made_from, kept = (stored, more, self.accounts.generation()), self._kept.get(tournament_id)
        if kept is None or kept[0] != made_from:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            kept = self._kept[tournament_id] = made_from, self._show_whole(orjson.loads(stored), more)
        return kept[1]

    def show(self, tournament: Tournament) -> Parted:
        return self._show_whole(detail(tournament), self._title_of(tournament.id)).json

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

    def _title_of(self, tournament_id: str) -> Row:
        return self.titles.shown([tournament_id])[tournament_id]

    def _show_whole(self, row: Row, more: Row) -> Shown:
        named = [each for each in (*row["standings"], *row.get("rulings", ())) if "player" in each]
        players = describe_players(self.accounts.names(each["player"] for each in named))

        def with_names(rows: list[Row]) -> list[Row]:
            return [each | {"player": players[each["player"]]} if "player" in each else each for each in rows]

        shown: Row = {name: with_names(row[name]) for name in ("standings", "rulings") if name in row}
        shown["rounds"] = [each | {"check_in_until": timestamp(each["check_in_until"])} for each in row["rounds"]]
        whole = _show_summary(row, more) | shown
        return Shown(whole, parted((NO_SECRETS, orjson.dumps(whole))))


def _show_summary(row: Row, title: Row) -> Row:
    """A summary as replies show it. The terms' `rounds`, a number, is left out: replies call it `planned_rounds`."""
    shown = {name: value for name, value in row.items() if name not in ("rounds", "smallest_table")}
    return shown | title | {"created_at": timestamp(row["created_at"]), "ended_at": timestamp(row["ended_at"])}
