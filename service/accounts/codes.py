"""Secrets that people write down and type in again."""

import secrets
from hashlib import sha256

from eonlog.service.ids import ALPHABET

_SECRET_LETTERS = 20
"""At 5 bits a letter, 100 bits."""
_GROUP = 4
_MISREAD = str.maketrans("oil", "011")


def new_code(beginning: str = "", secret: bytes | None = None) -> str:
    source = (secret or secrets.token_bytes(_SECRET_LETTERS))[:_SECRET_LETTERS]
    letters = beginning + "".join(ALPHABET[byte % len(ALPHABET)] for byte in source)
    return "-".join(letters[at : at + _GROUP] for at in range(0, len(letters), _GROUP))


def letters_of(code: str) -> str:
    """A code in its normal form, so that case, spaces, dashes and letters mistaken for digits do not matter."""
    return "".join(filter(str.isalnum, code)).lower().translate(_MISREAD)


def hash_of(code: str) -> str:
    return sha256(letters_of(code).encode()).hexdigest()
