"""How the bot reads the table: the time that is left, and what the open Omen makes precious."""

from dataclasses import dataclass
from math import sqrt
from random import Random

from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.state import EVENT_PILE, OMEN_FAVOR
from eonlog.games.eschaton.view import CultView, EschatonView
from eonlog.games.eschaton.vocabulary import Comparison, Measure
from eonlog.games.kit import Prompt


@dataclass
class Outlook:
    seat: int
    view: EschatonView
    prompt: Prompt
    cards: Cards
    random: Random

    def __post_init__(self) -> None:
        self.cult: CultView = self.view["cults"][self.seat]
        self.rounds_left = max(self.view["event_deck_size"] - (EVENT_PILE - 1), 0)
        self.left = self.view["turn"]["left"] if self.view["turn"] else {}
        self._chased: tuple[Measure | None, str | None] = (None, None)
        self._keenness = 0.0
        if omen := self.view["omen"]:
            condition, figures = self.cards.omen[omen["card"]].condition, omen["progress"]
            rival = max(figure for seat, figure in enumerate(figures) if seat != self.seat)
            goal = condition.threshold if condition.comparison is Comparison.AT_LEAST else rival + 1
            sign = -1 if condition.comparison is Comparison.FEWEST else 1
            self._chased = (condition.measure, condition.subject)
            self._keenness = sign * OMEN_FAVOR / (2 + abs(goal - figures[self.seat]))

    def omen_value(self, measure: str, subject: str | None = None) -> float:
        """The Favor that one more of this is worth toward the Omen: more, the closer the race."""
        return self._keenness if self._chased == (measure, subject) else 0.0

    def offered(self, verb: str) -> list[str]:
        """The subjects of the prompt's actions with this verb."""
        return [action.id[len(verb) + 1 :] for action in self.prompt.actions if action.id.startswith(f"{verb}:")]

    def threat(self, seat: int) -> float:
        """The share of a rival's loss that counts as the bot's gain."""
        rivals = [cult["favor"] for other, cult in enumerate(self.view["cults"]) if other != self.seat]
        return (1.0 if self.view["cults"][seat]["favor"] == max(rivals) else 0.5) / sqrt(len(rivals))
