"""What each index means, in actions and in observations."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, SupportsIndex, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from eonlog.games.kit import Answer, Game, Pack, Sight
from eonlog.games.kit.game import Bot
from eonlog.games.registry import installed_games
from eonlog.rl import surveying
from eonlog.rl.answering import PARTS, Answering
from eonlog.rl.episodes import Terms
from eonlog.rl.shapes import Array, Place
from eonlog.rl.vocabulary import Vocabulary

Mask: TypeAlias = NDArray[np.int8]
Policy: TypeAlias = Callable[[Array, Mask], SupportsIndex]
"""Chooses an action, given an observation and its action mask."""

BOUND = 1024.0
"""Observations are clipped to this, either way."""
POSITIONS = 3000
_PICKS_SCALE = 8

_surveyed: dict[tuple[Any, ...], "Encoding"] = {}


class Encoding(msgspec.Struct, dict=True, tag="eonlog-rl/1", tag_field="format"):
    """For one game, number of seats, choice of options and pack. Keep it with a trained policy."""

    game: str
    seats: int
    options: dict[str, Any]
    pack_hash: str
    vocabulary: Vocabulary
    view: Place

    @classmethod
    def survey(
        cls,
        game: str | Game[Any],
        seats: int = 2,
        *,
        options: Mapping[str, Any] | None = None,
        pack: Pack[Any] | None = None,
        bots: Sequence[str | Bot] = ("random",),
        positions: int = POSITIONS,
    ) -> "Encoding":
        """Play whole matches from fixed seeds until they had this many positions, and make room for all they showed."""
        terms = Terms.checked(game, seats, options, pack)
        if positions < 1 or not bots:
            raise ValueError("A survey needs at least one position and one bot.")
        key = (terms.game, seats, repr(terms.options), terms.pack_hash, tuple(bots), positions)
        if key not in _surveyed:
            vocabulary, shape = surveying.survey(terms, list(map(terms.bot, bots)), positions)
            _surveyed[key] = cls(terms.game.id, seats, terms.options, terms.pack_hash, vocabulary, shape)
        return _surveyed[key]

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Encoding":
        try:
            return msgspec.json.decode(Path(path).read_bytes(), type=cls)
        except msgspec.DecodeError as error:
            raise ValueError(f"{path} is not a saved encoding: {error}") from None

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(msgspec.json.encode(self))

    @property
    def words(self) -> Sequence[str]:
        """What each action means."""
        return self.vocabulary.words

    @cached_property
    def features(self) -> Sequence[str]:
        """What each number of an observation means."""
        return (
            *self.view.features("view"),
            *(f"seat={seat}" for seat in range(self.seats)),
            *("asked", "optional", f"needed/{_PICKS_SCALE}", f"room/{_PICKS_SCALE}"),
            *(f"{part}:count({word})" for part in PARTS for word in self.words),
        )

    def observe(self, seat: int, view: Mapping[str, Any], answering: Answering | None) -> tuple[Array, Mask]:
        """The observation and the action mask. They are made from these arguments, and so can leak nothing else."""
        out, mask = np.zeros(len(self.features), np.float32), np.zeros(len(self.words), np.int8)
        self.view.fill(view, out)
        out[self.view.size + seat] = 1
        if answering:
            at = self.view.size + self.seats
            head = (1, answering.prompt.optional, answering.needed / _PICKS_SCALE, answering.room / _PICKS_SCALE)
            out[at : at + len(head)] = head
            for part, counts in zip(PARTS, out[at + len(head) :].reshape(len(PARTS), -1), strict=True):
                for word in answering.parts[part]:
                    counts[word] += 1
            mask[answering.allowed] = 1
        return out.clip(-BOUND, BOUND, out=out), mask

    def bot(self, policy: Policy) -> Bot:
        """The policy as a bot of the kit's form. It is shown just what the environment would show it."""
        game = installed_games().get(self.game)

        def play(sight: Sight[Any, Any], random: Random) -> Answer | None:
            # A sight does not name its game, but the type of its pack tells.
            if game and not isinstance(sight.pack, game.pack.contents):
                raise ValueError(f"This policy is for {self.game}, and this match is of another game.")
            if sight.seat >= self.seats:
                raise ValueError(f"This policy is for {self.seats} seats of {self.game}, so not for seat {sight.seat}.")
            answering = Answering(self.vocabulary, sight.prompt)
            while answering.allowed:
                answering.say(policy(*self.observe(sight.seat, sight.view, answering)))
            return answering.answer

        return play

    def __deepcopy__(self, _: object) -> "Encoding":
        return self
