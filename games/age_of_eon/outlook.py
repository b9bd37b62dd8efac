"""How a battle stands for one seat, as the bot judges it from a view."""

from collections.abc import Iterable, Sequence
from math import sqrt, tanh
from typing import NamedTuple

from eonlog.games.age_of_eon.cards import Cards, Symbol
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LANDS
from eonlog.games.age_of_eon.view import AgeOfEonView

# Some of a rival's cards will not fit their Land, or will go face down for a Seal.
_SHARE_PLAYED_FACE_UP = 0.85
_DOUBT_A_CARD = 4.0
_LEAST_DOUBT = 0.6


class Change(NamedTuple):
    """What a move does to one side of a Land: power gained, and spaces taken."""

    land: int
    seat: int
    power: float
    spaces: int = 0


class Outlook:
    def __init__(self, view: AgeOfEonView, seat: int, pack: Cards) -> None:
        self.pack, self.seat, self.rival = pack, seat, 1 - seat
        self.lands, self.seats = view["lands"], view["seats"]
        self.hand = self.seats[seat]["hand"] or []
        self.cards = {each["space"]: each for land in self.lands for side in land["sides"] for each in side["cards"]}
        self._fits = [pack.bearing[Symbol(land["command"])] for land in self.lands]
        self._unseen_power = [self._mean_unseen_power(each) for each in (0, 1)]
        self._margins = [
            land["sides"][seat]["power"]
            - land["sides"][self.rival]["power"]
            + {seat: 0.5, self.rival: -0.5, None: 0.0}[land["homeland_of"]]
            for land in self.lands
        ]

    def worth(self, card: str | None, land: int, seat: int) -> float:
        """The power of a card lying face up there. An unknown card is taken to be an average one."""
        if card is None:
            return self._unseen_power[seat]
        attack = self.pack.attack[card]
        return attack.homeland_power if self.lands[land]["homeland_of"] == seat else attack.power

    def flipping(self, space: str) -> Change:
        card, (land, seat) = self.cards[space], LAND_AND_SEAT[space]
        after = self.seats[seat]["face_down_power"] if card["face_up"] else self.worth(card["card"], land, seat)
        return Change(land, seat, after - card["power"])

    def removing(self, space: str) -> Change:
        return Change(*LAND_AND_SEAT[space], -self.cards[space]["power"], -1)

    def adding(self, card: str | None, land: int, seat: int) -> Change:
        return Change(land, seat, self.worth(card, land, seat), 1)

    def chance(self, changes: Iterable[Change] = (), spent: Sequence[str] = ()) -> float:
        """A rough chance of taking two Lands or more after these changes, with the spent cards gone from the hand."""
        margins = list(self._margins)
        free = [[land["sides"][seat]["free"] for land in self.lands] for seat in (0, 1)]
        for land, seat, power, spaces in changes:
            margins[land] += power if seat == self.seat else -power
            free[seat][land] -= spaces
        hand = [card for card in self.hand if card not in spent]
        to_come = self._power_to_come(hand, free[self.seat])
        my_fill = len(hand) / max(1, sum(free[self.seat]))
        rival_fill = self.seats[self.rival]["hand_count"] / max(1, sum(free[self.rival]))
        chances = []
        for land in LANDS:
            mine, theirs = my_fill * free[self.seat][land], rival_fill * free[self.rival][land]
            margin = margins[land] + to_come[land] - theirs * self._unseen_power[self.rival] * _SHARE_PLAYED_FACE_UP
            chances.append(0.5 + 0.5 * tanh(margin / (_LEAST_DOUBT + _DOUBT_A_CARD * sqrt(mine + theirs))))
        a, b, c = chances
        return a * b + a * c + b * c - 2 * a * b * c

    def _power_to_come(self, hand: Sequence[str], free: Sequence[int]) -> list[float]:
        """Spread each card, strongest first, over the room that is left on the Lands that it fits."""
        power, room = [0.0] * len(LANDS), [float(spaces) for spaces in free]
        for card in reversed(hand):
            lands = [land for land in LANDS if card in self._fits[land]]
            total = max(1.0, sum([room[land] for land in lands]))
            for land in lands:
                share = room[land] / total
                power[land] += share * self.worth(card, land, self.seat)
                room[land] -= share
        return power

    def _mean_unseen_power(self, seat: int) -> float:
        seen = set(self.seats[0]["discards"] + self.seats[1]["discards"] + self.hand)
        seen.update(card["card"] or "" for card in self.cards.values())
        deck = self.pack.deck_of(self.seats[seat]["empire"] or "")
        powers = [self.pack.power[card] for card in deck if card not in seen]
        return sum(powers) / max(1, len(powers))
