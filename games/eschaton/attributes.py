"""What a turn's cards and bonuses add up to, and what spending from a total does."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.state import BARRIER_KEEP, HUMBLE_CARDS, State
from eonlog.games.eschaton.vocabulary import Bonus, Stat

Totals: TypeAlias = dict[Stat, int]

_NOTHING = dict.fromkeys(Stat, 0)


def standing_bonuses(state: State, seat: int) -> list[Bonus]:
    """From this round's Events, Auras in play and pairs of Relics in the Pyre."""
    cards, cult = state.cards, state.cults[seat]
    bonuses = [bonus for event in state.events if seat in event.seats for bonus in cards.event[event.card].bonus]
    for aura in cult.auras:
        bonuses += cards.aura[aura].bonus
    for relic, row in cards.relic.items():
        bonuses += row.pair * (cult.pyre.count(relic) // 2)
    return bonuses


def territory_bonuses(cards: Cards, territories: Iterable[str]) -> list[Bonus]:
    return [bonus for territory in territories for bonus in cards.territory[territory].bonus]


def card_stats(cards: Cards, card: str, bonuses: Iterable[Bonus]) -> Mapping[Stat, int]:
    stats = cards.printed[card]
    for bonus in bonuses:
        if bonus.per and bonus.per in (card, cards.card[card].kind):
            stats = stats | {bonus.stat: stats.get(bonus.stat, 0) + bonus.amount}
    return stats


def totals(state: State) -> Totals:
    turn, cards = state.playing, state.cards
    total = _NOTHING.copy()
    per_card = []
    for bonus in turn.bonuses + standing_bonuses(state, turn.seat):
        if bonus.per:
            per_card.append(bonus)
        else:
            total[bonus.stat] += bonus.amount
    for card in turn.unused + turn.used:
        for stat, amount in card_stats(cards, card, per_card).items():
            if amount > 0:
                total[stat] += amount
    total[Stat.INFLUENCE] -= state.cults[turn.seat].curses if turn.counted_curses is None else turn.counted_curses
    for stat in (Stat.ZEAL, Stat.DIVINATION, Stat.INFLUENCE, Stat.AGGRESSION, Stat.SCOUR, Stat.INSPIRE):
        total[stat] = max(total[stat], 0)
    return total


def unspent(state: State, total: Totals) -> Totals:
    """What is left of each total, within the limits of the variants."""
    turn, options = state.playing, state.setup.options
    left = total.copy()
    for stat, amount in turn.spent.items():
        left[stat] = max(left[stat] - amount, 0)
    if options.humble_fervor:
        left[Stat.ZEAL] = min(left[Stat.ZEAL], HUMBLE_CARDS - turn.revealed)
    if options.arcane_barrier:
        left[Stat.SCOUR] = min(left[Stat.SCOUR], BARRIER_KEEP - 1)
    return left


def left_to_spend(state: State) -> Totals:
    return unspent(state, totals(state))


def backing(state: State) -> dict[Stat, list[str]]:
    """The unused cards that add to each total."""
    turn = state.playing
    per_card = [bonus for bonus in turn.bonuses + standing_bonuses(state, turn.seat) if bonus.per]
    cards: dict[Stat, list[str]] = {}
    for card in turn.unused:
        for stat, amount in card_stats(state.cards, card, per_card).items():
            if amount > 0:
                cards.setdefault(stat, []).append(card)
    return cards


def spend(state: State, stat: Stat, amount: int) -> None:
    """For effects. Totals are pooled, so spending any of one uses every card that adds to it."""
    if amount <= 0:
        return
    turn = state.playing
    turn.spent[stat] = turn.spent.get(stat, 0) + amount
    for card in backing(state).get(stat, ()):
        turn.unused.remove(card)
        turn.used.append(card)
