"""What the simulator counts as using a card: choosing an empire, using a Mighty Force, playing an Attack card."""

from collections.abc import Iterable

from eonlog.games.age_of_eon.battle_effects import CardPlayed, CardPlayedFaceDown, ForceUsed
from eonlog.games.age_of_eon.cards import Cards
from eonlog.games.age_of_eon.match_effects import EmpireChosen
from eonlog.games.age_of_eon.state import State
from eonlog.games.kit import CardUse, Effect


def _uses(effect: Effect[State], _: Cards) -> Iterable[tuple[int, str]]:
    match effect:
        case EmpireChosen():
            return [(effect.seat, effect.empire)]
        case ForceUsed():
            return [(effect.seat, effect.character)]
        case CardPlayed() | CardPlayedFaceDown():
            return [(effect.seat, effect.card)]
    return []


CARD_USE = CardUse(("empire", "character", "attack"), _uses)
