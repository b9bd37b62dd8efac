"""What is to be simulated, and one match of it."""

import random as global_random
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Any

from eonlog.client.bots import AnyBot
from eonlog.events.canonical import digest
from eonlog.games.kit import Answer, Game, Pack
from eonlog.games.kit.effects import restore
from eonlog.referee import duties
from eonlog.referee.local import LocalMatch
from eonlog.referee.match import BOT_PREFIX, Match
from eonlog.referee.new_match import NewMatch
from eonlog.simulation.own_bots import ask_own_bot, is_own, load_bot
from eonlog.tracebacks import explain_error


class MatchFailed(RuntimeError):
    """A game's rules or one of its bots raised, or left a match with nothing to do."""


@dataclass(frozen=True)
class Plan:
    """`bots` has a level or a `module:function` for each seat of the first match. They move on a seat every match."""

    game: Game[Any]
    pack: Pack[Any]
    bots: Sequence[str]
    matches: int
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    rules: int | None = None
    """The game's newest, unless given."""

    @cached_property
    def pack_hash(self) -> str:
        return digest(self.pack.document)

    @cached_property
    def _game_with_own_bots(self) -> Game[Any]:
        """So that the referee seats them."""
        own = {name: load_bot(name) for name in self.bots if is_own(name)}
        return replace(self.game, bots={**own, **self.game.bots}) if own else self.game

    def seating(self, number: int) -> list[str]:
        return [self.bots[(seat - number) % len(self.bots)] for seat in range(len(self.bots))]

    def new_match(self, number: int) -> NewMatch:
        seats = [BOT_PREFIX + level for level in self.seating(number)]
        return NewMatch(
            self._game_with_own_bots,
            self.pack,
            self.pack_hash,
            seats,
            self.options,
            visibility="private",
            rules=self.rules,
        )

    def full_options(self) -> dict[str, Any]:
        """The options with their defaults, or `InvalidRequest` if the referee would refuse these matches."""
        return dict(self.new_match(0).data(b"")["options"])


@dataclass
class Thinking:
    """One seat's CPU time in a match, in seconds."""

    total: float = 0
    longest: float = 0


class _Bots:
    """Those of one match, timed."""

    def __init__(self, seating: Sequence[str]) -> None:
        self._seating = seating
        self._own = {seat: AnyBot(load_bot(name)) for seat, name in enumerate(seating) if is_own(name)}
        self.thinking = [Thinking() for _ in seating]

    def ask(self, match: Match, seat: int, random: Random) -> Answer | None:
        started, own = time.process_time(), self._own.get(seat)
        try:
            answer = ask_own_bot(own, match, seat, random) if own else duties.ask_bot(match, seat, random)
        except Exception as error:
            raise _BotFailed(f"{self._seating[seat]} in seat {seat}: {_explained(error)}") from error
        seconds, thinking = time.process_time() - started, self.thinking[seat]
        thinking.total += seconds
        thinking.longest = max(thinking.longest, seconds)
        return answer


class _BotFailed(Exception):
    pass


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, _BotFailed) else explain_error(error)


@dataclass(frozen=True)
class Summary:
    """All that is kept of a match. `uses` counts by seat and card."""

    bots: Sequence[str]
    reason: str
    winners: Sequence[int]
    scores: Sequence[int]
    length: Mapping[str, int]
    uses: Mapping[tuple[int, str], int]
    thinking: Sequence[Thinking] = field(compare=False)

    def credit(self, seat: int) -> float:
        """Those who win together share one win."""
        return 1 / len(self.winners) if seat in self.winners else 0


def play_match(plan: Plan, number: int) -> Summary:
    """Match `number`, from 0. It depends on the plan and the number alone, not on which process plays it."""
    where = f"Match {number + 1} of seed {plan.seed}"
    seating = plan.seating(number)
    bots = _Bots(seating)
    if any(map(is_own, seating)):  # A bot of the client's form is given no chance of its own.
        global_random.seed(f"own bots {plan.seed}/{number}")
    try:
        local = LocalMatch(plan.new_match(number), f"{plan.seed}/{number}", bots.ask)
        local.settle()
    except Exception as error:
        raise MatchFailed(f"{where} failed: {_explained(error)}") from error
    outcome = local.match.outcome
    if outcome is None:
        raise MatchFailed(f"{where} stalled after {local.match.seq} events.")
    events = [sealed.event for sealed in local.events]
    turns = max((ask.get("turn", 0) for event in events for ask in event.get("asks", ())), default=0)
    uses = _uses(plan, [effect for event in events for effect in event["effects"]])
    length = {**plan.game.length(local.match.state), "turns": turns, "events": len(events)}
    return Summary(seating, outcome["reason"], outcome["winners"], outcome["scores"], length, uses, bots.thinking)


def _uses(plan: Plan, effects: Sequence[Mapping[str, Any]]) -> Counter[tuple[int, str]]:
    game = plan.game
    if game.card_use is None:
        return Counter()
    kinds = {kind.stored_as: kind for kind in game.effects}
    own = (restore(kinds[stored["type"]], stored) for stored in effects if stored["type"] in kinds)
    return Counter(use for effect in own for use in game.card_use.in_effect(effect, plan.pack.contents))
