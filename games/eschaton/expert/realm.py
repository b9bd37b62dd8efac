"""What the cubes in a territory are worth: its Favor, shared out by each cult's chance of holding it when it counts."""

from dataclasses import dataclass
from math import exp

from eonlog.games.eschaton.bot.deck import bonus_value
from eonlog.games.eschaton.expert.foresight import Foresight
from eonlog.games.eschaton.state import EVENT_PILE, OMEN_FAVOR, PLAGUE_LOSS
from eonlog.games.eschaton.vocabulary import Measure

Cubes = tuple[int, ...]
_SETTLED = 0.12
"""The spread of a territory that no rival can still change."""


@dataclass(frozen=True, slots=True)
class _Reckoning:
    """A time at which a territory counts. By seat: the turns to be had before it, and the pull of being nearby."""

    worth: float
    spread: float
    turns: list[float]
    nearby: list[float]


class Realm:
    def __init__(self, foresight: Foresight) -> None:
        self.foresight, self.seat, self.weights = foresight, foresight.seat, foresight.weights
        self._shown = foresight.view["territories"]
        self.cubes: dict[str, Cubes] = {territory: tuple(each["cubes"]) for territory, each in self._shown.items()}
        self._cube = self.weights.cube * min(foresight.rounds_left, 1) + foresight.race(Measure.CUBES)
        self._stakes: dict[str, tuple[list[_Reckoning], float]] = {}
        self._worths: dict[tuple[str, Cubes, int], float] = {}

    def worth(self, territory: str, cubes: Cubes, more_plagues: int = 0) -> float:
        if (key := (territory, cubes, more_plagues)) in self._worths:
            return self._worths[key]
        if territory not in self._stakes:
            self._stakes[territory] = self._reckonings(territory), self._presence(territory)
        (reckonings, presence), sides = self._stakes[territory], self.foresight.sides
        loss, foothold = PLAGUE_LOSS * (self._shown[territory]["plagues"] + more_plagues), self.weights.foothold
        worth = 0.0
        for each in reckonings:
            alive = (
                [max(count - loss * turns, 0) for count, turns in zip(cubes, each.turns, strict=True)]
                if loss
                else cubes
            )
            pulls = [
                count + foothold * (turns > 0) if count else nearby
                for count, turns, nearby in zip(alive, each.turns, each.nearby, strict=True)
            ]
            *_, second, first = sorted(pulls)
            # A tie gives the territory to nobody.
            total, mine = exp((second + 0.5 - first) / each.spread), 0.0
            for pull, side in zip(pulls, sides, strict=True):
                odds = exp((pull - first) / each.spread)
                total, mine = total + odds, mine + odds * side
            worth += each.worth * mine / total
        each_cube = self._cube + self.foresight.race(Measure.CUBES_IN, territory)
        for count, side in zip(alive, sides, strict=True):
            worth += side * (each_cube * count + (presence if count else 0))
        self._worths[key] = worth
        return worth

    def swing(self, territory: str, gained: int = 0, victim: int = 0, slain: int = 0) -> float:
        """The gain from adding one's own cubes, and from removing a rival's."""
        before = self.cubes[territory]
        after = self.worth(territory, self.changed(territory, gained, victim, slain))
        return after - self.worth(territory, before) + slain * self.foresight.race(Measure.KILLS)

    def changed(self, territory: str, gained: int = 0, victim: int = 0, slain: int = 0) -> Cubes:
        cubes = list(self.cubes[territory])
        cubes[self.seat] += gained
        cubes[victim] -= slain
        return tuple(cubes)

    def plague(self, territory: str) -> float:
        return self.worth(territory, self.cubes[territory], 1) - self.worth(territory, self.cubes[territory])

    def _reckonings(self, territory: str) -> list[_Reckoning]:
        """The end of this round, if anything may be scored then; and some time later."""
        foresight, weights, row = self.foresight, self.weights, self.foresight.cards.territory[territory]
        rounds, seats = foresight.rounds_left, range(len(foresight.sides))
        omen = foresight.race(Measure.TERRITORIES) + (foresight.race(Measure.STRONGHOLDS) if row.bonus else 0)
        omen += row.favor * foresight.race(Measure.FAVOR) + OMEN_FAVOR * (territory == foresight.omen_land)
        now = row.favor * foresight.ends_now + omen * foresight.portent_now
        later = row.favor * (1 - foresight.ends_now) * weights.land + omen * (1 - foresight.portent_now)
        later += weights.stronghold * bonus_value(row.bonus) * rounds
        if "dark_favor" in foresight.view["variants"] and not foresight.ends_now:
            now += row.favor * foresight.portent_now
            later += row.favor * max(rounds - 1.5, 0) / EVENT_PILE
        borders = foresight.cards.neighbours[territory]
        nearby = [weights.border * any(self._shown[each]["cubes"][seat] for each in borders) for seat in seats]
        reckonings = []
        if now:
            turns = [float(seat in foresight.yet_to_play) for seat in seats]
            near = [pull * turn for pull, turn in zip(nearby, turns, strict=True)]
            contested = any(near[seat] or self._shown[territory]["cubes"][seat] for seat in foresight.yet_to_play)
            reckonings.append(_Reckoning(now, weights.spread if contested else _SETTLED, turns, near))
        if rounds:
            turns = [min(rounds, 1) + min(rounds / 4, 0.5) + (seat in foresight.yet_to_play) / 2 for seat in seats]
            reckonings.append(_Reckoning(later, weights.spread * (1 + weights.fog * rounds), turns, nearby))
        return reckonings or [_Reckoning(0.0, _SETTLED, [0.0 for _ in seats], nearby)]

    def _presence(self, territory: str) -> float:
        """A garrison opens the way to the territories that no other is in or next to."""
        cards = self.foresight.cards
        opened = sum(
            cards.territory[beyond].favor
            for beyond in cards.neighbours[territory]
            if not any(
                self._shown[each]["cubes"][self.seat]
                for each in (beyond, *cards.neighbours[beyond])
                if each != territory
            )
        )
        return self.weights.frontier * opened * min(self.foresight.rounds_left, 1) + self.foresight.race(
            Measure.PRESENCE
        )
