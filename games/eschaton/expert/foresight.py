"""When the world may end and the Omen be settled, and what each race and each rival is worth until then."""

from collections.abc import Sequence
from math import exp, sqrt

from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.expert.weights import Weights
from eonlog.games.eschaton.sampling import portent_is_due
from eonlog.games.eschaton.state import EVENT_PILE, LEGION_FAVOR, OMEN_FAVOR
from eonlog.games.eschaton.view import CultView, EschatonView
from eonlog.games.eschaton.vocabulary import Comparison, Condition, Measure
from eonlog.games.kit import Sight, slug

_SWINGS = {
    Measure.CUBES: 2.5,
    Measure.CUBES_IN: 2.5,
    Measure.KILLS: 3.0,
    Measure.FAVOR: 4.0,
    Measure.STRONGHOLDS: 0.6,
    Measure.ZEAL: 1.5,
    Measure.DIVINATION: 2.0,
    Measure.INFLUENCE: 2.0,
    Measure.AGGRESSION: 2.0,
}
"""How far a measure moves in a round, where that is not about 1."""
_FAVOR_THAT_DOUBLES_A_THREAT = 12


class Foresight:
    def __init__(self, sight: Sight[EschatonView, Cards], weights: Weights) -> None:
        self.seat, self.view, self.prompt, self.cards = sight.seat, sight.view, sight.prompt, sight.pack
        self.weights, view = weights, sight.view
        self.cult: CultView = view["cults"][self.seat]
        self.left = view["turn"]["left"] if view["turn"] else {}
        size, seats = view["event_deck_size"], len(view["cults"])
        self.rounds_left = size - min(size + 1, EVENT_PILE + 1) / 2
        """After this one, on average."""
        self.ends_now = 1 / size if size <= EVENT_PILE else 0.0
        pile, due = size % EVENT_PILE or EVENT_PILE, portent_is_due(view["revealed"], self.cards)
        self.portent_now = 1 / pile if due else 0.0
        """The chance that the next card is an Omen or Armageddon."""
        order = [(view["marker"] + place) % seats for place in range(seats)]
        self.yet_to_play = order[order.index(self.seat) + 1 :] if view["turn"] else order
        self.sides = self._sides()
        """What a gain of 1 for each seat is worth to this one."""
        self._races: dict[tuple[str | None, str | None], float] = {}
        self.omen_land: str | None = None
        """The territory with which the Omen goes, if it is simply for whoever dominates one."""
        if omen := view["omen"]:
            condition = self.cards.omen[omen["card"]].condition
            if (condition.comparison, condition.measure) == (Comparison.MOST, Measure.CUBES_IN):
                self.omen_land = condition.subject
            else:
                rounds = (pile - 1) / 2 if due else pile + (EVENT_PILE - 1) / 2
                self._enter(condition, omen["progress"], OMEN_FAVOR, rounds)
        if "cult_legion" in view["variants"]:
            legion = Condition(Comparison.MOST, Measure.COPIES_OF, slug(self.cards.legion))
            self._enter(
                legion,
                [self._copies(seat, slug(self.cards.legion)) for seat in range(seats)],
                LEGION_FAVOR,
                self.rounds_left,
            )

    def race(self, measure: str, subject: str | None = None) -> float:
        """The Favor that one more of this is worth toward the Omen or Cult Legion."""
        return self._races.get((measure, subject), 0.0)

    def _sides(self) -> list[float]:
        favor = [cult["favor"] for cult in self.view["cults"]]
        threats = [
            (seat != self.seat) * 2 ** ((each - max(favor)) / _FAVOR_THAT_DOUBLES_A_THREAT)
            for seat, each in enumerate(favor)
        ]
        share = self.weights.envy / sum(threats)
        return [1.0 if seat == self.seat else -share * threat for seat, threat in enumerate(threats)]

    def _enter(self, condition: Condition, figures: Sequence[int], prize: int, rounds: float) -> None:
        """A step is worth most in a close race that is about to be settled."""
        sign = -1 if condition.comparison is Comparison.FEWEST else 1
        best, rival = max((sign * each, seat) for seat, each in enumerate(figures) if seat != self.seat)
        lead = sign * figures[self.seat] - best
        if condition.comparison is Comparison.AT_LEAST:
            lead = figures[self.seat] - condition.threshold + 1
        swing = _SWINGS.get(condition.measure, 1.0) if condition.measure else 1.0
        spread = self.weights.omen_spread * swing * sqrt(rounds + (0.5 if self.yet_to_play else 0.1))
        slope = exp((0.5 - abs(lead - 0.5)) / spread / 2) / (2 + 3 * spread)
        key = (condition.measure, condition.subject)
        self._races[key] = (
            self._races.get(key, 0.0) + sign * self.weights.omen * prize * (1 - self.sides[rival]) * slope
        )

    def _copies(self, seat: int, card: str) -> int:
        cult, turn = self.view["cults"][seat], self.view["turn"]
        loose = [*(cult["hand"] or ()), *(turn["unused"] + turn["used"] if turn and turn["seat"] == seat else ())]
        return loose.count(card) + sum(pile.get(card, 0) for pile in (cult["unseen"], cult["discard"], cult["pyre"]))
