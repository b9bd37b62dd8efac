"""The twin test: two matches that differ only in what a viewer may not know must look the same to that viewer.

A twin branches off a trial, where two cards change places in a shuffle, `below` gives another number or a seat makes
another choice, and then gives the same answers. It is followed for as long as some viewer's masked states are equal.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eonlog.games.kit.chance import Chance
from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check, difference
from eonlog.games.kit.conformance.trial import Position, Step, Trial, as_stored, awaited, describe
from eonlog.games.kit.effects import StoredEffect
from eonlog.games.kit.game import Viewer
from eonlog.games.kit.prompts import Answer, IllegalAnswer

_ROLLS_LOOKED_AT = 50


class RiggedChance(Chance):
    """Chance in which the shuffles in `orders` and the numbers in `rolls`, by their use, come out as given."""

    def __init__(
        self,
        key: bytes,
        uses: int = 0,
        orders: Mapping[int, Sequence[str]] | None = None,
        rolls: Mapping[int, int] | None = None,
    ) -> None:
        super().__init__(key, uses)
        self.orders = dict(orders or {})
        self.rolls = dict(rolls or {})

    def below(self, limit: int) -> int:
        number = super().below(limit)
        return self.rolls.get(self.uses - 1, number) % limit

    def shuffle(self, cards: Iterable[str]) -> list[str]:
        pile = super().shuffle(cards)
        if (wanted := self.orders.get(self.uses - 1)) is None:
            return pile
        # The twins' piles may differ by a card. It takes its counterpart's place, and all others keep theirs.
        spare = list((Counter(pile) - Counter(wanted)).elements())
        left = Counter(pile)
        order = []
        for card in wanted:
            if left[card]:
                left[card] -= 1
                order.append(card)
            elif spare:
                order.append(spare.pop())
        return order + spare


@dataclass(frozen=True)
class Script:
    """A match from its start: set it up with `chance()`, then play `steps`."""

    key: bytes
    orders: Mapping[int, Sequence[str]]
    steps: Sequence[Step]
    rolls: Mapping[int, int] = field(default_factory=dict)

    def chance(self, uses: int = 0) -> RiggedChance:
        return RiggedChance(self.key, uses, self.orders, self.rolls)


@dataclass(frozen=True)
class Twins:
    """Two matches that `viewer` must be unable to tell apart, after the set-up and after each step.

    They differ once `branch` steps have been played; with 0, from the set-up on.
    """

    first: Script
    second: Script
    viewer: Viewer
    branch: int
    difference: str


@dataclass
class Branch:
    """Where and how a twin leaves its trial: by another `order` of a shuffle, another `roll` or another `step`."""

    index: int
    description: str
    step: Step | None = None
    order: Mapping[int, Sequence[str]] = field(default_factory=dict)
    swap: Mapping[str, str] = field(default_factory=dict)
    roll: Mapping[int, int] = field(default_factory=dict)


def ways_to_branch(trial: Trial) -> list[Callable[[Trial], Branch | None]]:
    return [swap_cards, choose_otherwise, *([roll_otherwise] if trial.rolls else [])]


def _step_of(trial: Trial, use: int) -> int:
    return next(index for index, position in enumerate(trial.positions) if position.uses > use)


def swap_cards(trial: Trial) -> Branch | None:
    if not trial.shuffles:
        return None
    use = trial.random.choice(list(trial.shuffles))
    pile = list(trial.shuffles[use])
    if len(set(pile)) < 2:
        return None
    # Cards near the top come into play soon.
    upper = int(len(pile) * trial.random.random() ** 2)
    lower = trial.random.choice([place for place, card in enumerate(pile) if card != pile[upper]])
    one, other = pile[upper], pile[lower]
    pile[upper], pile[lower] = other, one
    index = _step_of(trial, use)
    if not all(any(_mentions(trial.positions[index].effects, {card})) for card in (one, other)):
        return None  # What was shuffled is not stored as cards: an order of seats, say.
    description = f"{one} and {other} swapped in the shuffle of step {index}"
    return Branch(index, description, order={use: pile}, swap={one: other, other: one})


def roll_otherwise(trial: Trial) -> Branch | None:
    # Rolls that went into a secret come first, or a game of many open dice would seldom have its hidden one varied.
    uses = trial.random.sample(list(trial.rolls), min(len(trial.rolls), _ROLLS_LOOKED_AT))
    use = next((each for each in uses if _has_secret(trial.positions[_step_of(trial, each)])), uses[0])
    number, limit = trial.rolls[use]
    if limit < 2:
        return None
    other, index = (number + trial.random.randrange(1, limit)) % limit, _step_of(trial, use)
    return Branch(index, f"{other} for {number} from below({limit}) in step {index}", roll={use: other})


def _has_secret(position: Position) -> bool:
    return any("secret" in effect for effect in position.effects)


def choose_otherwise(trial: Trial) -> Branch | None:
    index = trial.random.randrange(len(trial.positions))
    for later, position in enumerate(trial.positions[index : index + 20], index):
        if _has_secret(position):
            index = later
            break
    played = trial.positions[index].step
    if played is None or played.seat is None or played.answer is None:
        return None
    prompt = trial.prompts(trial.positions[index - 1].state)[played.seat]
    action = prompt.action(played.answer.action)
    source = action if action and action.fields and trial.random.random() < 0.5 else prompt
    step = trial.fitted(trial.spot(index), Check.ANSWER, played.seat, prompt, source.sample(trial.random))
    return None if step == played else Branch(index, f"{step} for {played} in step {index}", step)


def follow(trial: Trial, branch: Branch, viewers: Iterable[Viewer], most_steps: int) -> list[Twins]:
    """Compare a twin with its trial. Gives, for each viewer who could not tell them apart, that stretch of both."""
    state, uses = trial.state_before(branch.index)
    orders = {**trial.shuffles, **branch.order}
    chance = RiggedChance(trial.key, uses, orders, branch.roll)
    alike = [viewer for viewer in viewers if branch.step is None or viewer.seat != branch.step.seat]
    reached: dict[Viewer, int] = {}
    steps = [position.step for position in trial.positions[: branch.index]]
    for index, original in enumerate(trial.positions[branch.index : branch.index + most_steps], branch.index):
        step = original.step
        if index == branch.index:
            step = branch.step or step
        elif not alike or (step := _same_step(trial, state, step, branch.swap)) is None:
            break
        before = clone(state)
        with trial.spot(index).running(Check.ANSWER, f"{step or 'set_up'}, with {branch.description},"):
            twin = Position(step, trial.run(state, chance, step), state, chance.uses)
        if state == original.state:
            break  # Nothing is left to hide: both cards went into one sorted hand, say.
        steps.append(step)
        comparison = _Comparison(trial, branch, index, twin, before)
        alike = [viewer for viewer in alike if comparison.still_alike(viewer)]
        reached |= dict.fromkeys(alike, index)
    originals = [position.step for position in trial.positions[: len(steps)]]
    return [
        Twins(
            Script(trial.key, {}, list(filter(None, originals[: last + 1]))),
            Script(trial.key, orders, list(filter(None, steps[: last + 1])), branch.roll),
            viewer,
            branch.index,
            branch.description,
        )
        for viewer, last in reached.items()
    ]


def _same_step(trial: Trial, state: Any, step: Step | None, swap: Mapping[str, str]) -> Step | None:
    """The trial's step as the twin can play it, with the swapped cards' names exchanged if need be."""
    if step is None or step.seat is None or step.answer is None:
        return None if awaited(trial.prompts(state)) else step
    if prompt := trial.game.prompt(state, step.seat):
        for answer in (step.answer, Answer(_renamed(step.answer.action, swap), _renamed_args(step.answer, swap))):
            with suppress(IllegalAnswer):
                return Step(step.seat, prompt.fit(answer))
    return None


def _renamed_args(answer: Answer, swap: Mapping[str, str]) -> dict[str, Any]:
    return {name: _renamed(value, swap) for name, value in answer.args.items()}


def _renamed(value: Any, swap: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return ":".join(swap.get(part, part) for part in value.split(":"))
    if isinstance(value, list):
        return [_renamed(item, swap) for item in value]
    if isinstance(value, dict):
        return {_renamed(name, swap): count for name, count in value.items()}
    return value


def _mentions(value: Any, cards: Collection[str], path: str = "") -> Iterator[object]:
    """Each place where one of these cards is named."""
    if isinstance(value, str):
        if any(part in cards for part in value.split(":")):
            yield path, value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _mentions(item, cards, path)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name in cards:
                yield path, name, item
            yield from _mentions(item, cards, f"{path}.{name}")


def _visible(effect: StoredEffect, viewer: Viewer) -> dict[str, Any]:
    return {name: effect[name] for name in ("type", "public", "secret")[: 3 if viewer.sees_secret_of(effect) else 2]}


class _Comparison:
    """One step of a trial and of its twin."""

    def __init__(self, trial: Trial, branch: Branch, index: int, twin: Position, twin_before: Any) -> None:
        self._trial, self._branch, self._index, self._twin_before = trial, branch, index, twin_before
        self._spot = trial.spot(index)
        self._pair = (trial.positions[index], twin)
        with self._spot.running(Check.PROMPT, f"prompt, with {branch.description},"):
            self._prompts = [trial.prompts(position.state) for position in self._pair]

    def still_alike(self, viewer: Viewer) -> bool:
        who = "the public" if viewer.seat is None else f"seat {viewer.seat}"
        with self._spot.running(Check.VIEW, f"mask, view or narration for {who}, with {self._branch.description},"):
            first, second = (self._shown(side, viewer) for side in (0, 1))
            parted = not self._masks_equal([position.state for position in self._pair], viewer)
            if first == second:
                return not parted
            parted = parted or self._parted_midway(viewer)
        cause = f"{who} can tell twins apart that have {self._branch.description}"
        if not parted:
            raise self._spot.failure(Check.LEAK, f"{cause}, though masked they are equal: {difference(first, second)}")
        if self._disclosed(first, second):
            return False
        if self._branch.swap and not self._names_differ(as_stored(first), as_stored(second)):
            raise self._spot.failure(Check.TELL, f"{cause}, though shown neither: {difference(first, second)}")
        if first["effects"] == second["effects"]:
            # This holds even where the view and the mask make the same mistake.
            raise self._spot.failure(Check.LEAK, f"{cause}, though no effect shows it: {difference(first, second)}")
        return False

    def _shown(self, side: int, viewer: Viewer) -> dict[str, Any]:
        game, position, prompts = self._trial.game, self._pair[side], self._prompts[side]
        view = game.view(position.state, viewer)
        return {
            "effects": [_visible(effect, viewer) for effect in position.effects],
            "narration": [game.narrate(effect, viewer, self._trial.words) for effect in position.effects],
            "waiting_for": awaited(prompts),
            # Everyone sees the deadlines, so everyone sees a clock restart.
            "clocks": [(prompts[seat].turn, prompts[seat].lapses) for seat in awaited(prompts)],
            "phase": game.phase(position.state),
            "ending": game.ending(position.state),
            "prompt": None if viewer.seat is None else describe(prompts.get(viewer.seat)),
            "view": view,
        }

    def _masks_equal(self, states: Sequence[Any], viewer: Viewer) -> bool:
        first, second = map(clone, states)
        self._trial.game.mask(first, viewer)
        self._trial.game.mask(second, viewer)
        return bool(first == second)

    def _parted_midway(self, viewer: Viewer) -> bool:
        """Whether a card lay open between two effects of this step, and was put away again."""
        states = (self._trial.state_before(self._index)[0], clone(self._twin_before))
        for effects in zip(*(position.effects for position in self._pair), strict=False):
            for state, effect in zip(states, effects, strict=True):
                self._trial.game.evolve(state, effect)
            if not self._masks_equal(states, viewer):
                return True
        return False

    def _disclosed(self, first: dict[str, Any], second: dict[str, Any]) -> bool:
        """Whether this step is one in which the rules show something without naming it."""
        disclosures = {kind.stored_as for kind in self._trial.game.disclosures}
        return all(
            side["ending"] or any(effect["type"] in disclosures for effect in side["effects"])
            for side in (first, second)
        )

    def _names_differ(self, first: dict[str, Any], second: dict[str, Any]) -> bool:
        trial = self._trial
        cards = set(self._branch.swap)
        uses = range(min(self._branch.order), self._pair[0].uses)
        if any(use not in trial.shuffles for use in uses):
            # A card picked by number from piles that differ may be any other card.
            cards = {card for pile in trial.shuffles.values() for card in pile}
        return list(_mentions(first, cards)) != list(_mentions(second, cards))
