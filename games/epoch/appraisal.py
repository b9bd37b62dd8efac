"""What cards are worth to a seat, in points, as the standard bot guesses it from the public records."""

from collections.abc import Collection, Iterable, Sequence

from eonlog.games.epoch.cards import Aspect, Cards
from eonlog.games.epoch.view import EpochView

# Any Advance helps to fill a meld, and any Age is half of an exploration.
FILLER = 0.5
SPARE_AGE = 0.3


class Appraisal:
    def __init__(self, view: EpochView, cards: Cards, seat: int) -> None:
        self._cards = cards
        self._own = view["seats"][seat]
        self._rivals = [each["levels"] for other, each in enumerate(view["seats"]) if other != seat]
        self._lead_values: dict[str, float] = {}

    def advances(self, advances: Iterable[str]) -> float:
        """The worth of melding these together. A set's worth grows with the square of its completeness."""
        cards, own = self._cards, self._own
        by_set: dict[str, list[str]] = {}
        worth = 0.0
        for card in advances:
            worth += FILLER + self._lead(card)
            by_set.setdefault(cards.set_of[card], []).append(card)
        for name, held in by_set.items():
            size, before = len(cards.members[name]), own["progress"].get(name, 0)
            after = before + sum(card not in own["levels"] for card in held)
            worth += cards.set_points[name] * (after**2 - before**2) / size**2
            if len(held) == size and name not in own["exemplary"]:
                worth += cards.exemplary_points
        return worth

    def hand(self, hand: Collection[str]) -> float:
        ages, advances = self._cards.ages_in(hand), self._cards.advances_in(hand)
        kept = sum(self._age(card, len(advances)) for card in self.keepers(hand))
        return self.advances(advances) + SPARE_AGE * len(ages) + kept

    def keepers(self, hand: Collection[str]) -> list[str]:
        """The best Age of each aspect."""
        ages, advances = self._cards.ages_in(hand), len(self._cards.advances_in(hand))
        by_aspect = ([card for card in ages if self._cards.age[card].aspect is aspect] for aspect in Aspect)
        return [max(held, key=lambda card: self._age(card, advances)) for held in by_aspect if held]

    def spare_ages(self, hand: Collection[str]) -> list[str]:
        """The other Ages, hardest to meld first."""
        keepers = self.keepers(hand)
        spare = [card for card in self._cards.ages_in(hand) if card not in keepers]
        return sorted(spare, key=lambda card: -self._cards.age[card].level)

    def least_missed(self, hand: Collection[str], options: Sequence[str], count: int) -> list[str]:
        kept, lost = list(hand), list[str]()
        for _ in range(count):
            worth_without = {card: self.hand(without(kept, [card])) for card in options if card not in lost}
            lost.append(max(worth_without, key=worth_without.__getitem__))
            kept.remove(lost[-1])
        return lost

    def best_advances(self, options: Sequence[str], count: int) -> list[str]:
        """Greedy, from nothing and from each set's cards, which are worth more together than apart."""
        sets = dict.fromkeys(self._cards.set_of[card] for card in options)
        groups = [[card for card in options if self._cards.set_of[card] == name] for name in sets]
        starts = [[], *(group for group in groups if 1 < len(group) <= count)]
        return max((self._filled(start, options, count) for start in starts), key=self.advances)

    def _filled(self, start: list[str], options: Sequence[str], count: int) -> list[str]:
        picked = list(start)
        while len(picked) < count:
            picked.append(max(without(options, picked), key=lambda card: self.advances([*picked, card])))
        return picked

    def _lead(self, card: str) -> float:
        """A level wins the lead, or takes it from one rival, or guards it."""
        if card not in self._lead_values:
            margin = self._own["levels"].get(card, 0) - max(levels.get(card, 0) for levels in self._rivals)
            share = {0: 1.0, -1: 0.2 + 0.7 / len(self._rivals), 1: 0.3}.get(margin, 0.1)
            self._lead_values[card] = share * self._cards.lead_points
        return self._lead_values[card]

    def _age(self, card: str, advances: int) -> float:
        age = self._cards.age[card]
        if self._own["next_aspect"] not in (None, age.aspect):
            return 1.8 / age.level
        if age.level <= advances:
            return 1.2 + 0.1 * age.level
        return 1.2 / (1 + age.level - advances)


def without(cards: Iterable[str], lost: Collection[str]) -> list[str]:
    return [card for card in cards if card not in lost]
