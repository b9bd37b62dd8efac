"""The Divination step: one draw from the Arcana deck, then the choice of what to keep."""

from collections import Counter
from collections.abc import Iterator

from eonlog.games.eschaton.attributes import Totals
from eonlog.games.eschaton.effects.decks import ArcanaDivined, ArcanaKept
from eonlog.games.eschaton.state import State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Counts, Integer, Table


def actions(state: State, left: Totals) -> Iterator[Action]:
    if Stat.DIVINATION not in state.playing.spent and (most := min(left[Stat.DIVINATION], len(state.arcana))):
        yield Action("divine", "Draw from the Arcana deck", [Integer("count", 1, most)])


def divine(table: Table[State], seat: int, answer: Answer) -> None:
    count = answer.integer("count")
    table.emit(ArcanaDivined(seat, count, tuple(sorted(table.state.arcana[:count]))))


def keeping(state: State, left: Totals) -> tuple[int, Action, Answer]:
    """How many cards may be kept, the action, and its default: those worth the most Favor."""
    divined = state.playing.divined
    most = min(1 + left[Stat.SCOUR], len(divined))
    best = sorted(divined, key=lambda card: -state.cards.favor.get(card, 0))[:most]
    action = Action("keep", "Keep these Arcana", [Counts("cards", Counter(divined), 0, most)])
    return most, action, Answer("keep", {"cards": dict(Counter(sorted(best)))})


def keep(table: Table[State], seat: int, answer: Answer) -> None:
    kept = Counter(answer.counts("cards"))
    rest = Counter(table.state.playing.divined) - kept
    table.emit(ArcanaKept(seat, tuple(sorted(kept.elements())), table.shuffle(rest.elements())))
