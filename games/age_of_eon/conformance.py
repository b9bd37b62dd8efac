"""What the conformance suite needs: the state without its secrets, and a count of every card."""

from collections import Counter

from eonlog.games.age_of_eon.state import State
from eonlog.games.kit import Viewer


def mask(state: State, viewer: Viewer) -> None:
    for seat, player in enumerate(state.players):
        if not viewer.sees_all:
            player.deck = _blank(player.deck)
        if viewer.sees(seat):
            continue
        player.hand = _blank(player.hand)
        player.waiting = _blank(player.waiting)
        player.sides = tuple(side.without_secrets() for side in player.sides)
        if state.active == seat and state.extra_card:
            state.extra_card = ""


def _blank(cards: tuple[str, ...]) -> tuple[str, ...]:
    return ("",) * len(cards)


def census(state: State) -> Counter[str]:
    """Attack cards, characters and Seals. Those of an empire that nobody has chosen are in the box."""
    pack = state.setup.pack
    counts: Counter[str] = Counter()
    for empire in pack.empire.keys() - {player.empire for player in state.players}:
        counts.update(pack.deck_of(empire) + pack.characters_of(empire))
    for player in state.players:
        counts.update(player.deck + player.hand + player.discards + player.waiting + player.defeated)
        counts.update(placed.card for placed in player.placed())
        counts.update([player.character] if player.character else [])
        counts["Sacred Seal"] += player.seals_left + sum(side.seals for side in player.sides)
    return counts
