"""What a table's match means for its tournament. The workers and the verifier both ask here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

from eonlog.events.records import Head, Record
from eonlog.referee.match import Match
from eonlog.referee.tournaments.state import Result
from eonlog.referee.winners import conduct_of, first_place, is_decided

NO_SHOW = "Not every player sat down in time."
"""The reason with which a table is cancelled. Those who did sit down then share its point."""
CALLED_OFF = "The tournament was cancelled."


@dataclass(frozen=True)
class PlayedTable:
    """All that a tournament needs of a finished match."""

    head: Head
    terms: dict[str, Any]
    ended_at: int
    players: list[str | None]
    """By seat: those who sat down, and did not resign."""
    outcome: dict[str, Any]
    is_no_show: bool
    forfeited: list[int]

    @classmethod
    def of(cls, match: Match, records: Sequence[Record]) -> Self | None:
        if match.outcome is None:
            return None
        cause = records[match.seq - 2].event
        is_no_show = match.state is None and cause["type"] == "match_cancelled" and cause["data"]["reason"] == NO_SHOW
        players = [None if seat.resigned else seat.player for seat in match.seats]
        taken = [number for number, seat in enumerate(match.seats) if seat.player]
        resigned = [number for number, seat in enumerate(match.seats) if seat.resigned]
        conduct = conduct_of([record.event for record in records[: match.seq]], taken, resigned)
        return cls(match.head, match.terms.data, match.at, players, match.outcome, is_no_show, conduct.forfeited)

    def result(self, paired: Sequence[str], version: int) -> Result:
        """In a tournament of version 1, a stand-in's result is its player's."""
        present = [player for player in self.players if player]
        if self.is_no_show:
            return Result(present, [player for player in paired if player not in present], *self.head)
        forfeited = self.forfeited if version >= 2 else []
        if not is_decided(self.outcome["reason"], forfeited):
            return Result([], [], *self.head)
        gone = [seat for seat, player in enumerate(self.players) if not player or seat in forfeited]
        first = first_place(len(self.players), self.outcome["winners"], gone)
        return Result([paired[seat] for seat in first], [], *self.head)


def may_close(absent: Collection[str], withdrawn: Collection[str], now: int, deadline: int) -> bool:
    """Whether a table has waited long enough. Nobody waits for a player who has withdrawn."""
    return now >= deadline or all(player in withdrawn for player in absent)
