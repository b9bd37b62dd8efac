"""What is to be simulated, and one match of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from eonlog.events.canonical import digest
from eonlog.games.kit import Game, Pack
from eonlog.games.kit.effects import restore
from eonlog.referee.local import LocalMatch
from eonlog.referee.match import BOT_PREFIX
from eonlog.referee.new_match import NewMatch


class MatchFailed(RuntimeError):
    """A game's rules or one of its bots raised, or left a match with nothing to do."""


@dataclass(frozen=True)
class Plan:
    """`bots` has a level for each seat of the first match. They move on by one seat with every match."""

    game: Game[Any]
    pack: Pack[Any]
    bots: Sequence[str]
    matches: int
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def pack_hash(self) -> str:
        return digest(self.pack.document)

    def seating(self, number: int) -> list[str]:
        return [self.bots[(seat - number) % len(self.bots)] for seat in range(len(self.bots))]

    def new_match(self, number: int) -> NewMatch:
        seats = [BOT_PREFIX + level for level in self.seating(number)]
        return NewMatch(self.game, self.pack, self.pack_hash, seats, self.options, visibility="private")

    def full_options(self) -> dict[str, Any]:
        """The options with their defaults, or `InvalidRequest` if the referee would refuse these matches."""
        return dict(self.new_match(0).data(b"")["options"])


@dataclass(frozen=True)
class Summary:
    """All that is kept of a match. `uses` counts by seat and card."""

    bots: Sequence[str]
    reason: str
    winners: Sequence[int]
    scores: Sequence[int]
    length: Mapping[str, int]
    uses: Mapping[tuple[int, str], int]

    def credit(self, seat: int) -> float:
        """Those who win together share one win."""
        return 1 / len(self.winners) if seat in self.winners else 0


def play_match(plan: Plan, number: int) -> Summary:
    """Match `number`, from 0. It depends on the plan and the number alone, not on which process plays it."""
    where = f"Match {number + 1} of seed {plan.seed}"
    try:
        local = LocalMatch(plan.new_match(number), f"{plan.seed}/{number}")
        local.settle()
    except Exception as error:
        raise MatchFailed(f"{where} failed: {type(error).__name__}: {error}") from error
    outcome = local.match.outcome
    if outcome is None:
        raise MatchFailed(f"{where} stalled after {local.match.seq} events.")
    events = [sealed.event for sealed in local.events]
    turns = max((ask.get("turn", 0) for event in events for ask in event.get("asks", ())), default=0)
    uses = _uses(plan, [effect for event in events for effect in event["effects"]])
    length = {**plan.game.length(local.match.state), "turns": turns, "events": len(events)}
    return Summary(plan.seating(number), outcome["reason"], outcome["winners"], outcome["scores"], length, uses)


def _uses(plan: Plan, effects: Sequence[Mapping[str, Any]]) -> Counter[tuple[int, str]]:
    game = plan.game
    if game.card_use is None:
        return Counter()
    kinds = {kind.stored_as: kind for kind in game.effects}
    own = (restore(kinds[stored["type"]], stored) for stored in effects if stored["type"] in kinds)
    return Counter(use for effect in own for use in game.card_use.in_effect(effect, plan.pack.contents))
