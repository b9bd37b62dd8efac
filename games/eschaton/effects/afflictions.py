"""Plagues, Curses and Dispels. A `cost` is in Influence, and is 0 where a card does the work."""

from eonlog.games.eschaton.attributes import spend
from eonlog.games.eschaton.state import STEP_STATS, State, Step
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Effect, Words


class PlagueStarted(Effect[State]):
    seat: int
    territory: str
    cost: int

    def apply(self, state: State) -> None:
        spend(state, Stat.INFLUENCE, self.cost)
        state.plagues[self.territory] = state.plagues.get(self.territory, 0) + 1

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} starts a Plague in {words.card(self.territory)}."


class PlagueEnded(Effect[State]):
    territory: str

    def apply(self, state: State) -> None:
        del state.plagues[self.territory]

    def tell(self, words: Words) -> str:
        return f"Nobody is left in {words.card(self.territory)}, and the Plague there dies out."


class CurseLaid(Effect[State]):
    seat: int
    target: int
    cost: int

    def apply(self, state: State) -> None:
        spend(state, Stat.INFLUENCE, self.cost)
        state.cults[self.target].curses += 1

    def tell(self, words: Words) -> str:
        if self.target == self.seat:
            return f"{words.seat(self.seat)} takes a Curse."
        return f"{words.seat(self.seat)} lays a Curse on {words.seat(self.target)}."


class CurseDispelled(Effect[State]):
    seat: int
    target: int
    cost: int

    def apply(self, state: State) -> None:
        spend(state, Stat.INFLUENCE, self.cost)
        state.cults[self.target].curses -= 1

    def tell(self, words: Words) -> str:
        if self.target == self.seat:
            return f"{words.seat(self.seat)} sheds a Curse."
        return f"{words.seat(self.seat)} lifts a Curse from {words.seat(self.target)}."


class AuraDispelled(Effect[State]):
    seat: int
    target: int
    card: str
    cost: int

    def apply(self, state: State) -> None:
        spend(state, Stat.INFLUENCE, self.cost)
        state.cults[self.target].auras.remove(self.card)
        state.cults[self.target].discard.append(self.card)
        if self.target == self.seat:
            # Only the power can dispel one's own Aura, and by then Influence has been counted.
            counted = STEP_STATS[Step.INFLUENCE]
            state.playing.bonuses += [bonus for bonus in state.cards.aura[self.card].bonus if bonus.stat in counted]

    def tell(self, words: Words) -> str:
        owner = "their own" if self.target == self.seat else f"{words.seat(self.target)}'s"
        return f"{words.seat(self.seat)} dispels {owner} Aura {words.card(self.card)}."
