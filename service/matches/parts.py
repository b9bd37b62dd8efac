"""Bytes that know which of their parts may be compressed against each other.

A compressed size tells how much of a text repeats. If a rival's name were compressed against a hand, a rival who sees
the sizes could guess at the hand by renaming themselves. So each part has a context, and is compressed only against
parts with the same one.
"""

from collections.abc import Iterable
from typing import TypeAlias

Part: TypeAlias = tuple[str | None, bytes]
"""A context and its bytes. A context of None is never compressed, as when a secret and a rival's text are mixed."""

NO_SECRETS = "no secrets"
"""The context of what belongs to no one match, and holds no hand, invite or token."""


class Parted(bytes):
    """Bytes with their parts. Turning them into plain bytes loses the parts, and so they are sent uncompressed."""

    parts: tuple[Part, ...]
    gzipped: bytes | None = None
    """Once it has been compressed, for a body that is sent many times."""


def parted(*parts: Part) -> Parted:
    whole = Parted(b"".join([data for _, data in parts]))
    whole.parts = parts
    return whole


def parts_of(data: bytes) -> tuple[Part, ...]:
    return data.parts if isinstance(data, Parted) else ((None, data),)


def joined(pieces: Iterable[bytes]) -> Parted:
    return parted(*[part for piece in pieces for part in parts_of(piece)])
