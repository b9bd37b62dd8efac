"""Losing a body, the entropy countdown and the resource threshold."""

from eonlog.games.eons.cards import Kind
from eonlog.games.eons.effects import BodyDestroyed, EntropyFell
from eonlog.games.eons.state import Board


def threshold(entropy: int) -> int | None:
    """The most cubes that a pool keeps through ACCOUNT."""
    if entropy > 12:
        return None
    return 12 if entropy > 6 else 6


def lose_body(table: Board, loss: BodyDestroyed) -> None:
    """Only stars and planets move the countdown, and it stops at 0."""
    card = loss.subject(table.state).card
    table.emit(loss)
    if (card.is_star or card.kind is Kind.PLANET) and table.state.entropy:
        table.emit(EntropyFell(table.state.entropy - 1))
