"""What a rule works at."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.effects import Effect, StoredEffect, store

S = TypeVar("S")


class Table(Generic[S]):
    """A working state, with the match's chance. Rules read `state`, and change it only through `emit`."""

    def __init__(self, state: S, chance: Chance) -> None:
        self.state = state
        self.effects: list[StoredEffect] = []
        self._chance = chance

    def emit(self, effect: Effect[S]) -> None:
        """Record an effect and apply it at once, so that the next line of a rule sees its result."""
        self.effects.append(store(effect))
        effect.apply(self.state)

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        """The cards in a random order, top first. Put the result in an effect: a replay draws no chance."""
        return tuple(self._chance.shuffle(cards))

    def below(self, limit: int) -> int:
        """A random number from 0 to `limit - 1`."""
        return self._chance.below(limit)
