"""Drawing from a cult's deck, and the Zeal step."""

from collections.abc import Iterator

from eonlog.games.eschaton.attributes import Totals
from eonlog.games.eschaton.effects.decks import DiscardShuffled, ZealSpent
from eonlog.games.eschaton.state import State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Integer, Table


def top_cards(table: Table[State], seat: int, count: int) -> tuple[str, ...]:
    """The cards that a draw would take. The discard pile is shuffled only when the deck falls short."""
    cult = table.state.cults[seat]
    if len(cult.deck) < count and cult.discard:
        table.emit(DiscardShuffled(seat, table.shuffle(cult.discard)))
    return tuple(sorted(cult.deck[:count]))


def actions(state: State, left: Totals) -> Iterator[Action]:
    cult = state.cults[state.playing.seat]
    if most := min(left[Stat.ZEAL], len(cult.deck) + len(cult.discard)):
        yield Action("draw", "Draw cards through Zeal", [Integer("count", 1, most)])


def draw(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(ZealSpent(seat, top_cards(table, seat, answer.integer("count"))))
