"""One game played in process, with no log and no clocks: for testing rules and trying bots."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Generic, TypeVar

import msgspec

from eonlog.games.kit.chance import Chance, chance_key
from eonlog.games.kit.effects import StoredEffect
from eonlog.games.kit.game import Game, Result, Setup, Sight, Viewer
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.prompts import Answer, Prompt
from eonlog.games.kit.table import Table

S = TypeVar("S")


class Sandbox(Generic[S]):
    """A test may arrange `state` by hand between steps. Each step returns its effects; `history` keeps them all."""

    def __init__(
        self,
        game: Game[S],
        seats: int,
        seed: int = 0,
        options: dict[str, Any] | None = None,
        pack: Pack[Any] | None = None,
        chance: Chance | None = None,
        *,
        rules: int | None = None,
        state: S | None = None,
    ) -> None:
        """With a `state`, play goes on from there, and nothing is set up."""
        self.game = game
        self.pack = pack or game.standard_pack
        chosen = msgspec.convert(options or {}, game.options)
        self.setup = Setup(seats, self.pack.contents, chosen, game.rules_version(rules))
        self.chance = chance or Chance(chance_key(str(seed).encode(), "sandbox", ()))
        self.random = Random(seed)
        self.state = game.new_state(self.setup) if state is None else state
        self.history: list[list[StoredEffect]] = []
        if state is None:
            self.run(game.set_up)

    def run(self, rule: Callable[[Table[S]], None]) -> list[StoredEffect]:
        table = Table(self.state, self.chance)
        rule(table)
        self.history.append(table.effects)
        return table.effects

    @property
    def ended(self) -> bool:
        return self.game.ending(self.state) is not None

    def prompt(self, seat: int) -> Prompt | None:
        return None if self.ended else self.game.prompt(self.state, seat)

    def waiting_for(self) -> list[int]:
        return [seat for seat in range(self.setup.seats) if (prompt := self.prompt(seat)) and not prompt.optional]

    def view(self, viewer: Viewer) -> Any:
        return self.game.view(self.state, viewer)

    def result(self) -> Result:
        return self.game.score(self.state, range(self.setup.seats))

    def act(self, seat: int, action: str, /, **args: Any) -> list[StoredEffect]:
        """Play an answer, or raise `IllegalAnswer` if it does not fit the seat's prompt."""
        prompt = self.prompt(seat)
        if prompt is None:
            raise LookupError(f"seat {seat} has no prompt")
        answer = prompt.fit(Answer(action, args))
        return self.run(lambda table: self.game.decide(table, seat, answer))

    def resolve(self) -> list[StoredEffect]:
        if waiting := self.waiting_for():
            raise LookupError(f"the phase still waits for seats {waiting}")
        return self.run(self.game.resolve)

    def step(self, levels: Sequence[str]) -> list[StoredEffect]:
        """One event: an answer by the first bot that wants to give one, in a random order of seats; or a resolution."""
        for seat in self.random.sample(range(self.setup.seats), self.setup.seats):
            if prompt := self.prompt(seat):
                sight = Sight(seat, self.view(Viewer(seat)), prompt, self.setup.pack)
                if answer := self.game.bot_levels[levels[seat]](sight, self.random):
                    return self.act(seat, answer.action, **answer.args)
        return self.resolve()

    def play_out(self, levels: Sequence[str], most_events: int = 20_000) -> Result:
        while not self.ended:
            if len(self.history) > most_events:
                raise RuntimeError(f"the match has not ended after {most_events} events")
            self.step(levels)
        return self.result()
