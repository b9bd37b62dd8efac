"""A log that needs no game, such as the operators'. It is chained, signed and stored like a match."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eonlog.events.records import FORMAT_VERSION, Event, Head, Record, Sealed
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Append, Store


@dataclass(frozen=True)
class SignedLog:
    name: str
    store: Store
    keyring: Keyring
    now: Callable[[], int]

    def append(self, after: Head, event_type: str, data: dict[str, Any], lost_events: int = 0) -> Record | None:
        """None, with nothing written, if the log's head is not `after`."""
        last = self.last()
        event: Event = {
            "v": FORMAT_VERSION,
            "match": self.name,
            "seq": after.seq + 1,
            "at": max(self.now(), last.event["at"] if last else 0),
            "prev": after.hash,
            "salt": secrets.token_hex(16),
            "type": event_type,
            "seat": None,
            "data": data,
            "effects": [],
        }
        record = self.keyring.sign(Sealed.of(event))
        return record if self.store.append(Append(self.name, after, [record], lost_events=lost_events)) else None

    def note(self, event_type: str, data: dict[str, Any]) -> Record:
        """Append after whatever is there. A log that has lost events goes on, and its chain shows the gap."""
        while True:
            # The length is read first, so that it is never of a later moment than the head.
            length = self.store.length(self.name)
            self.store.move_head_to_last(self.name)
            head = self.store.head(self.name)
            if record := self.append(head, event_type, data, head.seq - length):
                return record

    def last(self) -> Record | None:
        return self.store.last(self.name)

    def read(self, after: int = 0, limit: int | None = None) -> list[Record]:
        return self.store.page(self.name, after, limit)
