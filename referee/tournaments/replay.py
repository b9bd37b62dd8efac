"""Folds events into a tournament."""

from collections.abc import Iterable

import msgspec

from eonlog.events.records import Event, Head, Record
from eonlog.referee.event_types import EVENT_TYPES, LogKind
from eonlog.referee.tournaments.state import RULING_TYPES, OutOfOrder, Terms, Tournament, require


def tournament_before(created: Event) -> Tournament:
    """What the first event is applied to."""
    require(created["type"] == "tournament_created", "The log does not begin with `tournament_created`.")
    return Tournament(created["match"], msgspec.convert(created["data"], Terms), created["at"])


def apply_event(tournament: Tournament, event: Event, event_hash: str) -> None:
    """In place. After `OutOfOrder`, the tournament must not be used."""
    require(tournament.ended_at is None or event["type"] in RULING_TYPES, "The tournament has ended.")
    kind = EVENT_TYPES[LogKind.TOURNAMENT].get(event["type"])
    if kind is None or kind.settle is None:
        raise OutOfOrder(f"A tournament has no event of the type {event['type']!r:.40}.")
    tournament.head, tournament.at = Head(event["seq"], event_hash), event["at"]
    kind.settle(tournament, event)


def replay(records: Iterable[Record]) -> Tournament | None:
    tournament = None
    for record in records:
        event = record.event
        tournament = tournament or tournament_before(event)
        apply_event(tournament, event, record.hash)
    return tournament
