"""What the simulator counts as using a card: playing it."""

from collections.abc import Iterable

from eonlog.games.eons.cards import Cosmos, Kind
from eonlog.games.eons.effects import CardPlayed
from eonlog.games.eons.state import State
from eonlog.games.kit import CardUse, Effect


def _uses(effect: Effect[State], _: Cosmos) -> Iterable[tuple[int, str]]:
    return [(effect.seat, effect.card)] if isinstance(effect, CardPlayed) else []


CARD_USE = CardUse([kind.value for kind in Kind], _uses)
