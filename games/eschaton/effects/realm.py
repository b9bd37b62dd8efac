"""Cubes on the Realm Map."""

from eonlog.games.eschaton.attributes import spend
from eonlog.games.eschaton.state import POWER_COSTS, State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Effect, Words, plural


def _place(state: State, seat: int, territory: str, cubes: int) -> None:
    state.cults[seat].pool -= cubes
    state.cubes[territory][seat] += cubes


class CubesPlaced(Effect[State]):
    seat: int
    territory: str
    cubes: int

    def apply(self, state: State) -> None:
        _place(state, self.seat, self.territory, self.cubes)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} places {plural(self.cubes, 'cube')} in {words.card(self.territory)}."


class CubesBolstered(CubesPlaced):
    def apply(self, state: State) -> None:
        spend(state, Stat.AGGRESSION, self.cubes)
        super().apply(state)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} bolsters {words.card(self.territory)} with {plural(self.cubes, 'cube')}."


class _CubesMoved(Effect[State]):
    seat: int
    origin: str
    destination: str
    cubes: int

    def move(self, state: State, arrivals: dict[str, int]) -> None:
        state.cubes[self.origin][self.seat] -= self.cubes
        state.cubes[self.destination][self.seat] += self.cubes
        arrivals[self.destination] = arrivals.get(self.destination, 0) + self.cubes

    def route(self, words: Words) -> str:
        return f"{plural(self.cubes, 'cube')} from {words.card(self.origin)} to {words.card(self.destination)}"


class CubesMarched(_CubesMoved):
    inspired: int
    """How many of the cubes go free."""

    def apply(self, state: State) -> None:
        spend(state, Stat.INSPIRE, self.inspired)
        spend(state, Stat.INFLUENCE, (self.cubes - self.inspired) * POWER_COSTS["march"])
        self.move(state, state.playing.marched)

    def tell(self, words: Words) -> str:
        free = f", {self.inspired} of them by Inspire" if self.inspired < self.cubes else " by Inspire"
        return f"{words.seat(self.seat)} marches {self.route(words)}{free if self.inspired else ''}."


class CubesAdvanced(_CubesMoved):
    def apply(self, state: State) -> None:
        spend(state, Stat.AGGRESSION, self.cubes)
        self.move(state, state.playing.advanced)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} advances {self.route(words)}."


class _CubesAttacked(Effect[State]):
    seat: int
    territory: str
    victim: int
    cubes: int

    def apply(self, state: State) -> None:
        state.cubes[self.territory][self.victim] -= self.cubes
        state.cults[self.victim].pool += self.cubes
        if self.victim != self.seat:
            state.cults[self.seat].kills += self.cubes

    def victims(self, words: Words) -> str:
        owner = "their own" if self.victim == self.seat else f"{words.seat(self.victim)}'s"
        return f"{self.cubes} of {owner} cubes in {words.card(self.territory)}"


class CubesSlaughtered(_CubesAttacked):
    def apply(self, state: State) -> None:
        turn = state.playing
        if turn.slaughter_left is None:
            turn.slaughter_left = state.garrisons(self.seat)
        turn.slaughter_left[self.territory] -= self.cubes
        spend(state, Stat.AGGRESSION, self.cubes)
        super().apply(state)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} slaughters {self.victims(words)}."


class CubesSmitten(_CubesAttacked):
    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} smites {self.victims(words)}."


class CubesConverted(_CubesAttacked):
    def apply(self, state: State) -> None:
        super().apply(state)
        _place(state, self.seat, self.territory, self.cubes)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} converts {self.victims(words)}."


class CubesLost(Effect[State]):
    """`cause` is `plague`, or the card that did it."""

    seat: int
    territory: str
    cubes: int
    cause: str

    def apply(self, state: State) -> None:
        state.cubes[self.territory][self.seat] -= self.cubes
        state.cults[self.seat].pool += self.cubes

    def tell(self, words: Words) -> str:
        loss = f"{plural(self.cubes, 'cube')} in {words.card(self.territory)}"
        return f"{words.seat(self.seat)} loses {loss} to {words.card(self.cause)}."
