"""A match played for the checks, with every position kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import orjson

from eonlog.games.kit.chance import Chance, chance_key
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check, Spot
from eonlog.games.kit.effects import StoredEffect
from eonlog.games.kit.game import PUBLIC, Game, Setup, Sight, Viewer
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.prompts import Answer, Prompt
from eonlog.games.kit.table import Table
from eonlog.games.kit.words import Words

DEFAULTS = "defaults"
"""The style of play in which every prompt runs out. Any other style is a bot level."""


@dataclass(frozen=True)
class Step:
    """A seat's answer, or, with neither, the resolution of a phase."""

    seat: int | None = None
    answer: Answer | None = None

    def __str__(self) -> str:
        return f"seat {self.seat}'s {self.answer.action} {dict(self.answer.args)}" if self.answer else "resolve"


@dataclass(frozen=True)
class Position:
    """The state after a step, and how many uses of chance led to it. The set-up's `step` is None."""

    step: Step | None
    effects: list[StoredEffect]
    state: Any
    uses: int


class Roll(NamedTuple):
    number: int
    limit: int


class RecordingChance(Chance):
    def __init__(self, key: bytes) -> None:
        super().__init__(key)
        self.shuffles: dict[int, list[str]] = {}
        self.rolls: dict[int, Roll] = {}

    def below(self, limit: int) -> int:
        number = super().below(limit)
        self.rolls[self.uses - 1] = Roll(number, limit)
        return number

    def shuffle(self, cards: Iterable[str]) -> list[str]:
        pile = super().shuffle(cards)
        self.shuffles[self.uses - 1] = list(pile)
        return pile


def as_stored(value: object) -> Any:
    """A value as it comes back from the log or over HTTP."""
    return orjson.loads(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))


def describe(prompt: Prompt | None) -> dict[str, Any] | None:
    if prompt is None:
        return None
    return {
        "text": prompt.text,
        "actions": [action.describe() for action in prompt.actions],
        "default": prompt.default and prompt.default.describe(),
        "clock": [prompt.turn, prompt.decision, prompt.lapses],
    }


def awaited(prompts: Mapping[int, Prompt]) -> list[int]:
    return [seat for seat, prompt in prompts.items() if not prompt.optional]


@dataclass
class Trial:
    game: Game[Any]
    setup: Setup[Any, Any]
    pack: Pack[Any]
    style: str
    seed: int
    positions: list[Position] = field(default_factory=list)
    shuffles: dict[int, list[str]] = field(default_factory=dict)
    """Each shuffle's result, by the number of its use of chance."""
    rolls: dict[int, Roll] = field(default_factory=dict)
    """What `below` gave, in the same way."""
    novel: list[int] = field(default_factory=list)
    """The positions that first offered a verb in a phase."""

    @cached_property
    def key(self) -> bytes:
        return chance_key(str(self.seed).encode(), self.style, ())

    @cached_property
    def random(self) -> Random:
        return Random(f"{self.seed} {self.style} {self.setup.seats} {self.setup.options}")

    @cached_property
    def words(self) -> Words:
        return Words([f"Seat {seat}" for seat in range(self.setup.seats)], self.pack.card_names)

    @cached_property
    def viewers(self) -> list[Viewer]:
        """Those from whom something may be hidden."""
        return [*map(Viewer, range(self.setup.seats)), PUBLIC]

    @cached_property
    def _title(self) -> str:
        version = f", rules {self.setup.rules}" if self.game.rules > 1 else ""
        return f"{self.game.id}{version}, {self.setup.seats} seats, {self.setup.options}, {self.style} play"

    def spot(self, step: int) -> Spot:
        return Spot(self._title, self.seed, step)

    def prompts(self, state: Any) -> dict[int, Prompt]:
        if self.game.ending(state) is not None:
            return {}
        return {seat: prompt for seat in range(self.setup.seats) if (prompt := self.game.prompt(state, seat))}

    def census(self, state: Any) -> dict[str, int]:
        return {name: count for name, count in self.game.census(state).items() if count}

    def state_before(self, index: int) -> tuple[Any, int]:
        """A state of its own to play step `index` on, and the uses of chance so far."""
        if index == 0:
            return self.game.new_state(self.setup), 0
        return clone(self.positions[index - 1].state), self.positions[index - 1].uses

    def run(self, state: Any, chance: Chance, step: Step | None) -> list[StoredEffect]:
        table = Table(state, chance)
        if step is None:
            self.game.set_up(table)
        elif step.seat is None or step.answer is None:
            self.game.resolve(table)
        else:
            self.game.decide(table, step.seat, step.answer)
        return table.effects

    def fitted(self, spot: Spot, check: Check, seat: int, prompt: Prompt, answer: Answer) -> Step:
        with spot.running(check, f"fitting seat {seat}'s {answer} to its prompt"):
            return Step(seat, prompt.fit(Answer(**as_stored(answer.describe()))))

    def ask_bot(self, spot: Spot, level: str, state: Any, seat: int, prompt: Prompt) -> Step | None:
        with spot.running(Check.VIEW, f"the view of seat {seat}"):
            # The random bot reads no view, and views are the dearest part of a step.
            view = None if level == "random" else self.game.view(state, Viewer(seat))
        with spot.running(Check.BOT, f"the {level} bot in seat {seat}"):
            answer = self.game.bot_levels[level](Sight(seat, view, prompt, self.setup.pack), self.random)
        if answer is None and not prompt.optional:
            raise spot.failure(Check.BOT, f"the {level} bot gave no answer to {prompt.text!r}, which is not optional")
        check = Check.ANSWER if level == "random" else Check.BOT
        return None if answer is None else self.fitted(spot, check, seat, prompt, answer)
