"""Ids of matches and accounts."""

import secrets
from hashlib import sha256

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_LENGTH = 12


def new_id(prefix: str) -> str:
    return _spell(prefix, secrets.token_bytes(_LENGTH))


def id_from(prefix: str, text: str) -> str:
    return _spell(prefix, sha256(text.encode()).digest())


def _spell(prefix: str, source: bytes) -> str:
    return f"{prefix}_{''.join(_ALPHABET[byte % len(_ALPHABET)] for byte in source[:_LENGTH])}"
