"""The log of what staff have done. It is chained, signed and stored like a match."""

import secrets
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from eonlog.events.records import CorruptLog, Head, Record, Sealed, new_event
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Append, Store
from eonlog.events.store.writer import Change, Writer
from eonlog.loop import in_thread, on_loop


class _End(NamedTuple):
    head: Head
    lost_events: int
    next_at: int


class OperatorsLog(Writer[_End, tuple[str, dict[str, Any]], Record]):
    name = OPERATORS_LOG

    def __init__(self, store: Store, keyring: Keyring, now: Callable[[], int], event_types: Container[str]) -> None:
        super().__init__(store)
        self.keyring = keyring
        self._now = now
        self._event_types = event_types

    def note(self, event_type: str, data: dict[str, Any]) -> Record:
        """Append after whatever is there. A log that has lost events goes on, and its chain shows the gap."""
        assert event_type in self._event_types, event_type
        return on_loop(self.run(self.name, (event_type, data)))

    def last(self) -> Record | None:
        return self.store.last(self.name)

    def read(self, after: int = 0, limit: int | None = None) -> list[Record]:
        return self.store.page(self.name, after, limit)

    async def current(self, stream: str) -> _End:
        return await in_thread(self._end)

    async def draft(self, state: _End, command: tuple[str, dict[str, Any]]) -> Change[Record]:
        event = new_event(self.name, state.head, state.next_at, secrets.token_hex(16), *command)
        record = self.keyring.sign(Sealed.of(event))
        return Change(Append(self.name, state.head, [record], lost_events=state.lost_events), lambda: record)

    def _end(self) -> _End:
        # The head is read last, so that it is never of an earlier moment than the others.
        length, last, head = self.store.length(self.name), self.last(), self.store.head(self.name)
        if last and last.seq > head.seq:
            raise CorruptLog(self.name, head.seq + 1, "the log goes on past its head")
        return _End(head, head.seq - length, max(self._now(), last.event["at"] if last else 0))
