"""The ledger, as something that a projection can follow."""

from dataclasses import dataclass
from typing import NamedTuple

from eonlog.events.ledger.entries import Entry, Ledger
from eonlog.projections.rulings import Rulings
from eonlog.referee.tournaments.state import is_tournament
from eonlog.referee.winners import Ruling

_BATCH = 200


class Signed(NamedTuple):
    place: int
    """Its index in the ledger."""
    entry: Entry
    rulings: list[Ruling]


@dataclass(frozen=True)
class SignedEntries:
    """Each match's entry, only as far as the checkpoint: what is signed is not taken back."""

    ledger: Ledger
    rulings: Rulings

    def origin(self) -> str | None:
        signed = self.ledger.checkpoint()
        # A ruling changes what was already folded, so followers must start again.
        return f"{signed.origin} {self.rulings.version()}" if signed else None

    def start(self) -> int:
        return 0

    def read(self, cursor: int) -> tuple[list[Signed], int, bool]:
        size = self._size()
        span = range(cursor, min(size, cursor + _BATCH))
        entries = self.ledger.entries(span)
        rulings = self.rulings.of([entry.match for entry in entries])
        signed = [each for each in map(Signed, span, entries, rulings) if not is_tournament(each.entry.match)]
        return signed, cursor + len(span), span.stop < size

    def unread_since(self, cursor: int) -> int | None:
        unread = self.ledger.entries(range(cursor, min(self._size(), cursor + 1)))
        return unread[0].result.get("ended_at", 0) if unread else None

    def _size(self) -> int:
        signed = self.ledger.checkpoint()
        return signed.size if signed else 0
