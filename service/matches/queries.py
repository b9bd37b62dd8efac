"""What callers can read of matches."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeAlias

from eonlog.events.exports.writing import Export
from eonlog.events.ledger.entries import Ledger
from eonlog.events.store.streams import Store
from eonlog.games.kit import Game
from eonlog.games.registry import Games, UnknownGame
from eonlog.loop import each_of, in_thread, on_loop
from eonlog.pacing import paced
from eonlog.parallel import in_batches
from eonlog.projections.follower import Follower
from eonlog.projections.match_index import MatchIndex, Search, Summary, accounts_in, place_at
from eonlog.projections.matches import views
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.matches.names import describe_players
from eonlog.projections.rulings import Rulings, describe_ruled
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.service.accounts.records import Accounts
from eonlog.service.matches.access import Caller
from eonlog.service.matches.cursors import Cursors
from eonlog.service.matches.looks import Looks
from eonlog.service.matches.titles import Titles, reason_key
from eonlog.service.matches.writer import no_such_match

UNFINISHED = (Status.OPEN, Status.RUNNING, Status.PAUSED)

_READ_AT_ONCE = 32

_Span: TypeAlias = tuple[datetime | None, datetime | None]


@dataclass
class Queries:
    matches: Matches
    index: MatchIndex
    index_follower: Follower
    accounts: Accounts
    games: Games
    looks: Looks
    titles: Titles
    ledger: Ledger
    rulings: Rulings
    cursors: Cursors

    async def find(self, caller: Caller, match_id: str) -> History:
        try:
            history = await self.matches.current(match_id)
        except UNREADABLE:
            await in_thread(self.require_listed, caller, match_id)
            raise
        if history is None:
            raise no_such_match()
        caller.require_sight(history.match)
        return history

    def all_readable(self, match_ids: Iterable[str]) -> Iterator[Match]:
        """Several to a round trip. One that cannot be read is left out, and unlike in a projection is not logged."""
        for some in in_batches(match_ids, _READ_AT_ONCE):
            for found in on_loop(each_of(self.matches.current, some)):
                if isinstance(found, History):
                    yield found.match
                elif found and not isinstance(found, UNREADABLE):
                    raise found

    def summary(self, match_id: str) -> Summary | None:
        self.index_follower.catch_up()
        return self.index.summaries([match_id])[0]

    def require_listed(self, caller: Caller, match_id: str) -> None:
        """For a match whose log cannot be read, raise "no such match" unless the caller could see it.

        A closed one says so.
        """
        summary = self.summary(match_id)
        if not (caller.is_staff or (caller.may_list(summary) if summary else self._is_named_in(match_id, caller))):
            raise no_such_match() from None
        if closing := self.matches.damage.closing_of(match_id):  # Whatever damage the caller has met.
            raise closing from None

    def _is_named_in(self, match_id: str, caller: Caller) -> bool:
        """Whether a closed match's log names the caller.

        A restore makes no row for such a match, so only its log can say.
        """
        if caller.id is None or not self.matches.damage.is_closed(match_id):
            return False
        _, entries = Store(self.matches.damage.redis).entries(match_id)
        return any(caller.id.encode() in word for _, words in paced(entries) for word in words)

    def export(self, caller: Caller, match_id: str) -> Export:
        was_cached = self.matches.cached(match_id) is not None
        history = on_loop(self.find(caller, match_id))
        match = history.match
        if not (match.finished or caller.is_operator):
            raise Forbidden("A match can be exported once it is finished: its log holds every secret.")
        if was_cached:
            self.matches.inspect(match_id)  # The cached copy would hide an edit that was made in the store since.
        if not match.finished:
            history, _, _ = on_loop(self.looks.choose_viewer(caller, history, "all", "export"))
        return self.matches.export(history)

    def search_matches(
        self,
        caller: Caller,
        *,
        limit: int,
        cursor: str | None = None,
        game: str | None = None,
        status: str | None = None,
        player: str | None = None,
        reserved_for: str | None = None,
        creator: str | None = None,
        account: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        ended_since: datetime | None = None,
        ended_until: datetime | None = None,
    ) -> dict[str, Any]:
        """A page of the matches that the caller may list.

        `account` asks for all that it created, sits in or has a seat kept in.
        """
        if game is not None:
            game_asked_for(self.games, game)
        mine = ["private"] if caller.is_staff else [caller.id] if caller.id else []
        muted, cursor = caller.account.muted if caller.account else [], self.cursors.place_in(cursor)
        ends = [end for end in (cursor, until and place_at(_milliseconds(until))) if end]
        search = Search(
            scopes=[scope] if (scope := player or reserved_for or creator or account) else ["public", *mine],
            game=game,
            statuses=[status] if status else tuple(Status),
            since=_milliseconds(since) if since else None,
            before=min(ends, default=None),
            admits=lambda summary: (
                caller.may_list(summary)
                and (not player or _seat_in(summary, player) is not None)
                and (not reserved_for or (_keeps_seat_for(summary, reserved_for) and summary["creator"] not in muted))
                and creator in (None, summary["creator"])
            ),
        )
        if ended_since or ended_until:
            search = _by_end(search, (since, until), (ended_since, ended_until), cursor)
        self.index_follower.catch_up()  # So that a caller finds what they have just done, workers or none.
        page, cursor = self.index.page(search, limit)
        names = self.accounts.names({account for summary in page for account in accounts_in(summary)})
        players = describe_players(names)
        titles = self.titles.shown(summary.get("title_of") for summary in page)
        rulings = self.rulings.of([summary["id"] for summary in page])
        return {
            "items": [
                _show_summary(summary, caller, players, titles[summary.get("title_of")])
                | {"seq": seq}
                | describe_ruled(summary["outcome"], ruled, self.ledger.is_unrated(summary["id"]))
                for summary, seq, ruled in paced(zip(page, self.index.seqs(page), rulings, strict=True))
            ],
            "next": self.cursors.seal(cursor) if cursor and len(page) < limit else cursor,
        }

    def unfinished_matches_of(self, account_id: str) -> list[str]:
        """The ids of the unfinished matches that the account created, sits in or has a seat kept in, newest first."""
        self.index_follower.catch_up()
        return [summary["id"] for summary in self.index.search(Search([account_id], statuses=UNFINISHED))]

    def open_matches_by(self, creator: str) -> list[str]:
        self.index_follower.catch_up()
        found = self.index.search(Search([creator], statuses=[Status.OPEN]))
        return [summary["id"] for summary in found if summary["creator"] == creator]

    def words_of(self, account_id: str) -> Iterator[str]:
        """The keys of the titles and reasons that the account may have given."""
        self.index_follower.catch_up()
        for summary in self.index.search(Search([account_id])):
            if summary["creator"] == account_id:
                yield from (summary["id"], reason_key(summary["id"]))

    def waiting_for(self, player: str, limit: int, cursor: str | None = None) -> tuple[list[Match], str | None]:
        """A page of the matches in which it is this player's move, newest first, and the next page's cursor."""
        waiting: dict[str, Match] = {}

        def is_waiting(summary: Summary) -> bool:
            with suppress(*UNREADABLE):  # One match that cannot be read must not hide the others.
                if (history := on_loop(self.matches.current(summary["id"]))) and waits_for(history.match, player):
                    waiting[summary["id"]] = history.match
            return summary["id"] in waiting

        self.index_follower.catch_up()
        page, cursor = self.index.page(Search([player], statuses=UNFINISHED, before=cursor, admits=is_waiting), limit)
        return [waiting[summary["id"]] for summary in page], cursor


def game_asked_for(games: Games, game_id: str) -> Game[Any]:
    try:
        return games[game_id]
    except UnknownGame as unknown:
        raise InvalidRequest.about("game", str(unknown)) from None


def position(history: History, seq: int) -> Match:
    if not 1 <= seq <= history.match.seq:
        raise InvalidRequest.about("at", f"This match has the events 1 to {history.match.seq}.")
    return history.at(seq)


def waits_for(match: Match, player: str) -> bool:
    seat = match.seat_of(player)
    return seat in match.waiting_for() and match.status is Status.RUNNING and not match.seats[seat].bot


def _milliseconds(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def _by_end(search: Search, created: _Span, ended: _Span, cursor: str | None) -> Search:
    """The search, changed to go by when matches ended. The span of their creation is then mostly a filter."""
    (since, until), (ended_since, ended_until) = created, ended
    ends = [end for end in (cursor, ended_until and place_at(_milliseconds(ended_until))) if end]
    earliest, latest = _milliseconds(since) if since else 0, _milliseconds(until) if until else math.inf
    return replace(
        search,
        by_end=True,
        since=max(earliest, _milliseconds(ended_since) if ended_since else 0),  # No match ends before it is created.
        before=min(ends, default=None),
        admits=lambda summary: earliest <= summary["created_at"] < latest and search.admits(summary),
    )


def _seat_in(summary: Summary, player: str | None) -> int | None:
    return next((seat["seat"] for seat in summary["seats"] if player and seat["player"] == player), None)


def _keeps_seat_for(summary: Summary, player: str) -> bool:
    return any(seat.get("reserved_for") == player and not seat["player"] for seat in summary["seats"])


def _show_summary(
    summary: Summary, caller: Caller, players: Mapping[str, dict[str, Any]], title: dict[str, Any]
) -> dict[str, Any]:
    return {name: value for name, value in summary.items() if name not in ("end", "title_of")} | {
        **title,
        "created_at": views.timestamp(summary["created_at"]),
        "ended_at": views.timestamp(summary["end"] and summary["end"]["at"]),
        "seats": [views.name_seat(seat, players) for seat in summary["seats"]],
        "you": _seat_in(summary, caller.id),
    }
