"""The log of what staff have done. It is chained, signed and stored like a match."""

import secrets
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from eonlog.events.records import CorruptLog, Head, Record, Sealed, new_event
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.damage import Damage
from eonlog.events.store.operators_check import DAMAGE_CLOSED, LOG_RESUMED, End, OperatorsCheck, fingerprint
from eonlog.events.store.streams import Append, Store
from eonlog.events.store.writer import Change, Writer
from eonlog.loop import in_thread, on_loop, try_on_loop

_RECENT = 250


class Act(NamedTuple):
    type: str
    data: dict[str, Any]
    effects: Sequence[dict[str, Any]] = ()
    """What the act does. Each effect has a `type`."""


class _Acts(NamedTuple):
    acts: Sequence[Act]
    after: Head | None = None
    """If given, the acts are written only if the log still ends there."""


class OperatorsLog(Writer[End, _Acts, list[Record]]):
    name = OPERATORS_LOG

    def __init__(self, store: Store, keyring: Keyring, now: Callable[[], int], event_types: Container[str]) -> None:
        super().__init__(store)
        self.keyring = keyring
        self.check = OperatorsCheck(store, keyring)
        self._now = now
        self._event_types = event_types

    def note(self, event_type: str, data: dict[str, Any]) -> Record:
        """Append after whatever is there. A damaged log goes on, since operators must be able to act."""
        return on_loop(self.run(self.name, _Acts([Act(event_type, data)])))[-1]

    def end(self) -> Head:
        return self.check.end().head

    def note_after(self, end: Head, acts: Sequence[Act]) -> list[Record]:
        """Append the acts together, if the log still ends at `end`.

        Otherwise nothing is written, and the list is empty.
        """
        return on_loop(self.run(self.name, _Acts(acts, end)))

    def since(self, after: int) -> Iterator[Record]:
        """The records after that `seq`, newest first and unchecked."""
        return takewhile(lambda record: record.seq > after, (record for _, record in self.check.stored()))

    def has(self, act: Act, after: int | None = None) -> bool:
        """Whether the act is in the log after that `seq`, or, with none given, among the recent entries."""
        newer = self.since(self.end().seq - _RECENT if after is None else after)
        return any(self.check.data_of(record, act.type) == act.data for record in newer)

    def close_damage(self, data: dict[str, Any]) -> None:
        """Stop reporting the damage that there is now. Any further damage will be reported."""
        # If the end is damaged, this adds an entry for the fingerprint to name.
        on_loop(self.run(self.name, _Acts([])))
        self.note(DAMAGE_CLOSED, data | {"fingerprint": fingerprint(self.check.entries())})

    def last(self) -> Record | None:
        return self.store.last(self.name)

    def read(self, after: int = 0, limit: int | None = None) -> list[Record]:
        return self.store.page(self.name, after, limit)

    async def current(self, stream: str) -> End:
        return await in_thread(self._end)

    async def draft(self, state: End, command: _Acts) -> Change[list[Record]]:
        head, records = state.head, list[Record]()
        if command.after not in (None, head):
            return Change(None, list)
        now = await try_on_loop(self._now)  # The clock asks Redis once a second.
        at = max(now, state.last.event["at"] if state.last and self.check.is_ours(state.last) else 0)
        assert all(act.type in self._event_types for act in command.acts), command.acts
        for act in [Act(LOG_RESUMED, {"cause": state.fault.cause}), *command.acts] if state.fault else command.acts:
            event = new_event(self.name, head, at, secrets.token_hex(16), act.type, act.data)
            records.append(self.keyring.sign(Sealed.of(event | {"effects": [*act.effects]})))
            head = records[-1].head
        lost = state.head.seq - state.length
        append = Append(self.name, state.head, records, lost_events=lost, stored_head=state.stored_head)
        return Change(append if records else None, lambda: records)

    def _end(self) -> End:
        end = self.check.end()
        if end.fault:
            Damage(self.store.redis).note(self.name, CorruptLog(self.name, *end.fault))
        return end
