"""Sealed Bid: each round, all bid one hidden card, and the highest takes a prize that grows."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, TypedDict

from eonlog.games import kit

CARDS = [str(number) for number in range(1, 21)]
ROUNDS = 4


@dataclass
class State:
    hands: list[list[str]]
    bids: list[str | None]
    points: list[int]
    shown: tuple[str, ...] = ()
    round: int = 1


class HandDealt(kit.Effect[State]):
    seat: int
    cards: kit.Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.hands[self.seat] = sorted(self.cards, key=int)

    def seen_by(self) -> list[int]:
        return [self.seat]

    def tell(self, words: kit.Words) -> str:
        return f"{words.seat(self.seat)} is dealt a hand."


class BidSealed(kit.Effect[State]):
    seat: int
    card: kit.Secret[str]

    def apply(self, state: State) -> None:
        state.hands[self.seat].remove(self.card)
        state.bids[self.seat] = self.card

    def seen_by(self) -> list[int]:
        return [self.seat]

    def tell(self, words: kit.Words) -> str:
        return f"{words.seat(self.seat)} seals a bid."


class PrizeWon(kit.Effect[State]):
    seat: int
    bids: tuple[str, ...]

    def apply(self, state: State) -> None:
        state.points[self.seat] += state.round
        state.shown += self.bids
        state.bids = [None] * len(state.bids)
        state.round += 1

    def tell(self, words: kit.Words) -> str:
        return f"The bids are {kit.joined(self.bids)}. {words.seat(self.seat)} takes the prize."


def set_up(table: kit.Table[State]) -> None:
    deck = table.shuffle(CARDS)
    for seat in range(len(table.state.hands)):
        table.emit(HandDealt(seat, deck[seat * ROUNDS : (seat + 1) * ROUNDS]))


def prompt(state: State, seat: int) -> kit.Prompt | None:
    if state.bids[seat]:
        return None
    bid = kit.Action("bid", "Seal a bid", [kit.One("card", state.hands[seat])])
    lowest = kit.Answer("bid", {"card": state.hands[seat][0]})
    return kit.Prompt(f"Bid for a prize of {state.round}", [bid], default=lowest, turn=state.round, decision="bid")


def resolve(table: kit.Table[State]) -> None:
    bids = tuple(filter(None, table.state.bids))
    table.emit(PrizeWon(bids.index(max(bids, key=int)), bids))


class View(TypedDict):
    round: int
    points: list[int]
    hands: list[list[str] | None]
    bids: list[str | None]
    sealed: list[bool]
    shown: list[str]


def view(state: State, viewer: kit.Viewer) -> View:
    hands = [list(hand) if viewer.sees(seat) else None for seat, hand in enumerate(state.hands)]
    bids = [bid if viewer.sees(seat) else None for seat, bid in enumerate(state.bids)]
    sealed, shown = [bid is not None for bid in state.bids], list(state.shown)
    return View(round=state.round, points=list(state.points), hands=hands, bids=bids, sealed=sealed, shown=shown)


def mask(state: State, viewer: kit.Viewer) -> None:
    for seat, hand in enumerate(state.hands):
        if not viewer.sees(seat):
            state.hands[seat] = ["?"] * len(hand)
            state.bids[seat] = state.bids[seat] and "?"


def save_the_best(sight: kit.Sight[Any, Any], random: Random) -> kit.Answer:
    return kit.Answer("bid", {"card": min(sight.view["hands"][sight.seat], key=int)})


GAME = kit.Game(
    id="sealed-bid",
    title="Sealed Bid",
    summary="The highest hidden card takes a prize that grows each round.",
    seats=range(2, 5),
    clock=kit.Clock(seconds=60),
    effects=[HandDealt, BidSealed, PrizeWon],
    new_state=lambda setup: State([[] for _ in range(setup.seats)], [None] * setup.seats, [0] * setup.seats),
    set_up=set_up,
    prompt=prompt,
    decide=lambda table, seat, answer: table.emit(BidSealed(seat, answer.one("card"))),
    resolve=resolve,
    phase=lambda state: "bidding",
    ending=lambda state: kit.Ending.RULES if state.round > ROUNDS else None,
    score=lambda state, contenders: kit.Result(
        kit.leaders(state.points, contenders), list(state.points), [{"prizes": each} for each in state.points]
    ),
    view=view,
    view_type=View,
    mask=mask,
    bots={"standard": save_the_best},
    board=Path(__file__).parent / "board",
)
