"""Plays a plan's matches on several processes."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from eonlog.games.kit import Pack
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.parallel import in_parallel
from eonlog.simulation.matches import Plan, Summary, play_match

_MATCHES_A_BATCH = 4


@dataclass
class _Player:
    """A game is made of functions that cannot be pickled, so each process looks it up."""

    game_id: str
    document: dict[str, Any]
    terms: dict[str, Any]

    @cached_property
    def plan(self) -> Plan:
        game = GAMES_ON_DEMAND[self.game_id]
        return Plan(game, Pack(game.pack, self.document), **self.terms)

    def __call__(self, numbers: range) -> list[Summary]:
        return [play_match(self.plan, number) for number in numbers]


def play_matches(plan: Plan, processes: int) -> Generator[Summary, None, None]:
    """The matches in their order. With more than one process, the game must be an installed one."""
    numbers = range(plan.matches)
    processes = min(processes, -(-plan.matches // _MATCHES_A_BATCH))
    if processes <= 1:
        yield from (play_match(plan, number) for number in numbers)
        return
    terms = {each.name: getattr(plan, each.name) for each in fields(plan) if each.name not in ("game", "pack")}
    batches = (numbers[first : first + _MATCHES_A_BATCH] for first in numbers[::_MATCHES_A_BATCH])
    with closing(in_parallel(_Player(plan.game.id, plan.pack.document, terms), batches, processes)) as played:
        for batch in played:
            yield from batch
