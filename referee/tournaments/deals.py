"""How a strict tournament holds its matches to its entries."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import msgspec

from eonlog.events.records import Record
from eonlog.referee.strict import Entry, StrictSeat
from eonlog.referee.tournaments.state import Table, Tournament
from eonlog.referee.verification.verdict import CheckName, Fault


def strict_seats(tournament: Tournament, table: Table) -> list[StrictSeat]:
    """There are none in a tournament that is not strict."""
    entries = tournament.signed_entries
    return [
        StrictSeat(entries[player].public_key, entries[player].chain, table.deal_numbers[player])
        for player in (table.players if tournament.terms.strict else [])
    ]


def check_entries(tournament_id: str, records: Sequence[Record], expected_keys: Mapping[str, str]) -> None:
    """`expected_keys` are public keys by player."""
    for record in records:
        if (event := record.event)["type"] == "player_entered":
            player, entry = event["data"]["player"], msgspec.convert(event["data"], Entry)
            if cause := entry.flaw(tournament_id, player):
                raise Fault(CheckName.PLAYERS, record.seq, cause)
            if expected_keys.get(player, entry.public_key) != entry.public_key:
                raise Fault(
                    CheckName.PLAYERS, record.seq, f"{player} enters with another key, not the one that was given."
                )


def is_as_entered(tournament: Tournament, table: Table, terms: Mapping[str, object]) -> bool:
    """Whether a match with these terms is held to its players' entries. A fork's cards were dealt elsewhere."""
    due = [asdict(seat) for seat in strict_seats(tournament, table)]
    return terms.get("strict", []) == due and "parent" not in terms
