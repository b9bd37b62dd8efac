"""The ledger, as something that a projection can follow."""

from dataclasses import dataclass, replace

from eonlog.events.ledger.entries import Entry, Ledger

_BATCH = 200


@dataclass(frozen=True)
class SignedEntries:
    """Each entry with its index, only as far as the checkpoint: what is signed is not taken back."""

    ledger: Ledger

    def origin(self) -> str | None:
        signed = self.ledger.checkpoint()
        # A match that is voided changes what was already folded, so followers must start again.
        return f"{signed.origin} {self.ledger.count_voided()}" if signed else None

    def start(self) -> int:
        return 0

    def read(self, cursor: int) -> tuple[list[tuple[int, Entry]], int, bool]:
        size = self._size()
        span = range(cursor, min(size, cursor + _BATCH))
        entries = self.ledger.entries(span)
        voided = self.ledger.are_voided([entry.match for entry in entries])
        entries = [replace(entry, unrated=True) if void else entry for entry, void in zip(entries, voided, strict=True)]
        return list(zip(span, entries, strict=True)), cursor + len(span), span.stop < size

    def unread_since(self, cursor: int) -> int | None:
        unread = self.ledger.entries(range(cursor, min(self._size(), cursor + 1)))
        return unread[0].result.get("ended_at", 0) if unread else None

    def _size(self) -> int:
        signed = self.ledger.checkpoint()
        return signed.size if signed else 0
