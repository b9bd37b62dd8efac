"""Verifier keys and cosignatures: C2SP `signed-note` and `tlog-cosignature`, with Ed25519."""

import re
from base64 import b64decode, b64encode
from enum import IntEnum
from typing import NamedTuple, Self

from eonlog.events.ledger.checkpoints import note_key_id, split_note
from eonlog.events.signing.signatures import SigningKey, is_signed

NAME = r"[^\s+\x00-\x1f\x7f\ud800-\udfff]{1,200}"
"""A pattern for the name of a log's or a witness's key."""

_BASE64 = r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_VERIFIER_KEY = re.compile(rf"({NAME})\+([0-9a-fA-F]{{8}})\+({_BASE64})")


class BadVerifierKey(ValueError):
    """Its message completes a sentence whose subject is the key."""


class UnknownKind(BadVerifierKey):
    """The key is well formed, but for an algorithm other than Ed25519."""


class Signer(IntEnum):
    """The byte that a verifier key's material starts with."""

    LOG = 0x01
    WITNESS = 0x04


class VerifierKey(NamedTuple):
    name: str
    signer: Signer
    public_key: str

    @classmethod
    def parse(cls, text: str, signer: Signer) -> Self:
        if not (parts := _VERIFIER_KEY.fullmatch(text)):
            raise BadVerifierKey("is not an Ed25519 verifier key, of the form NAME+ID+BASE64")
        material = b64decode(parts[3])
        key = cls(parts[1], signer, b64encode(material[1:]).decode())
        has_its_id = key.id.hex() == parts[2].lower()
        # If the id fits, the key is Ed25519 with a typo in its first letters. That is an error, not a key to skip.
        if material[0] not in list(Signer) and not has_its_id:
            raise UnknownKind(f"is of the type {material[0]}, and Eonlog knows only Ed25519")
        if material[0] != signer:
            raise BadVerifierKey(f"is not a {signer.name.lower()}'s: its type is {material[0]}, not {signer.value}")
        if not has_its_id or len(material) != 33:
            raise BadVerifierKey("is mistyped: its id does not go with its name and its key")
        return key

    @property
    def id(self) -> bytes:
        return note_key_id(self.name, self.public_key, self.signer)

    @property
    def text(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(bytes([self.signer]) + b64decode(self.public_key)).decode()}"


class Cosignature(NamedTuple):
    line: str
    time: int
    """Seconds since 1970, by the witness's clock."""


def cosign(name: str, key: SigningKey, note: str, time: int) -> str:
    """A signature line, with its newline."""
    signature = b64decode(key.sign(_cosigned_text(split_note(note)[0], time)))
    key_id = VerifierKey(name, Signer.WITNESS, key.public_key).id
    return f"— {name} {b64encode(key_id + time.to_bytes(8) + signature).decode()}\n"


def lines_naming(witness: VerifierKey, lines: list[str]) -> list[str]:
    """The signature lines that claim to be this witness's."""
    return [line for line in lines if _material(witness, line)]


def cosignature_by(witness: VerifierKey, text: str, lines: list[str]) -> Cosignature | None:
    """The witness's latest cosignature of a checkpoint's text. None if any of these lines in its name is false."""
    found = []
    for line in lines_naming(witness, lines):
        material = _material(witness, line)
        time, signature = int.from_bytes(material[4:12]), b64encode(material[12:]).decode()
        if not is_signed(witness.public_key, _cosigned_text(text, time), signature):
            return None
        found.append(Cosignature(line, time))
    return max(found, key=lambda each: each.time, default=None)


def _material(witness: VerifierKey, line: str) -> bytes:
    """The decoded bytes of a signature line. Empty unless the line has this witness's name and key id."""
    if not line.startswith(start := f"— {witness.name} "):
        return b""
    try:
        material = b64decode(line.removeprefix(start), validate=True)
    except ValueError:
        return b""
    return material if material.startswith(witness.id) else b""


def _cosigned_text(text: str, time: int) -> bytes:
    return f"cosignature/v1\ntime {time}\n{text}".encode()
