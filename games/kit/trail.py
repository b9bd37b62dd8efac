"""The steps of a match that still stand, from which the table before any of them can be laid again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import msgspec

from eonlog.games.kit.cloning import clone
from eonlog.games.kit.effects import StoredEffect
from eonlog.games.kit.game import Game

_STEPS_BETWEEN_STATES = 32


@dataclass(frozen=True, slots=True, eq=False)
class Trail:
    """One step, linked to the one before. It never changes, so all of a match's positions share their common past."""

    seq: int
    mover: int | None
    """The seat, if the step is a player's own action."""
    _effects: bytes = field(repr=False)
    _state: Any = field(repr=False)
    """The table after the step. Only some steps keep it, as it takes far more memory than their effects."""
    _length: int
    previous: "Trail | None" = field(repr=False)

    @classmethod
    def begin(cls, seq: int, state: Any) -> "Trail":
        return cls(seq, None, b"[]", clone(state), 0, None)

    def then(self, seq: int, mover: int | None, effects: Sequence[StoredEffect], state: Any) -> "Trail":
        """With one more step, whose effects have led to `state`."""
        length = self._length + 1
        kept = None if length % _STEPS_BETWEEN_STATES else clone(state)
        return Trail(seq, mover, msgspec.json.encode(effects), kept, length, self)

    @property
    def effects(self) -> list[StoredEffect]:
        effects: list[StoredEffect] = msgspec.json.decode(self._effects)
        return effects

    def backwards(self) -> Iterator["Trail"]:
        step: Trail | None = self
        while step:
            yield step
            step = step.previous

    def last_move_of(self, seat: int) -> "Trail | None":
        return next((step for step in self.backwards() if step.mover == seat), None)

    def back_to(self, seq: int) -> "Trail":
        """Without the steps that came after that event."""
        return next(step for step in self.backwards() if step.seq <= seq)

    def after(self, seq: int) -> list["Trail"]:
        """The steps that came after that event, in order."""
        return list(takewhile(lambda step: step.seq > seq, self.backwards()))[::-1]

    def table(self, game: Game[Any]) -> Any:
        """The state after this step, which the caller may change."""
        later = []
        for step in self.backwards():
            if step._state is not None:
                break
            later.append(step)
        state = clone(step._state)
        for step in reversed(later):
            for effect in step.effects:
                game.evolve(state, effect)
        return state
