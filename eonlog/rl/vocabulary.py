"""The words in which answers are given. An action of the environment is the index of one."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from string import ascii_lowercase

import msgspec

BASE = 100
"""The numbers below it are words, each at its own index."""

_CONTROL_WORDS = ("<done>", "<wait>", "<end>", "<minus>", "<long>", "<code>")
DONE, WAIT, END, MINUS, LONG, CODE = range(BASE, BASE + len(_CONTROL_WORDS))
_FIXED = (*map(str, range(BASE)), *_CONTROL_WORDS, *ascii_lowercase, ":", "-")

_LETTER = r"[^\W\d]"
_PIECE = rf"{_LETTER}+(?:-{_LETTER}+)*|[1-9]?[0-9]|."
_CODE_DIGITS = 4
_MOST_REMEMBERED = 20_000


class Vocabulary(msgspec.Struct, dict=True):
    """`catalogue` has the pack's ids, and `others` the further words that the game's prompts were seen to use."""

    catalogue: tuple[str, ...]
    others: tuple[str, ...] = ()

    def widened_for(self, names: Iterable[str]) -> "Vocabulary":
        pieces = {piece for name in names for piece in self._pieces.findall(name)}
        return Vocabulary(self.catalogue, tuple(sorted(pieces.difference(self.words).union(self.others))))

    @cached_property
    def words(self) -> Sequence[str]:
        return tuple(dict.fromkeys((*_FIXED, *self.catalogue, *self.others)))

    def spell(self, name: str) -> tuple[int, ...]:
        """Any text has a spelling of its own: `focus:red-dwarf-3` is `focus`, `:`, `red-dwarf`, `-`, `3`, `<end>`."""
        if name not in self._spelled:
            if len(self._spelled) >= _MOST_REMEMBERED:
                self._spelled.clear()
            self._spelled[name] = (*(word for piece in self._pieces.findall(name) for word in self._known(piece)), END)
        return self._spelled[name]

    def _known(self, piece: str) -> list[int]:
        if piece in self._index:
            return [self._index[piece]]
        if len(piece) > 1:
            return [word for letter in piece for word in self._known(letter)]
        return [CODE, *(ord(piece) // BASE**place % BASE for place in reversed(range(_CODE_DIGITS)))]

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        ids = "|".join(map(re.escape, sorted(filter(None, self.catalogue), key=len, reverse=True)))
        return re.compile(rf"(?:{ids})(?!\w|-{_LETTER})|{_PIECE}" if ids else _PIECE, re.DOTALL)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words) if word not in _CONTROL_WORDS}

    @cached_property
    def _spelled(self) -> dict[str, tuple[int, ...]]:
        return {}
