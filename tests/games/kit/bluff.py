"""Bluff, a small game of hidden cards for testing the kit.

Each seat is dealt three cards. In a round all lay one face down, and may raise the stake; the highest card takes it.
"""

import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import TypedDict

from eonlog.games.kit import (
    Action,
    Answer,
    Clock,
    Effect,
    Ending,
    Game,
    Integer,
    One,
    Prompt,
    Result,
    Secret,
    Setup,
    effects_in,
    leaders,
)

CARDS = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king")
ROUNDS = 3


@dataclass
class State:
    setup: Setup
    hands: list[list[str]]
    laid: list[str | None]
    points: list[int]
    deck: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    stake: int = 1
    round: int = 1
    note: int = 0


class DeckShuffled(Effect[State]):
    cards: Secret[tuple[str, ...]]

    def apply(self, state):
        state.deck = list(self.cards)

    def tell(self, words):
        return "The deck is shuffled."


class CardDrawn(Effect[State]):
    seat: int
    card: Secret[str]

    def apply(self, state):
        state.hands[self.seat].append(state.deck.pop(0))

    def seen_by(self):
        return [self.seat]

    def tell(self, words):
        return f"{words.seat(self.seat)} draws a card."

    def confide(self, words):
        return f"{words.seat(self.seat)} draws the {self.card}."


class CardLaid(Effect[State]):
    seat: int
    raised: int
    card: Secret[str]

    def apply(self, state):
        state.hands[self.seat].remove(self.card)
        state.laid[self.seat] = self.card
        state.stake += self.raised

    def seen_by(self):
        return [self.seat]

    def tell(self, words):
        return f"{words.seat(self.seat)} lays a card and raises by {self.raised}."


class RoundWon(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state):
        state.points[self.seat] += state.stake
        state.shown += self.cards
        state.laid = [None] * len(state.laid)
        state.stake = 1
        state.round += 1

    def tell(self, words):
        return f"{words.seat(self.seat)} wins with the best of {words.cards(self.cards)}."


class View(TypedDict):
    hands: list[list[str] | None]
    deck: int
    shown: list[str]
    stake: int


def new_state(setup):
    return State(setup, [[] for _ in range(setup.seats)], [None] * setup.seats, [0] * setup.seats)


def set_up(table):
    table.emit(DeckShuffled(table.shuffle(CARDS)))
    for seat in list(range(table.state.setup.seats)) * ROUNDS:
        table.emit(CardDrawn(seat, table.state.deck[0]))


def prompt(state, seat):
    if state.laid[seat]:
        return None
    card = One("card", sorted(state.hands[seat]))
    actions = [Action("lay", "Lay a card", [card]), Action("raise", "Lay and raise", [card, Integer("by", 1, 2)])]
    return Prompt("Lay a card", actions, Answer("lay", {"card": card.options[0]}), state.round, "lay")


def decide(table, seat, answer):
    table.emit(CardLaid(seat, answer.args.get("by", 0), answer.one("card")))


def resolve(table):
    laid = table.state.laid
    table.emit(RoundWon(laid.index(max(laid, key=CARDS.index)), tuple(laid)))


def view(state, viewer):
    hands = [sorted(hand) if viewer.sees(seat) else None for seat, hand in enumerate(state.hands)]
    return View(hands=hands, deck=len(state.deck), shown=list(state.shown), stake=state.stake)


def mask(state, viewer):
    state.deck = ["?"] * len(state.deck)
    for seat, hand in enumerate(state.hands):
        if not viewer.sees(seat):
            state.hands[seat] = ["?"] * len(hand)
            state.laid[seat] = state.laid[seat] and "?"


def score(state, contenders):
    return Result(leaders(state.points, contenders), list(state.points), [{"stakes": each} for each in state.points])


def census(state):
    return Counter(
        [*state.deck, *state.shown, *filter(None, state.laid), *(card for hand in state.hands for card in hand)]
    )


def highest_card(sight, random):
    return Answer("lay", {"card": max(sight.view["hands"][sight.seat], key=CARDS.index)})


GAME = Game(
    id="bluff",
    title="Bluff",
    summary="The highest hidden card takes the stake.",
    seats=range(2, 4),
    clock=Clock(30),
    effects=effects_in(sys.modules[__name__]),
    new_state=new_state,
    set_up=set_up,
    prompt=prompt,
    decide=decide,
    resolve=resolve,
    phase=lambda state: "lay",
    ending=lambda state: Ending.RULES if state.round > ROUNDS else None,
    score=score,
    view=view,
    view_type=View,
    draw=lambda view, pack, words: f"Stake: {view['stake']}",
    bots={"standard": highest_card},
    mask=mask,
    census=census,
)
