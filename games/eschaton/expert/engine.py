"""A deck is worth what its average turn yields in the rounds that are left, and a card what it changes in that."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import exp

from eonlog.games.eschaton.bot.deck import deeds_value
from eonlog.games.eschaton.cards import Aura, Edict, Relic
from eonlog.games.eschaton.expert.foresight import Foresight
from eonlog.games.eschaton.state import BARRIER_KEEP, HAND, HUMBLE_CARDS
from eonlog.games.eschaton.vocabulary import Bonus, Measure, Stat

_CARDS, _DEEDS = "cards", "deeds"
Sums = dict[str, float]
"""By stat, and for `_CARDS` and `_DEEDS`."""
_NOTHING: Sums = dict.fromkeys((*Stat, _CARDS, _DEEDS), 0.0)


def _plus(sums: Sums, more: Mapping[str, float], times: float = 1) -> Sums:
    sums = sums.copy()
    for key, amount in more.items():
        sums[key] += amount * times
    return sums


class Engine:
    def __init__(self, foresight: Foresight) -> None:
        self.foresight, self.cards, self.weights = foresight, foresight.cards, foresight.weights
        cult, turn, weights, rounds = foresight.cult, foresight.view["turn"], self.weights, foresight.rounds_left
        self.deck = (
            Counter(cult["unseen"]) + Counter(cult["discard"]) + Counter(turn["unused"] + turn["used"] if turn else ())
        )
        # Relics and Auras leave the deck when they come up, so they count as if they had.
        self._relics = {card: cult["pyre"].get(card, 0) + self.deck[card] for card in self.cards.relic}
        auras = [*cult["auras"], *(card for card in self.deck.elements() if card in self.cards.aura)]
        bonuses = [bonus for card in auras for bonus in self.cards.aura[card].bonus]
        bonuses += [
            bonus for card, count in self._relics.items() for bonus in self.cards.relic[card].pair * (count // 2)
        ]
        self._per_card = [bonus for bonus in bonuses if bonus.per]
        self._flat = _plus(_NOTHING, {Stat.INFLUENCE: -cult["curses"]})
        for bonus in bonuses:
            self._flat[bonus.stat] += 0 if bonus.per else bonus.amount
        growth = weights.growth * rounds
        expected: Sums = dict.fromkeys((Stat.AGGRESSION, Stat.INFLUENCE, Stat.DIVINATION), weights.quality)
        self._sums = _plus(_NOTHING, {_CARDS: 1, **expected}, growth)
        for card, copies in self.deck.items():
            if not self._passes_through(card):
                self._sums = _plus(self._sums, self._stats(card), copies)
        self._yield = self._mean_turn(self._sums, self._flat)
        self._share = self._drawn(self._sums, self._flat)
        self.rounds = max(rounds - weights.delay * (1 / self._share - 1), rounds * self._share / 2)
        """Those in which a change to the deck will tell."""

    def turn(self, totals: Mapping[str, float], rounds_left: float) -> float:
        """What a turn with these totals yields."""
        weights = self.weights
        aggression, influence = (max(totals[stat], 0) for stat in (Stat.AGGRESSION, Stat.INFLUENCE))
        influence += totals[Stat.DISCOUNT] * min(influence / 2, 1.5)
        kept = 1 + max(totals[Stat.SCOUR], 0)
        if "arcane_barrier" in self.foresight.view["variants"]:
            kept = min(kept, BARRIER_KEEP)
        divined = min(max(totals[Stat.DIVINATION], 0), self.foresight.view["arcana_size"])
        return float(
            weights.aggression * aggression**weights.aggression_power
            + (weights.influence + weights.investment * rounds_left) * max(influence, 0) ** weights.influence_power
            + (weights.arcanum + weights.early_arcanum * rounds_left)
            * kept
            * (1 - exp(-divined / kept / weights.choice))
            + weights.inspire * min(totals[Stat.INSPIRE], 6)
            + totals.get(_DEEDS, 0)
        )

    def gain(self, card: str) -> float:
        """What it is worth to add this card to the discard pile."""
        foresight, row = self.foresight, self.cards.card[card]
        worth = self.cards.favor.get(card, 0) * (1 + foresight.race(Measure.FAVOR)) + self._races(card)
        worth += foresight.race(Measure.COPIES_OF, card) + foresight.race(f"{row.kind}s")
        if not self._passes_through(card):
            return worth + self._change(self._stats(card)) * self.rounds
        # It takes the place of another card once, and works from then on.
        comes_up = min(self.rounds * self._share, 1)
        worth += self._change({_CARDS: 1}) / self._share * comes_up
        rounds = max(self.rounds - (1 / self._share - 1) / 2, 0)
        if isinstance(row, Relic):
            pairs = 1 if self._relics[card] % 2 else min(rounds / 12, 0.5)
            return worth + self.bonus(row.pair) * rounds * pairs + foresight.race(Measure.SACRIFICES) * comes_up / 2
        if isinstance(row, Aura):
            return worth + self.bonus(row.bonus) * rounds
        return worth + (self._change(self._stats(card)) - self._change({_CARDS: 1})) / self._share * comes_up

    def burn(self, card: str) -> float:
        """What it is worth never to draw this card again."""
        worth = self.foresight.race(Measure.SACRIFICES) - self._races(card)
        if card in self.cards.relic:
            return worth + 1
        if self._passes_through(card):
            return worth - self.gain(card)
        return worth + self._change(self._stats(card), -1) * self.rounds * self.weights.thinning

    def bonus(self, bonuses: Iterable[Bonus]) -> float:
        """What these would add to each turn."""
        sums, flat = self._sums.copy(), self._flat.copy()
        for bonus in bonuses:
            if bonus.per:
                sums[bonus.stat] += bonus.amount * sum(n for card, n in self.deck.items() if self._counts(bonus, card))
            else:
                flat[bonus.stat] += bonus.amount
        return self._mean_turn(sums, flat) - self._yield

    def use(self, card: str) -> float:
        """What the card still adds to this turn."""
        left = _plus(_NOTHING, self.foresight.left)
        stats, rounds = self._stats(card), self.foresight.rounds_left
        if card in self.cards.edict:
            drawn = stats.get(Stat.ZEAL, 0) * self._yield / HAND
            return self.turn(_plus(left, stats), rounds) - self.turn(left, rounds) + drawn
        spendable = {stat: min(amount, left[stat]) for stat, amount in stats.items()}
        return self.turn(left, rounds) - self.turn(_plus(left, spendable, -1), rounds)

    def _races(self, card: str) -> float:
        return sum(self.foresight.race(stat) * amount for stat, amount in self.cards.printed[card].items())

    def _passes_through(self, card: str) -> bool:
        row = self.cards.card[card]
        return isinstance(row, Relic | Aura) or (isinstance(row, Edict) and row.once)

    def _counts(self, bonus: Bonus, card: str) -> bool:
        return bonus.per in (card, self.cards.card[card].kind)

    def _stats(self, card: str) -> Sums:
        stats: Sums = {_CARDS: 1}
        stats.update(self.cards.printed[card].items())
        bonuses = [bonus for bonus in self._per_card if self._counts(bonus, card)]
        if edict := self.cards.edict.get(card):
            stats[_DEEDS] = self.weights.deeds * deeds_value(edict.deeds)
            bonuses += edict.bonus
        for bonus in bonuses:
            stats[bonus.stat] = stats.get(bonus.stat, 0) + bonus.amount
        return stats

    def _change(self, stats: Mapping[str, float], times: int = 1) -> float:
        return self._mean_turn(_plus(self._sums, stats, times), self._flat) - self._yield

    def _drawn(self, sums: Sums, flat: Sums) -> float:
        """The share of the deck that a turn sees. A card with 1 Zeal replaces itself, so it takes no room."""
        hand = HAND + max(flat[Stat.ZEAL], 0)
        share = hand / max(sums[_CARDS] - self.weights.zeal * sums[Stat.ZEAL], hand)
        if "humble_fervor" in self.foresight.view["variants"]:
            return min(share, HUMBLE_CARDS / max(sums[_CARDS], 1))
        return share

    def _mean_turn(self, sums: Sums, flat: Sums) -> float:
        return self.turn(_plus(flat, sums, self._drawn(sums, flat)), self.foresight.rounds_left / 2)
