"""A rival as a partner in trade, judged from its public record alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import comb, exp
from statistics import fmean
from typing import Any, NamedTuple

from eonlog.games.epoch.appraisal import Appraisal
from eonlog.games.epoch.expert.prospects import Prospects

_LEAD_THAT_DOUBLES_ENVY = 10


@dataclass(frozen=True)
class Price:
    """Any `count` of `cards`, which the rival picks. `args` say so in an offer with this `action`."""

    cards: Sequence[str]
    count: int
    action: str
    args: Mapping[str, Any]


class Payment(NamedTuple):
    """The chance that a rival can pay a price; and on average what it feels it loses, what that gains the offerer,
    and how much of that gain the records show."""

    chance: float
    reluctance: float
    gain: float
    seen_gain: float


class Rival:
    """What each card would add to a rival's score, and what the rival is likely to make of it."""

    def __init__(self, own: Prospects, seat: int) -> None:
        view, cards, weights = own.horizon.view, own.cards, own.weights
        self.seat, self._weights, self._seats = seat, weights, len(view["seats"])
        self.hand_size, self._unseen = view["seats"][seat]["hand_size"], len(own.horizon.unseen)
        scores = [each["score"] for other, each in enumerate(view["seats"]) if other != own.seat]
        ahead = min(max((view["seats"][seat]["score"] - fmean(scores)) / _LEAD_THAT_DOUBLES_ENVY, -0.5), 1)
        self.envy = weights.envy * (1 + ahead) / len(scores)
        """The share of its gain that counts as a loss."""
        self.worth = Prospects(own.horizon, seat).gains([], cards.deck)
        for card in cards.age:
            # It may hold a better one already.
            self.worth[card] = (self.worth[card] + 2 * weights.spare_age) / 3
        plain, aspect = Appraisal(view, cards, seat), view["seats"][seat]["next_aspect"]
        self.appeal = {card: plain.advances([card]) for card in cards.set_of}
        self.reluctance = dict(self.appeal)
        for card, age in cards.age.items():
            use = 1.0 if aspect in (None, age.aspect) else 0.6
            self.appeal[card] = weights.rival_age * use * (0.6 + 1.2 / age.level)
            self.reluctance[card] = weights.rival_keeps * use * (1 + 2 / age.level)

    def cost(self, cards: Iterable[str]) -> float:
        """The loss in its having these cards."""
        return self.envy * sum(self.worth[card] for card in cards)

    def payment(self, price: Price, gains: Mapping[str, float], shown: Mapping[str, float]) -> Payment:
        """It pays with the cards that it misses least, and holds each unseen card with the same chance."""
        held = self.hand_size / self._unseen
        able = reluctance = gain = seen = 0.0
        ranked = sorted(price.cards, key=self.reluctance.__getitem__)
        for place in range(price.count):
            chances = [
                (card, comb(rank, place) * held ** (place + 1) * (1 - held) ** (rank - place))
                for rank, card in enumerate(ranked[place:], place)
            ]
            if not (able := sum(chance for _, chance in chances)):
                break
            for card, chance in chances:
                reluctance += chance / able * self.reluctance[card]
                gain += chance / able * (gains[card] + self.envy * self.worth[card])
                seen += chance / able * shown.get(card, 0)
        return Payment(able, reluctance, gain, seen)

    def takes(self, surplus: float, seen_gain: float) -> float:
        """The chance that it accepts. It wants more out of a trade that it can see to help the other side."""
        wanted = max(self._weights.asking, self._weights.grudge * seen_gain / self._seats)
        return 1 / (1 + exp(min((wanted - surplus) / self._weights.doubt, 50)))
