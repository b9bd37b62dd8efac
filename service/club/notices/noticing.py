"""The projection that turns the events of matches and tournaments into notices."""

from collections.abc import Iterable, Iterator, Sequence

from eonlog.events.records import Event
from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.store.feed import OFFER, Note
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.projection import Copy, Source
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.match import Match
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.accounts.records import Accounts
from eonlog.service.club.notices.inboxes import Inboxes, Kind, Notice
from eonlog.service.webhooks.outbox import NOTICE_SPACE

_NEWS = ("match_created", "proposal_made", "match_ended", "round_started", OFFER)
"""A match is not even read for a note with none of these."""
_MARKS = (b'"match_created"', b'"proposal_made"', b'"match_ended"', b'"optional"')
"""An event with none of these, and no offer, is not even parsed."""


class Noticing:
    name = "notices"
    space = NOTICE_SPACE
    keys: Sequence[str] | None = None  # A rebuild would tell everything again.

    def __init__(
        self, feed: Source[Note], inboxes: Inboxes, matches: Matches, tournaments: TournamentLogs, accounts: Accounts
    ) -> None:
        self.follows = feed
        self._inboxes = inboxes
        self._matches = matches
        self._tournaments = tournaments
        self._accounts = accounts

    def fold(self, items: list[Note], into: Copy) -> Iterable[Command]:
        notes = [note for note in items if note.types is not None and not note.migrated_from]
        notes = [note for note in notes if any(map(note.may_have, _NEWS))]
        match_ids = {note.stream for note in notes if is_match(note.stream)}
        histories = dict(self._matches.all_readable([*match_ids], keep=True))
        notices: list[Notice] = []
        for note in notes:
            if (history := histories.get(note.stream)) and not history.match.terms.imported:
                notices += self._of_match(history, note)
            elif is_tournament(note.stream) and note.may_have("round_started"):
                notices += self._of_round(note)
        # Erasing an account ends its matches, and must leave no inbox behind.
        known = self._accounts.names({notice.player for notice in notices})
        return self._inboxes.sending([notice for notice in notices if known[notice.player] is not None])

    def _of_match(self, history: History, note: Note) -> Iterator[Notice]:
        terms = history.match.terms
        about = {"match": terms.id, "game": terms.game.id} | (
            {"tournament": terms.tournament} if terms.tournament else {}
        )
        offers = [f'"{effect.stored_as}"'.encode() for effect in terms.game.offers]
        for record in history.records[note.after : min(note.seq, history.match.seq)]:
            has_offer = any(mark in record.body for mark in offers)
            if has_offer or any(mark in record.body for mark in _MARKS):
                for player, kind in self._told_of(record.event, history, has_offer):
                    yield Notice(player, kind, about, f"{terms.id} {record.seq}")

    def _told_of(self, event: Event, history: History, has_offer: bool) -> list[tuple[str, Kind]]:
        match, creator = history.match, history.match.terms.creator
        invited = [*match.terms.reserved.values()]
        match event["type"]:
            case "match_created" if match.terms.tournament:  # The round's notice tells of it.
                return []
            case "match_created" if creator is None:
                return [(player, Kind.PAIRED) for player in invited]
            case "match_created":
                accounts = filter(None, map(self._accounts.get, invited))
                return [(each.id, Kind.CHALLENGE) for each in accounts if creator not in (each.id, *each.muted)]
            case "match_ended":
                return [(player, Kind.MATCH_ENDED) for player in dict.fromkeys([*match.players, *invited])]
            case "proposal_made":
                others = (number for number, seat in enumerate(match.seats) if not seat.resigned)
                return _rivals(match, event, others, Kind.PROPOSAL)
        offered = {ask["seat"] for ask in event.get("asks", ()) if ask.get("urgency") == "optional"}
        if has_offer:
            before, after = history.at(event["seq"] - 1), history.at(event["seq"])
            asked = (number for number, seat in enumerate(after.seats) if seat.player and seat.question)
            offered |= {number for number in asked if before.prompt(number) != after.prompt(number)}
        return _rivals(match, event, (number for number in offered if not match.seats[number].bot), Kind.OFFER)

    def _of_round(self, note: Note) -> Iterator[Notice]:
        try:
            tournament = self._tournaments.read(note.stream)
        except UNREADABLE:
            return
        started = (
            [each for each in tournament.rounds if note.after < each.started_seq <= note.seq] if tournament else []
        )
        if tournament and started:
            about, cause = {"tournament": tournament.id, "game": tournament.terms.game}, f"{note.stream} {note.seq}"
            for table in started[-1].tables:
                for player in table.players:
                    yield Notice(player, Kind.ROUND_STARTED, about | {"match": table.match}, cause)
            yield from (Notice(player, Kind.ROUND_STARTED, about, cause) for player in started[-1].byes)


def _rivals(match: Match, event: Event, seats: Iterable[int], kind: Kind) -> list[tuple[str, Kind]]:
    """The people in these seats, but not the one whose event it is."""
    players = (match.seats[number].player for number in sorted(seats) if number != event["seat"])
    return [(player, kind) for player in players if player]
