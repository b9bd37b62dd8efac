"""The projection that turns the events of matches and tournaments into notices."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from eonlog.events.records import Event
from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.store.damage import MATCH_CLOSED
from eonlog.events.store.feed import OFFER, OFFER_TO, Note
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.projections.match_index import MatchIndex
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.matches.views import summarize
from eonlog.projections.projection import Copy, Source
from eonlog.projections.rulings import RULING_EVENTS
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.drafting import offered_players
from eonlog.referee.match import Match
from eonlog.referee.tournaments.state import RULING_TYPES, Removal, is_tournament
from eonlog.service.accounts.records import Accounts
from eonlog.service.club.notices.inboxes import Inboxes, Kind, Notice
from eonlog.service.webhooks.outbox import NOTICE_SPACE

_NEWS = frozenset({"match_created", "proposal_made", "proposal_answered", "match_ended", "match_rewound"})
"""The types of event that can cause a notice. A match is read only for a note with one of these, or with an offer."""


class Noticing:
    name = "notices"
    space = NOTICE_SPACE
    keys: Sequence[str] | None = None  # A rebuild would tell everything again.

    def __init__(
        self,
        feed: Source[Note],
        inboxes: Inboxes,
        matches: Matches,
        tournaments: TournamentLogs,
        accounts: Accounts,
        operators_log: OperatorsLog,
        index: MatchIndex,
    ) -> None:
        self.follows = feed
        self._inboxes = inboxes
        self._matches = matches
        self._tournaments = tournaments
        self._accounts = accounts
        self._operators_log = operators_log
        self._index = index

    def fold(self, items: list[Note], into: Copy) -> Iterable[Command]:
        notes = [note for note in items if note.types is not None and not note.is_migrated]
        to_read = {note.stream for note in notes if not (_NEWS | {OFFER}).isdisjoint(note.types or ())}
        histories = dict(self._matches.all_readable([*filter(is_match, to_read)], keep=True))
        notices: list[Notice] = []
        for note in notes:
            if (history := histories.get(note.stream)) and not history.match.terms.imported:
                notices += self._of_match(history, note)
            elif is_tournament(note.stream) and any(map(note.may_have, ("round_started", "table_dealt_again"))):
                notices += self._of_round(note)
            if is_tournament(note.stream) and any(map(note.may_have, RULING_TYPES)):
                notices += self._of_tournaments_rulings(note)
            notices += self._of_sanctions(note)
            notices += self._of_rulings(note)
            notices += self._of_offers(note)
        # Erasing an account ends its matches, and must leave no inbox behind.
        known = self._accounts.names({notice.player for notice in notices})
        return self._inboxes.sending([notice for notice in notices if known[notice.player] is not None])

    def _of_match(self, history: History, note: Note) -> Iterator[Notice]:
        if not _NEWS.isdisjoint(note.types or ()):
            for record in history.records[note.after : min(note.seq, history.match.seq)]:
                for player, kind in self._told_of(record.event, history):
                    yield Notice(player, kind, _about(history.match), f"{note.stream} {record.seq}")
                if record.event["type"] == "proposal_answered":
                    yield from _of_refusal(history, record.seq, record.event)

    def _of_offers(self, note: Note) -> Iterator[Notice]:
        """Notices of offers. The note names the players, so any cached copy of the match will do, however old."""
        players = [each.removeprefix(OFFER_TO) for each in note.types or () if each.startswith(OFFER_TO)]
        if not (players or note.may_have(OFFER)):
            return
        if history := self._matches.cached(note.stream) or self._matches.readable(note.stream, keep=True):
            if not players and 0 < note.after < note.seq <= history.match.seq:  # A note that release 1.1 left.
                events = [record.event for record in history.records[note.after : note.seq]]
                players = offered_players(history.at(note.after), history.at(note.seq), events)
            yield from (
                Notice(each, Kind.OFFER, _about(history.match), f"{note.stream} {note.seq}") for each in players
            )

    def _told_of(self, event: Event, history: History) -> list[tuple[str, Kind]]:
        match, creator = history.match, history.match.terms.creator
        # Whoever has muted the creator hears of neither the start nor the end of their challenge.
        invited = [each for each in match.terms.reserved.values() if not self._accounts.has_muted([each], creator)]
        match event["type"]:
            case "match_created" if match.terms.tournament:  # The round's notice tells of it.
                return []
            case "match_created" if creator is None:
                return [(player, Kind.PAIRED) for player in invited]
            case "match_created":
                return [(player, Kind.CHALLENGE) for player in invited if player != creator]
            case "match_ended":
                return [(player, Kind.MATCH_ENDED) for player in dict.fromkeys([*match.players, *invited])]
            case "match_rewound":
                return [(player, Kind.RULING) for player in match.players]
            case "proposal_made":
                return [(str(match.seats[seat].player), Kind.PROPOSAL) for seat in match.other_people(event["seat"])]
        return []

    def _of_sanctions(self, note: Note) -> Iterator[Notice]:
        log = self._operators_log
        for seq, data in log.check.data_in(note, "player_suspended"):
            # An entry of release 1.1 has no effects, and its reason was written for staff.
            if any(each.event["effects"] for each in log.read(seq - 1, 1)):
                about = {"game": "", "tournament": "", "reason": data["reason"]}
                yield Notice(data["player"], Kind.SUSPENDED, about, f"{note.stream} {seq}")
        for seq, data in log.check.data_in(note, "title_removed"):
            with suppress(*UNREADABLE):
                about, touched = self._titled(data)
                yield from (Notice(each, Kind.RULING, about, f"{note.stream} {seq}") for each in touched if each)

    def _titled(self, data: dict[str, Any]) -> tuple[dict[str, str], set[str | None]]:
        """What has lost its title, and its creator and players."""
        if "tournament" in data:
            tournament = self._tournaments.require(data["tournament"])
            about = {"tournament": tournament.id, "game": tournament.terms.game}
            return about, {tournament.terms.creator, *tournament.active}
        if history := self._matches.readable(data["match"]):
            return _about(history.match), {history.match.terms.creator, *history.match.players}
        return {}, set()

    def _of_rulings(self, note: Note) -> Iterator[Notice]:
        for seq, data in self._operators_log.check.data_in(note, *RULING_EVENTS, MATCH_CLOSED):
            history = self._matches.readable(data["match"])  # Of a closed match, only its row is left.
            if row := summarize(history.match) if history else self._index.summaries([data["match"]])[0]:
                about = {"match": row["id"]} | {name: row[name] for name in ("game", "tournament") if name in row}
                for player in filter(None, (seat["player"] for seat in row["seats"])):
                    yield Notice(player, Kind.RULING, about, f"{note.stream} {seq}")

    def _of_tournaments_rulings(self, note: Note) -> Iterator[Notice]:
        try:
            tournament = self._tournaments.require(note.stream)
        except UNREADABLE:
            return
        seated = {table.match: table.players for each in tournament.rounds for table in each.tables}
        for ruling in tournament.rulings:
            if note.after < ruling.seq <= note.seq:
                about = {"tournament": tournament.id, "game": tournament.terms.game, "reason": ruling.reason}
                for player in [ruling.player] if isinstance(ruling, Removal) else seated[ruling.match]:
                    yield Notice(player, Kind.RULING, about, f"{note.stream} {ruling.seq}")

    def _of_round(self, note: Note) -> Iterator[Notice]:
        try:
            tournament = self._tournaments.read(note.stream)
        except UNREADABLE:
            return
        started = (
            [each for each in tournament.rounds if note.after < each.started_seq <= note.seq] if tournament else []
        )
        if tournament:
            about, cause = {"tournament": tournament.id, "game": tournament.terms.game}, f"{note.stream} {note.seq}"
            tables = [(table.replaced or [table])[0] for each in started[-1:] for table in each.tables]
            tables += [
                again
                for before, again in pairwise(tournament.deals)
                if again.dealt_again_at and note.after < before.decided_at <= note.seq
            ]
            for table in tables:
                for player in table.players:
                    yield Notice(player, Kind.ROUND_STARTED, about | {"match": table.match}, cause)
            yield from (
                Notice(player, Kind.ROUND_STARTED, about, cause) for each in started[-1:] for player in each.byes
            )


def _of_refusal(history: History, seq: int, answer: Event) -> Iterator[Notice]:
    if answer["data"]["accept"]:
        return
    match = history.match
    earlier = (record.event for record in reversed(history.records[:seq]))
    made = next(event for event in earlier if event["type"] == "proposal_made")  # One is open at a time.
    if made["seat"] != answer["seat"]:
        proposer, refuser = (str(match.seats[event["seat"]].player) for event in (made, answer))
        until_read = {"by": refuser, "kind": made["data"]["kind"]}
        yield Notice(proposer, Kind.REFUSED, _about(match), f"{match.id} {seq}", until_read)


def _about(match: Match) -> dict[str, str]:
    terms = match.terms
    return {"match": terms.id, "game": terms.game.id} | ({"tournament": terms.tournament} if terms.tournament else {})
