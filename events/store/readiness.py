"""Whether an action could be stored now."""

from dataclasses import dataclass

from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Store


@dataclass(frozen=True)
class Readiness:
    store: Store
    keyring: Keyring

    def require(self) -> None:
        """Raises what an action would meet: a `KeyringError`, or one of Redis's."""
        self.keyring.refresh()
        self.store.rehearse()
