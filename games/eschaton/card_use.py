"""What the simulator counts as using a card.

A cultist is used when it is recruited, an Edict or Aura when played, an Event when it touches a cult, and an Omen
when won. Fiends and Relics work without being played, so they are used when they are taken.
"""

from collections.abc import Iterable

from eonlog.games.eschaton.cards import Cards, Kind
from eonlog.games.eschaton.effects.decks import ArcanaGifted, ArcanaKept, AuraPlayed, CultistRecruited, EdictPlayed
from eonlog.games.eschaton.effects.pacing import EventRevealed, OmenSettled
from eonlog.games.eschaton.state import State
from eonlog.games.kit import CardUse, Effect


def _uses(effect: Effect[State], cards: Cards) -> Iterable[tuple[int, str]]:
    match effect:
        case CultistRecruited() | EdictPlayed() | AuraPlayed():
            return [(effect.seat, effect.card)]
        case ArcanaKept() | ArcanaGifted():
            return [(effect.seat, card) for card in effect.cards if cards.card[card].kind in (Kind.FIEND, Kind.RELIC)]
        case EventRevealed():
            return [(seat, effect.card) for seat in effect.seats]
        case OmenSettled() if effect.seat is not None:
            return [(effect.seat, effect.card)]
    return []


CARD_USE = CardUse([kind.value for kind in Kind if kind is not Kind.TERRITORY], _uses)
