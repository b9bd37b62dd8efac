"""The file that names witnesses, and whether enough of them have cosigned a checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from eonlog.events.ledger.checkpoints import split_note
from eonlog.events.ledger.witnessing.cosignatures import (
    BadVerifierKey,
    Signer,
    UnknownKind,
    VerifierKey,
    cosignature_by,
    lines_naming,
)
from eonlog.text import decode

MOST_WITNESSES = 32
_MOST_BYTES = 2**16


class BadWitnessFile(ValueError):
    pass


class Witness(NamedTuple):
    key: VerifierKey
    url: str
    """The prefix of the witness's URLs, with no slash at the end."""


def read_witnesses(path: Path, warn: Callable[[str], None] = lambda _: None) -> list[Witness]:
    """The witnesses in a file. Each line has a verifier key and a URL.

    Blank lines and those that start with # are skipped. So is a key of an unknown kind, with a call to `warn`.
    """
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise BadWitnessFile(f"{path} is larger than the limit of {_MOST_BYTES // 1024} KiB.")
        lines = decode(data).splitlines()
    except OSError as error:
        raise BadWitnessFile(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise BadWitnessFile(f"{path} is not text in UTF-8 or UTF-16 (byte {error.start}).") from None
    witnesses: dict[str, Witness] = {}
    for number, words in enumerate(map(str.split, lines), 1):
        if words and not words[0].startswith("#"):
            try:
                witness = _witness(words, f"Line {number} of {path}")
            except UnknownKind as error:
                warn(f"Line {number} of {path} is passed over, and counts towards no quorum: its key {error}.")
                continue
            if witness.key.public_key in witnesses:  # It would count twice towards a quorum.
                raise BadWitnessFile(f"Line {number} of {path} has the same key as an earlier line.")
            witnesses[witness.key.public_key] = witness
            if len(witnesses) > MOST_WITNESSES:
                raise BadWitnessFile(f"{path} names more than the limit of {MOST_WITNESSES} witnesses.")
    return list(witnesses.values())


def _witness(words: list[str], place: str) -> Witness:
    if len(words) != 2:
        raise BadWitnessFile(f"{place} must hold a witness's verifier key, a space, and its URL.")
    try:
        key = VerifierKey.parse(words[0], Signer.WITNESS)
    except UnknownKind:
        raise
    except BadVerifierKey as error:
        raise BadWitnessFile(f"{place} has a key that {error}.") from None
    try:
        url = urlsplit(words[1])
        is_prefix = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_prefix = False
    if not is_prefix or not words[1].isprintable() or {"?", "#", "@"} & set(words[1]):
        raise BadWitnessFile(f"{place} needs a URL such as https://witness.example/path, with no query or password.")
    return Witness(key, words[1].rstrip("/"))


@dataclass(frozen=True)
class Count:
    """Who has cosigned one checkpoint, by name."""

    needed: int
    cosigned: list[str]
    missing: list[str]
    forged: list[str]
    """Witnesses named by a signature line that they did not sign. One such line makes the whole note invalid."""
    stale: list[str]

    @property
    def is_enough(self) -> bool:
        return len(self.cosigned) >= self.needed and not self.forged

    def explain(self) -> str:
        groups = {"No cosignature": self.missing, "A false cosignature": self.forged, "Too old": self.stale}
        causes = [f"{cause}: {', '.join(names)}." for cause, names in groups.items() if names]
        return " ".join([f"{len(self.cosigned)} of the {self.needed} witnesses needed have cosigned.", *causes])


@dataclass(frozen=True)
class Quorum:
    witnesses: Sequence[Witness]
    needed: int

    def count(self, note: str | None, since: float = 0) -> Count:
        """Who has cosigned a note. A cosignature counts only if it was made at or after `since`, in seconds."""
        text, lines = split_note(note) if note else ("", [])
        count = Count(self.needed, [], [], [], [])
        for key, _ in self.witnesses:
            if found := cosignature_by(key, text, lines):
                (count.cosigned if found.time >= since else count.stale).append(key.name)
            else:
                (count.forged if lines_naming(key, lines) else count.missing).append(key.name)
        return count
