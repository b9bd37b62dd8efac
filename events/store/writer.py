"""The one write loop. Matches, tournaments and the operators' log each say only how they are read and drafted."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from eonlog.events.store.streams import Append, Store
from eonlog.loop import Turns

State = TypeVar("State")
Command = TypeVar("Command")
Result = TypeVar("Result")

_MOST_ATTEMPTS = 100
_MOST_TURNS_WAITED = 3
"""After waiting this many turns a command goes ahead, so that no flood of others or silent Redis can stall it."""


class Contended(Exception):
    """Other writers were first, again and again."""


class Change(NamedTuple, Generic[Result]):
    append: Append | None
    """None if there is nothing to do."""
    finish: Callable[[], Result | None]
    """Gives the result, once the append is stored. If it gives None, the command is drafted again on the new state."""


class Writer(ABC, Generic[State, Command, Result]):
    refusals: tuple[type[Exception], ...] = ()
    """Errors that an outdated state may cause. After one, a command that had a cached state is tried again."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.turns = Turns()
        """Commands on one stream take turns.

        If they raced within a process, a seat could lose to a quick rival every time.
        """

    def cached(self, stream: str) -> State | None:
        """A state that may be behind the store."""
        return None

    @abstractmethod
    async def current(self, stream: str) -> State: ...

    @abstractmethod
    async def draft(self, state: State, command: Command) -> Change[Result]:
        """Work out what a command appends. This may be called more than once, so it must store nothing."""

    async def lost_race(self, append: Append) -> None:
        return

    async def run(self, stream: str, command: Command) -> Result:
        """Carry out a command against the newest state."""
        write = partial(self._write, stream, command)
        for _ in range(_MOST_TURNS_WAITED):
            if (result := await self.turns.do_or_wait(stream, write)) is not None:
                return result
        return await write()

    async def _write(self, stream: str, command: Command) -> Result:
        # Try the cache first. If it is behind, the append fails; only refusals and no-ops need a second look.
        state, is_current = self.cached(stream), False
        for _ in range(_MOST_ATTEMPTS):
            if state is None:
                state, is_current = await self.current(stream), True
            try:
                append, finish = await self.draft(state, command)
            except self.refusals:
                if is_current:
                    raise
            else:
                if append and not await self.store.append(append):
                    await self.lost_race(append)
                elif (append or is_current) and (result := finish()) is not None:
                    return result
            state = None
        raise Contended(stream)
