"""The log of what staff have done. It is chained, signed and stored like a match."""

import secrets
from collections.abc import Callable, Container
from typing import Any, TypeAlias

from eonlog.events.records import CorruptLog, Record, Sealed, new_event
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.damage import Damage
from eonlog.events.store.operators_check import DAMAGE_CLOSED, LOG_RESUMED, End, OperatorsCheck, fingerprint
from eonlog.events.store.streams import Append, Store
from eonlog.events.store.writer import Change, Writer
from eonlog.loop import in_thread, on_loop, try_on_loop

_Acts: TypeAlias = list[tuple[str, dict[str, Any]]]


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
        assert event_type in self._event_types, event_type
        return on_loop(self.run(self.name, [(event_type, data)]))[-1]

    def close_damage(self, data: dict[str, Any]) -> None:
        """The damage that there is now is reported no longer. Any more of it will be."""
        on_loop(self.run(self.name, []))  # A damaged end then has an entry, which the fingerprint can name.
        self.note(DAMAGE_CLOSED, data | {"fingerprint": fingerprint(self.check.entries())})
        Damage(self.store.redis).clear(self.name)

    def last(self) -> Record | None:
        return self.store.last(self.name)

    def read(self, after: int = 0, limit: int | None = None) -> list[Record]:
        return self.store.page(self.name, after, limit)

    async def current(self, stream: str) -> End:
        return await in_thread(self._end)

    async def draft(self, state: End, command: _Acts) -> Change[list[Record]]:
        head, records = state.head, []
        now = await try_on_loop(self._now)  # The clock asks Redis once a second.
        at = max(now, state.last.event["at"] if state.last and self.check.is_ours(state.last) else 0)
        for act in [(LOG_RESUMED, {"cause": state.fault.cause}), *command] if state.fault else command:
            records.append(self.keyring.sign(Sealed.of(new_event(self.name, head, at, secrets.token_hex(16), *act))))
            head = records[-1].head
        lost = state.head.seq - state.length
        append = Append(self.name, state.head, records, lost_events=lost, stored_head=state.stored_head)
        return Change(append if records else None, lambda: records)

    def _end(self) -> End:
        end = self.check.end()
        if end.fault:
            Damage(self.store.redis).note(self.name, CorruptLog(self.name, *end.fault))
        return end
