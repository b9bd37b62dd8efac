"""Encrypted cursors. A page that ends early ends at a match that it does not show, and which may be private."""

import hmac
from dataclasses import dataclass

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from eonlog.events.signing.keyring import Keyring
from eonlog.referee.refusals import InvalidRequest

_SEALED = f"{0:015}|sealed_"
"""The start of an encrypted cursor, which has the form of any other."""


@dataclass(frozen=True)
class Cursors:
    keyring: Keyring

    def seal(self, place: str) -> str:
        return _SEALED + self._box().encrypt(place.encode()).hex()

    def place_in(self, cursor: str | None) -> str | None:
        if cursor is None or not cursor.startswith(_SEALED):
            return cursor
        try:
            return self._box().decrypt(bytes.fromhex(cursor.removeprefix(_SEALED))).decode()
        except (ValueError, CryptoError):
            raise InvalidRequest.about("cursor", "It is not whole, or has expired. Begin the list again.") from None

    def _box(self) -> SecretBox:
        return SecretBox(hmac.digest(self.keyring.signing_key.secret, b"eonlog/cursors", "sha256"))
