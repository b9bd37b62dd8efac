"""Ed25519 keys and signatures, in the text forms that logs use."""

from base64 import b64decode, b64encode
from functools import lru_cache
from hashlib import sha256

import nacl.signing
from nacl.exceptions import BadSignatureError

_FIELD = 2**255 - 19
_ORDER_8 = 0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7
_SMALL_ORDER = frozenset({0, 1, _FIELD - 1, _ORDER_8, _FIELD - _ORDER_8})
"""The y coordinates of the eight points of small order."""


def key_id(public_key: str) -> str:
    return sha256(b64decode(public_key, validate=True)).hexdigest()[:16]


def is_signed(public_key: str, text: bytes, sig: str) -> bool:
    """Whether the signature holds.

    libsodium refuses points of small order, with which a signer could make two verifiers disagree.
    """
    try:
        raw = b64decode(sig, validate=True)
        _verifier(public_key).verify(text, raw)
    except (BadSignatureError, ValueError):
        return False
    # The last letter of base64 has spare bits, which would let one signature be spelled in several ways.
    return b64encode(raw).decode() == sig


@lru_cache(256)
def _verifier(public_key: str) -> nacl.signing.VerifyKey:
    return nacl.signing.VerifyKey(b64decode(public_key, validate=True))


def is_strong_key(public_key: str) -> bool:
    """Whether a key that someone else chose is safe. If it is a point of small order, anyone can sign under it."""
    try:
        raw = b64decode(public_key, validate=True)
    except ValueError:
        return False
    return len(raw) == 32 and b64encode(raw).decode() == public_key and not _is_weak_point(raw)


def _is_weak_point(encoded: bytes) -> bool:
    y = int.from_bytes(encoded, "little") % 2**255
    return y >= _FIELD or y in _SMALL_ORDER


class SigningKey:
    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._key = nacl.signing.SigningKey(secret)
        self.public_key = b64encode(bytes(self._key.verify_key)).decode()
        self.id = key_id(self.public_key)

    def sign(self, text: bytes) -> str:
        return b64encode(self._key.sign(text).signature).decode()
