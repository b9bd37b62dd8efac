"""Ed25519 keys and signatures, in the text forms that logs use."""

from base64 import b64decode, b64encode
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey


def key_id(public_key: str) -> str:
    return sha256(b64decode(public_key, validate=True)).hexdigest()[:16]


def is_signed(public_key: str, text: bytes, sig: str) -> bool:
    try:
        raw = b64decode(sig, validate=True)
        Ed25519PublicKey.from_public_bytes(b64decode(public_key, validate=True)).verify(raw, text)
    except (InvalidSignature, ValueError):
        return False
    # The last letter of base64 has spare bits, which would let one signature be spelled in several ways.
    return b64encode(raw).decode() == sig


class SigningKey:
    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._key = Ed25519PrivateKey.from_private_bytes(secret)
        self.public_key = b64encode(self._key.public_key().public_bytes_raw()).decode()
        self.id = key_id(self.public_key)

    def sign(self, text: bytes) -> str:
        return b64encode(self._key.sign(text)).decode()
