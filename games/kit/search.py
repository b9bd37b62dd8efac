"""Choosing by play-outs. The budget is counted in play-outs, never in time, so that a seed repeats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeVar

from eonlog.games.kit.game import Bot, Game, Sight
from eonlog.games.kit.prompts import Answer

S = TypeVar("S")
Deal = TypeVar("Deal")
Choice = TypeVar("Choice")

_HURRIED_PLAYOUTS = 2


@dataclass(frozen=True)
class Searcher:
    """A bot with a budget. `choose` gets what any bot gets, and the play-outs that it may spend on this decision."""

    choose: Callable[[Sight[Any, Any], Random, int], Answer | None]
    playouts: int

    def __call__(self, sight: Sight[Any, Any], random: Random) -> Answer | None:
        return self.choose(sight, random, self.playouts)


def hurried(game: Game[S]) -> Game[S]:
    """The game with each searcher on the least budget that still runs its search: for checks, not for strength."""

    def cut(bot: Bot) -> Bot:
        return replace(bot, playouts=_HURRIED_PLAYOUTS) if isinstance(bot, Searcher) else bot

    return replace(game, bots={level: cut(bot) for level, bot in game.bots.items()})


def best_choice(
    choices: Sequence[Choice],
    deal: Callable[[Random], Deal],
    worth: Callable[[Deal, Choice, Random], float],
    playouts: int,
    random: Random,
) -> Choice:
    """The choice that is worth most on average, after at most `playouts` calls of `worth`.

    All choices meet the same deals and the same chance, so `worth` must leave its deal as it is: `clone` it. The worse
    half is dropped after each round. List the likeliest first: they win ties, and a small budget tries only them.
    """
    left = list(range(min(len(choices), max(1, playouts))))
    totals = [0.0] * len(left)
    while len(left) > 1 and playouts >= len(left):
        rounds = (len(left) - 1).bit_length()
        for _ in range(max(1, playouts // rounds // len(left))):
            dealt, seed = deal(random), random.getrandbits(32)
            for index in left:
                totals[index] += worth(dealt, choices[index], Random(seed))
            playouts -= len(left)
        left = sorted(left, key=lambda index: (-totals[index], index))[: (len(left) + 1) // 2]
    return choices[left[0]]
