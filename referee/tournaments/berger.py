"""The lot, and who is to meet whom in a round robin at tables of two. Both are fixed at the start."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from eonlog.referee.tournaments.state import Tournament


def by_lot(tournament: Tournament) -> list[str]:
    return sorted(tournament.players, key=lambda player: sha256(f"{tournament.lot}{player}".encode()).digest())


def fixtures(drawn: Sequence[str], played: int) -> Iterator[list[str]]:
    """Berger's tables for the round after `played` rounds, each by seat, whoever may have withdrawn since."""
    circle = len(drawn) - 1 + len(drawn) % 2
    cycle, turn = divmod(played, circle)
    for one in range(circle):
        other = (turn - one) % circle
        other = circle if other == one else other
        if one < other < len(drawn):
            seats = (one, other) if (one + other + cycle) % 2 else (other, one)
            yield [drawn[each] for each in seats]
