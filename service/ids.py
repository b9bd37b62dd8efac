"""Ids of matches, accounts and the like: a letter for the kind, an underscore, and 12 characters."""

import secrets
from hashlib import sha256

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
ID_LETTERS = 12


def new_id(prefix: str) -> str:
    return _spell(prefix, secrets.token_bytes(ID_LETTERS))


def id_from(prefix: str, text: str) -> str:
    return _spell(prefix, sha256(text.encode()).digest())


def _spell(prefix: str, source: bytes) -> str:
    return f"{prefix}_{''.join(ALPHABET[byte % len(ALPHABET)] for byte in source[:ID_LETTERS])}"
