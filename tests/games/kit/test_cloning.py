from collections import Counter, deque
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Annotated, Any

import pytest

from eonlog.games.kit import clone


@dataclass(frozen=True)
class Card:
    name: str


@dataclass(slots=True)
class Pile:
    cards: list[str]
    under: "Pile | None" = None


@dataclass
class MarkedPile(Pile):
    marks: list[int] = field(default_factory=list)


@dataclass
class State:
    card: Card
    pile: Pile
    rows: list[list[int]]
    piles: dict[str, Pile]
    counts: Counter[str]
    seen: set[int]
    pair: tuple[int, list[int]]
    maybe: list[int] | None
    either: Pile | Card
    mixed: list[int] | dict[str, int]
    noted: Annotated[list[int], "note"]
    queue: deque[int]
    anything: Any


def new_state():
    pile = MarkedPile(["a"], Pile(["b"]), [1])
    piles = {"x": Pile([])}
    return State(Card("a"), pile, [[1]], piles, Counter("aa"), {1}, (1, [2]), [3], Pile([]), [4], [5], deque(), [[6]])


@pytest.mark.parametrize(
    "change",
    [
        lambda state: state.pile.cards.append("z"),
        lambda state: state.pile.under.cards.clear(),
        lambda state: state.pile.marks.clear(),
        lambda state: state.rows[0].clear(),
        lambda state: state.piles["x"].cards.append("z"),
        lambda state: state.counts.update("z"),
        lambda state: state.seen.clear(),
        lambda state: state.pair[1].clear(),
        lambda state: state.maybe.clear(),
        lambda state: state.either.cards.append("z"),
        lambda state: state.mixed.clear(),
        lambda state: state.noted.clear(),
        lambda state: state.queue.append(1),
        lambda state: state.anything[0].clear(),
    ],
)
def test_changing_a_clone_leaves_the_original(change):
    state = new_state()
    copy, before = clone(state), deepcopy(state)
    assert copy == state
    change(copy)
    assert copy != state
    assert state == before


def test_what_is_frozen_is_shared():
    state = new_state()
    assert clone(state).card is state.card
