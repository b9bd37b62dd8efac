"""Playing a sampled state on, as quickly as the rules allow."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Protocol, TypeAlias, TypeVar

from eonlog.games.kit.effects import Effect
from eonlog.games.kit.game import Ending
from eonlog.games.kit.prompts import Answer, Prompt
from eonlog.games.kit.table import Table

S = TypeVar("S")

Policy: TypeAlias = Callable[[S, int, Prompt, Random], Answer | None]
"""A seat's answer in a play-out. It may read the whole state, which was only sampled. None plays any default."""


def random_policy(state: Any, seat: int, prompt: Prompt, random: Random) -> Answer | None:
    return None if prompt.optional and random.random() < 0.5 else prompt.sample(random)


class Rules(Protocol[S]):
    """A `Game`, or a module with these functions: a game's own bots are imported before it is declared."""

    @property
    def prompt(self) -> Callable[[S, int], Prompt | None]: ...
    @property
    def decide(self) -> Callable[[Table[S], int, Answer], None]: ...
    @property
    def resolve(self) -> Callable[[Table[S]], None]: ...
    @property
    def ending(self) -> Callable[[S], Ending | None]: ...


class Playout(Table[S]):
    """A table that records nothing, checks no answer, and takes its chance from `random`. It changes `state`."""

    def __init__(self, rules: Rules[S], state: S, seats: int, random: Random) -> None:
        self.state, self.effects = state, []
        self._rules, self._seats, self._random = rules, seats, random
        self._last_asked = 0

    def emit(self, effect: Effect[S]) -> None:
        effect.apply(self.state)

    def shuffle(self, cards: Iterable[str]) -> tuple[str, ...]:
        pile = sorted(cards)
        self._random.shuffle(pile)
        return tuple(pile)

    def below(self, limit: int) -> int:
        return self._random.randrange(limit)

    def act(self, seat: int, answer: Answer) -> None:
        """Play an answer that is known to fit the seat's prompt."""
        self._last_asked = seat
        self._rules.decide(self, seat, answer)

    def step(self, policy: Policy[S]) -> None:
        """One answer, by the first seat that wants to give one, from the one that answered last; or a resolution."""
        for offset in range(self._seats):
            seat = (self._last_asked + offset) % self._seats
            prompt = self._rules.prompt(self.state, seat)
            if prompt and (answer := policy(self.state, seat, prompt, self._random) or prompt.default):
                self.act(seat, answer)
                return
        self._rules.resolve(self)

    def play_on(
        self, policy: Policy[S] = random_policy, until: Callable[[S], bool] = lambda _: False, most_steps: int = 20_000
    ) -> S:
        """The state once the match ends, `until` holds or the steps run out."""
        for _ in range(most_steps):
            if until(self.state) or self._rules.ending(self.state) is not None:
                break
            self.step(policy)
        return self.state
