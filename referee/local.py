"""A whole match in one process, under the same referee as the service: for simulations and tests."""

from collections.abc import Callable
from random import Random
from typing import Any

from eonlog.events.records import Sealed
from eonlog.games.kit import Answer
from eonlog.referee import commands, duties
from eonlog.referee.drafting import Draft, Sources
from eonlog.referee.new_match import NewMatch

_START_MS = 1_798_761_600_000


class LocalMatch:
    """Repeatable by `seed`. `events` is the log so far, and `now` is the time, which only its caller moves."""

    def __init__(self, new_match: NewMatch, seed: int | str = 0, ask: duties.Ask = duties.ask_bot) -> None:
        self._ask = ask
        random = Random(seed)
        self.now = _START_MS
        self.sources = Sources(salt=lambda: random.randbytes(16).hex())
        draft = commands.create(
            new_match, f"m_{random.randbytes(6).hex()}", random.randbytes(32), self.now, self.sources
        )
        self.match = draft.match
        self.events = list(draft.events)

    def run(self, command: Callable[..., None], *args: Any) -> list[Sealed]:
        """Carry out one of `commands` or `duties`, and give the events that it wrote."""
        draft = Draft(self.match, self.now, self.sources)
        command(draft, *args)
        self.match = draft.match
        self.events += draft.events
        return draft.events

    def act(self, seat: int, answer: Answer) -> list[Sealed]:
        question = self.match.seats[seat].question
        return self.run(commands.act, seat, question.id if question else "", answer)

    def step(self) -> list[Sealed]:
        """What the workers would do next: nothing, if the match waits for a player or is finished."""
        return self.run(duties.keep_time) or self.run(duties.play_bot, self._ask)

    def settle(self) -> None:
        while self.step():
            pass
