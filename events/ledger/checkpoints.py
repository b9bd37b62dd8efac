"""Checkpoints: the ledger's size and root, signed with Ed25519, as a C2SP `tlog-checkpoint` in a `signed-note`."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from eonlog.events.signing.signatures import SigningKey, is_signed

_ED25519 = 0x01
_NOTE = re.compile(
    r"(?P<text>(?P<origin>[^\x00-\x1f]+)\n(?P<size>0|[1-9][0-9]{0,18})\n(?P<root>[A-Za-z0-9+/]{43}=)\n"
    r"(?:[^\x00-\x1f]+\n)*)\n(?P<signatures>(?:— [^\s+]+ [A-Za-z0-9+/=]+\n){1,100})"
)


class BadCheckpoint(ValueError):
    pass


def leaf_of(match: str, seq: int, event_hash: str) -> bytes:
    """What the ledger's tree holds of a finished match or tournament, or of a ruling after a tournament's end."""
    return f"{match}\n{seq}\n{event_hash}\n".encode()


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"

    def signed(self, key: SigningKey) -> str:
        """The checkpoint as a signed note. The key's name in the note is the origin."""
        signature = note_key_id(self.origin, key.public_key) + b64decode(key.sign(self.text.encode()))
        return f"{self.text}\n— {self.origin} {b64encode(signature).decode()}\n"


def note_key_id(name: str, public_key: str, kind: int = _ED25519) -> bytes:
    return sha256(f"{name}\n".encode() + bytes([kind]) + b64decode(public_key)).digest()[:4]


def split_note(note: str) -> tuple[str, list[str]]:
    """The text that is signed, and the signature lines."""
    parts = _parse(note)
    return parts["text"], parts["signatures"].splitlines()


def read_checkpoint(note: str) -> Checkpoint:
    """What a note says, whoever signed it."""
    parts = _parse(note)
    return Checkpoint(parts["origin"], int(parts["size"]), b64decode(parts["root"]))


def open_checkpoint(note: str, public_keys: Iterable[str]) -> Checkpoint:
    """As `open_note`, for an Eonlog ledger, whose keys have its origin as their name."""
    origin = read_checkpoint(note).origin
    return open_note(note, [(origin, public_key) for public_key in public_keys])


def open_note(note: str, keys: Iterable[tuple[str, str]]) -> Checkpoint:
    """The checkpoint in a note, if one of these keys signed it and no signature in their names is false.

    Each key is a name and a public key. Other signatures, such as a witness's, are ignored.
    """
    text, lines = split_note(note)
    known = {(name, note_key_id(name, public_key)): public_key for name, public_key in keys}
    is_vouched_for = False
    for line in lines:
        _, name, encoded = line.split(" ")
        try:
            signature = b64decode(encoded, validate=True)
        except ValueError:
            raise BadCheckpoint("a signature is not base64") from None
        if public_key := known.get((name, signature[:4])):
            if not is_signed(public_key, text.encode(), b64encode(signature[4:]).decode()):
                raise BadCheckpoint("it has a false signature in the name of a trusted key")
            is_vouched_for = True
    if not is_vouched_for:
        raise BadCheckpoint("it is not signed by a trusted key")
    return read_checkpoint(note)


def _parse(note: str) -> re.Match[str]:
    if parts := _NOTE.fullmatch(note):
        return parts
    raise BadCheckpoint("it is not a checkpoint in a signed note")
