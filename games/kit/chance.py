"""All of a match's chance, derived from its seed and its players' entropy as docs/reference/proof.md sets out."""

import hmac
import struct
from collections.abc import Iterable, Iterator
from itertools import count

_RANGE = 2**32


def chance_key(seed: bytes, match_id: str, entropies: Iterable[str]) -> bytes:
    parts = [text.encode() for text in (match_id, *entropies)]
    return hmac.digest(seed, b"".join(len(part).to_bytes(4, "big") + part for part in parts), "sha256")


class Chance:
    """Each call of `below` or `shuffle` is one use; `uses` counts them from the start of the match."""

    def __init__(self, key: bytes, uses: int = 0) -> None:
        self._key = key
        self.uses = uses

    def below(self, limit: int) -> int:
        return _below(self._next_use(), limit)

    def shuffle(self, cards: Iterable[str]) -> list[str]:
        """The cards in a new order, top first. The order in which they are given does not matter."""
        words = self._next_use()
        pile = sorted(cards)
        for index in range(len(pile) - 1, 0, -1):
            other = _below(words, index + 1)
            pile[index], pile[other] = pile[other], pile[index]
        return pile

    def _next_use(self) -> Iterator[int]:
        self.uses += 1
        return _words(self._key, self.uses - 1)


def _words(key: bytes, use: int) -> Iterator[int]:
    for block in count():
        yield from struct.unpack(">8I", hmac.digest(key, struct.pack(">QQ", use, block), "sha256"))


def _below(words: Iterator[int], limit: int) -> int:
    if not 0 < limit <= _RANGE:
        raise ValueError(f"cannot draw a number below {limit}")
    fair = _RANGE - _RANGE % limit
    return next(word for word in words if word < fair) % limit
