"""What the simulator counts as using a card: melding it, or completing a set."""

from collections.abc import Iterable

from eonlog.games.epoch.cards import Cards
from eonlog.games.epoch.effects import GreatnessEarned, MeldScribed
from eonlog.games.epoch.state import State
from eonlog.games.kit import CardUse, Effect


def _uses(effect: Effect[State], _: Cards) -> Iterable[tuple[int, str]]:
    match effect:
        case MeldScribed():
            return [(effect.seat, card) for card in (effect.meld.age, *effect.meld.advances)]
        case GreatnessEarned():
            return [(effect.seat, effect.set)]
    return []


CARD_USE = CardUse(("age", "advance", "set"), _uses)
