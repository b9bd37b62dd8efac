"""Setting up, and what happens between rounds: Events, Omens, Armageddon and new hands."""

from eonlog.games.eschaton import deeds, favor, turns
from eonlog.games.eschaton.cards import ARMAGEDDON, Cards
from eonlog.games.eschaton.effects.decks import ArcanaShuffled, CultFounded, HandDrawn
from eonlog.games.eschaton.effects.pacing import (
    ArmageddonRevealed,
    DarkFavorTallied,
    EventDeckBuilt,
    EventRevealed,
    OmenRevealed,
    OmenSettled,
    RoundBegan,
)
from eonlog.games.eschaton.state import HAND, Options, Phase, State
from eonlog.games.eschaton.zeal import top_cards
from eonlog.games.kit import Setup, Table


def refuse_setup(setup: Setup[Cards, Options]) -> str | None:
    if setup.options.legacy_of_evil and not setup.pack.starting_deck(legacy=True):
        return "Legacy of Evil needs a pack whose cultists have a legacy column."
    return None


def set_up(table: Table[State]) -> None:
    setup = table.state.setup
    for seat in range(setup.seats):
        table.emit(CultFounded(seat, setup.pack.starting_deck(legacy=setup.options.legacy_of_evil)))
    table.emit(ArcanaShuffled(table.shuffle(setup.pack.arcana)))
    _build_event_deck(table)
    table.emit(RoundBegan(1, table.below(setup.seats)))
    _draw_hands_and_play(table)


def _build_event_deck(table: Table[State]) -> None:
    """Four shuffled piles, each of two Events and an Omen. The last has Armageddon for its Omen."""
    events, omens = table.shuffle(table.state.cards.event), table.shuffle(table.state.cards.omen)
    deck: tuple[str, ...] = ()
    for pile, portent in enumerate((*omens[:3], ARMAGEDDON)):
        deck += table.shuffle((portent, *events[2 * pile : 2 * pile + 2]))
    table.emit(EventDeckBuilt(len(deck), deck, boxed=tuple(sorted(events[8:] + omens[3:]))))


def resolve(table: Table[State]) -> None:
    """Open the next round. If its Event asks for choices, this runs again once they are made."""
    state = table.state
    if state.phase is Phase.ROUND_END:
        table.emit(RoundBegan(state.round + 1, (state.marker + 1) % state.setup.seats))
    while state.reveal_due and not state.deeds:
        _reveal(table)
        deeds.do_until_a_choice(table)
    if state.phase is Phase.EVENT and not state.deeds:
        _draw_hands_and_play(table)


def _reveal(table: Table[State]) -> None:
    state = table.state
    card = state.event_deck[0]
    if event := state.cards.event.get(card):
        seats = favor.qualifying(event.who, favor.progress(state, event.who)) if event.who else state.turn_order()
        table.emit(EventRevealed(card, tuple(seat for seat in state.turn_order() if seat in seats)))
        return
    if state.omen:
        condition = state.cards.omen[state.omen].condition
        table.emit(OmenSettled(state.omen, favor.claimant(condition, favor.progress(state, condition))))
    if card == ARMAGEDDON:
        table.emit(ArmageddonRevealed())
        return
    table.emit(OmenRevealed(card))
    if state.setup.options.dark_favor:
        table.emit(DarkFavorTallied(tuple(favor.territory_favor(state))))


def _draw_hands_and_play(table: Table[State]) -> None:
    for seat in table.state.turn_order():
        hand = top_cards(table, seat, HAND)
        table.emit(HandDrawn(seat, len(hand), hand))
    turns.begin(table, table.state.marker)
    turns.play_on(table)
