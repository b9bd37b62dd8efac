"""What the bot thinks that cards are worth, in Favor."""

from collections import Counter

from eonlog.games.eschaton.bot.outlook import Outlook
from eonlog.games.eschaton.cards import Aura, Edict, Relic
from eonlog.games.eschaton.state import HAND
from eonlog.games.eschaton.vocabulary import Bonus, Deed, Measure, Stat, Verb

_FAVOR_A_POINT = {
    Stat.ZEAL: 0.5,
    Stat.DIVINATION: 0.28,
    Stat.INFLUENCE: 0.35,
    Stat.AGGRESSION: 0.33,
    Stat.SCOUR: 0.6,
    Stat.INSPIRE: 0.3,
    Stat.WARD: 0.05,
    Stat.DISCOUNT: 0.25,
}
_FAVOR_A_DEED = {
    Verb.MUSTER: 0.27,
    Verb.SUMMON: 0.7,
    Verb.SMITE: 0.45,
    Verb.CONVERT: 0.65,
    Verb.WITHER: -0.3,
    Verb.PLAGUE: 0.7,
    Verb.CURSE: 0.5,
    Verb.DISPEL: 0.4,
    Verb.SUFFER: -0.5,
    Verb.CLEANSE: 0.1,
    Verb.RECRUIT: 0.25,
    Verb.GIFT: 1.2,
    Verb.PURGE: 0.3,
    Verb.FORGET: -0.2,
}
_CROWDING = 0.4
"""A drawn card takes the place of another."""
_THINNEST_DECK = HAND + 2


def bonus_value(bonuses: tuple[Bonus, ...]) -> float:
    return sum(_FAVOR_A_POINT[bonus.stat] * bonus.amount * (1.5 if bonus.per else 1) for bonus in bonuses)


def deeds_value(deeds: tuple[Deed, ...]) -> float:
    return sum(_FAVOR_A_DEED[deed.verb] * deed.amount for deed in deeds)


def deck_of(outlook: Outlook) -> Counter[str]:
    """The cards that still circulate."""
    deck = Counter(outlook.cult["unseen"])
    deck.update(outlook.cult["discard"])
    if turn := outlook.view["turn"]:
        deck.update(turn["unused"] + turn["used"])
    return deck


class Appraiser:
    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.deck = deck_of(outlook)
        self.size = self.deck.total()
        self.draws = max(outlook.rounds_left - 0.5, 0) * min((HAND + 1) / (self.size + 1), 1)
        self.rates = dict(_FAVOR_A_POINT)
        for stat in (Stat.DIVINATION, Stat.INFLUENCE, Stat.AGGRESSION):
            held = sum(outlook.cards.printed[card].get(stat, 0) * copies for card, copies in self.deck.items())
            # The first points of an attribute do the most.
            self.rates[stat] *= 1.5 / (1 + held / max(self.size, 1) * (0.5 if stat is Stat.AGGRESSION else 1))
        self.rates[Stat.INFLUENCE] *= min(0.5 + outlook.rounds_left / 10, 1.3)
        self.rates[Stat.SCOUR] /= 1 + sum(Stat.SCOUR in outlook.cards.printed[card] for card in self.deck)

    def play_value(self, card: str) -> float:
        """What the card does each time that it is drawn."""
        row = self.outlook.cards.card[card]
        if isinstance(row, Edict):
            return bonus_value(row.bonus) + deeds_value(row.deeds)
        return sum(self.rates[stat] * amount for stat, amount in self.outlook.cards.printed[card].items())

    def gain_value(self, card: str) -> float:
        outlook, row = self.outlook, self.outlook.cards.card[card]
        value = outlook.cards.favor.get(card, 0) + outlook.omen_value(Measure.COPIES_OF, card)
        value += outlook.omen_value(f"{row.kind}s")
        value += sum(outlook.omen_value(stat) * amount for stat, amount in outlook.cards.printed[card].items())
        turns_in_play = max(outlook.rounds_left - 2, 0)
        if isinstance(row, Aura):
            return value + bonus_value(row.bonus) * turns_in_play
        if isinstance(row, Relic):
            odd = (outlook.cult["pyre"].get(card, 0) + self.deck[card]) % 2
            return value + bonus_value(row.pair) * turns_in_play * (0.7 if odd else 0.2)
        draws = min(self.draws, 1) if isinstance(row, Edict) and row.once else self.draws
        return value + (self.play_value(card) - _CROWDING) * draws

    def burn_value(self, card: str) -> float:
        """What is gained by never drawing the card again."""
        outlook = self.outlook
        if card in outlook.cards.relic:
            return 9.0
        if card in outlook.cards.aura or self.size <= _THINNEST_DECK:
            return -9.0
        lost = sum(outlook.omen_value(stat) * amount for stat, amount in outlook.cards.printed[card].items())
        return (1.2 * _CROWDING - self.play_value(card)) * self.draws + outlook.omen_value(Measure.SACRIFICES) - lost
