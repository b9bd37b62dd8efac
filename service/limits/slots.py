"""Streams and long polls, each of which holds a slot in this process while it lasts."""

import _socket
import socket
from dataclasses import dataclass
from itertools import islice

from eonlog.service import limits
from eonlog.service.limits import RateLimited, scaled

_MOST_LOOKS = 500
"""Connections looked at before a refusal, which must stay quick."""
_RETRY_SECONDS = 5


@dataclass(frozen=True, eq=False, slots=True)
class Slot:
    holders: tuple[str, ...]
    connection: socket.socket | None
    """None under a server that does not show it."""

    def client_has_gone(self) -> bool:
        if self.connection is None:
            return False
        try:
            # gevent's own socket would wait for data, whatever the flags.
            plain = _socket.socket(fileno=self.connection.fileno())
            try:
                return not plain.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            finally:
                plain.detach()
        except BlockingIOError:
            return False
        except (OSError, ValueError):
            return True


class Slots:
    def __init__(self, factor: float | None) -> None:
        self._factor = factor
        self._held: dict[str, dict[Slot, None]] = {}

    def take(self, address: str, account: str | None, connection: socket.socket | None) -> Slot:
        if self._factor is None:
            return Slot((), connection)
        if account:
            self._require_room(account, scaled(limits.STREAMS_BY_ACCOUNT, self._factor), "This account")
        self._require_room(address, scaled(limits.STREAMS_BY_ADDRESS, self._factor), "Your address")
        slot = Slot((address, account) if account else (address,), connection)
        for holder in slot.holders:
            self._held.setdefault(holder, {})[slot] = None
        return slot

    def free(self, slot: Slot) -> None:
        for holder in slot.holders:
            held = self._held.get(holder, {})
            held.pop(slot, None)
            if not held:
                self._held.pop(holder, None)

    def _require_room(self, holder: str, most: int, who: str) -> None:
        held = self._held.get(holder, {})
        if len(held) < most:
            return
        # A quiet stream learns only at its next write that its client has gone.
        for slot in list(islice(held, _MOST_LOOKS)):
            if slot.client_has_gone():
                self.free(slot)
                return
            held[slot] = held.pop(slot, None)
        raise RateLimited(
            "streams", f"{who} has {most} streams and long polls open, which is the most.", _RETRY_SECONDS
        )
