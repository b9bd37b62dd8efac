"""All that waits for a player. It is worked out anew at each read, so an item goes once it is answered anywhere."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

from eonlog.pacing import paced
from eonlog.projections.match_index import Search, Summary
from eonlog.projections.matches.cache import UNREADABLE
from eonlog.projections.matches.names import describe_players
from eonlog.projections.matches.views import timestamp
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import NotFound
from eonlog.service.accounts.records import Account, Accounts
from eonlog.service.club.notices.inboxes import Inboxes, Kind
from eonlog.service.club.tournaments.queries import TournamentQueries
from eonlog.service.matches.queries import Queries, waits_for

Item: TypeAlias = dict[str, Any]

MOST_MATCHES = 100


class Waits(StrEnum):
    """The kinds of item, the most pressing first."""

    ROUND = "round"
    PAIRED = "paired"
    REMATCH = "rematch"
    CHALLENGE = "challenge"
    PROPOSAL = "proposal"
    TURN = "turn"
    REFUSED = Kind.REFUSED.value
    MESSAGE = Kind.MESSAGE.value


@dataclass(frozen=True)
class Agenda:
    queries: Queries
    tournaments: TournamentQueries
    inboxes: Inboxes
    accounts: Accounts

    def of(self, account: Account) -> list[Item]:
        self.queries.index_follower.catch_up()
        search = Search([account.id], statuses=(Status.OPEN, Status.RUNNING, Status.PAUSED))
        unfinished = {each["id"]: each for each in self.queries.index.page(search, MOST_MATCHES)[0]}
        items = [*self._unread(account, unfinished)]
        for summary in paced(each for each in unfinished.values() if each["status"] == Status.OPEN):
            with suppress(NotFound, *UNREADABLE):  # One log that cannot be read must not hide the rest.
                items += self._seat_kept(account, summary)
        begun = (each for each in unfinished.values() if each["status"] != Status.OPEN)
        urgent = [each["id"] for each in begun if each["clock"] or _others(account, each)]  # Bots do not mind waiting.
        for match in paced(self.queries.all_readable(urgent)):
            items += _in_play(account, unfinished[match.id], match)
        players = describe_players(self.accounts.names({player for item in items for player in item["players"]}))
        items.sort(key=lambda item: [*Waits].index(item["type"]))
        return [item | {"players": [players[player] for player in item["players"]]} for item in items]

    def _seat_kept(self, account: Account, summary: Summary) -> Iterator[Item]:
        if not any(seat.get("reserved_for") == account.id and not seat["player"] for seat in summary["seats"]):
            return
        creator = summary["creator"]
        if "tournament" in summary:
            yield from self._round(account, summary)
        elif creator is None:
            yield _item(Waits.PAIRED, summary, _others(account, summary))
        elif creator not in (account.id, *account.muted):
            yield _item(Waits.REMATCH if "rematch_of" in summary else Waits.CHALLENGE, summary, [creator])

    def _round(self, account: Account, summary: Summary) -> Iterator[Item]:
        """The item for a seat at a tournament's table, once its round has started. The match exists a moment sooner."""
        cup = self.tournaments.find(summary["tournament"]).row
        is_in = any(each["player"]["id"] == account.id and not each["withdrawn"] for each in cup["standings"])
        for playing in cup["rounds"][-1:]:
            if is_in and any(table["match"] == summary["id"] for table in playing["tables"]):
                about = {"tournament": cup["id"], "title": cup["title"], "round": playing["number"]}
                yield _item(Waits.ROUND, summary, _others(account, summary), until=playing["check_in_until"], **about)

    def _unread(self, account: Account, unfinished: dict[str, Summary]) -> Iterator[Item]:
        unread = self.inboxes.unread(account.id)
        names = self.accounts.names({each["by"] for each in unread})
        for each in unread:
            is_heard = names[each["by"]] is not None and each["by"] not in account.muted
            if is_heard and (each["type"] == Kind.MESSAGE or each["match"] in unfinished):
                shown = {name: each[name] for name in ("id", "type", "match", "game", "kind") if name in each}
                yield shown | {"players": [each["by"]], "until": None}


def _in_play(account: Account, summary: Summary, match: Match) -> Iterator[Item]:
    if (seat := match.seat_of(account.id)) is None:
        return
    if (proposal := match.proposal) and seat in proposal.waiting_for:
        proposer = str(match.seats[proposal.seat].player)
        yield _item(Waits.PROPOSAL, summary, [proposer], proposal.id, kind=proposal.kind.value)
    if waits_for(match, account.id) and (question := match.seats[seat].question):
        until = timestamp(match.shown_deadline(seat))
        yield _item(Waits.TURN, summary, _others(account, summary), question.id, until=until)


def _others(account: Account, summary: Summary) -> list[str]:
    people = (seat["player"] or seat.get("reserved_for") for seat in summary["seats"])
    return [each for each in people if each and each != account.id]


def _item(what: Waits, summary: Summary, players: Iterable[str], *marks: str, **more: Any) -> Item:
    about = {"type": what.value, "match": summary["id"], "game": summary["game"], "players": [*players]}
    return {"id": ":".join([what, summary["id"], *marks]), **about, "until": None} | more
